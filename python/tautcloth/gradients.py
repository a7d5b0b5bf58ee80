"""A recorded run, and the gradient of any loss of it."""

import operator
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, floats
from .errors import InputError

Slopes: TypeAlias = Mapping[str, ArrayLike | Mapping[int, ArrayLike]]


class Tape:
    """The run that ``Simulation.record`` has kept. Its frames count from 0, which is its start."""

    def __init__(self, own: _native.Tape) -> None:
        self._own = own

    def __repr__(self) -> str:
        return f"<Tape of {self.frames} frames>"

    @property
    def frames(self) -> int:
        """The number of its last frame."""
        return self._own.frames()

    def positions(self, name: str, frame: int | None = None) -> Floats:
        """Those of an object's vertices in a frame, or else in all, in m. The last frame is -1."""
        return self._motion(name, frame, False)

    def velocities(self, name: str, frame: int | None = None) -> Floats:
        """The same for the velocities, in m/s."""
        return self._motion(name, frame, True)

    def gradient(
        self, positions: Slopes, paths: Iterable[str], *, velocities: Slopes | None = None
    ) -> dict[str, Floats]:
        """The derivative of a loss by each path: a number, or an array of the path's shape.

        The loss is given by its derivatives by the positions and velocities of objects, under their
        names. Each is an array for the last frame, an array of all frames, or a dict by frame.
        """
        names = path_list(paths)
        slopes = [
            (frame, name, is_velocity, values)
            for is_velocity, given in [(False, positions), (True, velocities or {})]
            for name, own in given.items()
            for frame, values in self._by_frame(name, own)
        ]
        derivatives = zip(names, self._own.gradient(slopes, names), strict=True)
        return {name: values.reshape(shape)[()] for name, (values, shape) in derivatives}

    def _motion(self, name: str, frame: int | None, is_velocity: bool) -> Floats:
        if frame is not None:
            return self._own.motion(self._frame(frame), name, is_velocity)
        return np.array([self._own.motion(it, name, is_velocity) for it in range(self.frames + 1)])

    def _frame(self, frame: int) -> int:
        if not -self.frames - 1 <= operator.index(frame) <= self.frames:
            raise InputError(f"there is no frame {frame}; the recording has 0 to {self.frames}")
        return frame % (self.frames + 1)

    def _by_frame(
        self, name: str, slopes: ArrayLike | Mapping[int, ArrayLike]
    ) -> list[tuple[int, Floats]]:
        shape, what = self.positions(name, 0).shape, f"the slopes of {name!r}"
        if isinstance(slopes, Mapping):
            return [(self._frame(at), floats(own, what, shape)) for at, own in slopes.items()]
        if floats(slopes, what).ndim < 3:
            return [(self.frames, floats(slopes, what, shape))]
        every = floats(slopes, what, (self.frames + 1, *shape))
        return [(frame, values) for frame, values in enumerate(every) if values.any()]


def path_list(paths: Iterable[str]) -> list[str]:
    """A lone path is no list of letters."""
    return [paths] if isinstance(paths, str) else list(paths)
