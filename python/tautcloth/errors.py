"""The exceptions. Each message names the culprit, its value and the remedy."""

from numpy.linalg import LinAlgError


class Error(Exception):
    """Any failure of this package."""


class InputError(Error, ValueError):
    """An argument is wrong. Nothing has changed."""


class SceneError(InputError):
    """A key of a scene is wrong, or a file that it names."""


class NotFoundError(InputError, KeyError):
    """A name or a path is that of no object, term or parameter."""

    __str__ = Exception.__str__


class FileError(Error, OSError):
    """A file cannot be read or written, or is in the way."""


class StepError(Error, RuntimeError):
    """A frame cannot be computed. The simulation is at the one before."""


class DerivativeError(Error, ArithmeticError):
    """A gradient or a Hessian disagrees with finite differences, or a run has no gradient."""


class MatrixError(Error, LinAlgError):
    """A matrix is not symmetric or not positive definite, or does not fit."""
