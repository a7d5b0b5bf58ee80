"""Stiff cloth, paper and spring systems, simulated by minimising energy. Units are SI, and z is up.

>>> import tautcloth
>>> sim = tautcloth.Simulation(cloth={"grid": {"nodes": [8, 8], "size": [1, 1]}, "fixed": [0, 7]})
>>> sim.advance(0.5).converged
True
>>> sim["cloth"].positions.shape
(64, 3)
"""

from ._native import Report, __version__
from .batch import Batch, set_threads
from .energy import Energy, Evaluation, check_derivatives, evaluate
from .errors import (
    DerivativeError,
    Error,
    FileError,
    InputError,
    MatrixError,
    NotFoundError,
    SceneError,
    StepError,
)
from .gradients import Tape
from .objects import Object
from .pictures import Camera, Film, Picture
from .simulation import Contacts, Recorder, Simulation, load, loads
from .sparse import Cholesky
from .sweeps import sweep

__all__ = [
    "Batch",
    "Camera",
    "Cholesky",
    "Contacts",
    "DerivativeError",
    "Energy",
    "Error",
    "Evaluation",
    "FileError",
    "Film",
    "InputError",
    "MatrixError",
    "NotFoundError",
    "Object",
    "Picture",
    "Recorder",
    "Report",
    "SceneError",
    "Simulation",
    "StepError",
    "Tape",
    "__version__",
    "check_derivatives",
    "evaluate",
    "load",
    "loads",
    "set_threads",
    "sweep",
]
