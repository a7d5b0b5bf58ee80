"""Many simulations that step together, on all cores."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, floats
from ._native import Report
from .errors import InputError
from .simulation import Simulation


def set_threads(count: int | None) -> None:
    """Sets how many threads all later calls use, or with ``None`` one a core. No result changes."""
    if count is not None and not 1 <= count <= 1024:
        raise InputError(f"count is {count}, but must be from 1 to 1024")
    _native.set_threads(count or 0)


class Batch:
    """So many copies of a simulation, or a copy of each of several. Each has the bits it has alone.

    ``parameters`` gives paths one value for all members, or one for each. ``batch[i]`` is a member,
    to read and to change as any simulation.
    """

    errors: list[Exception | None]
    """Why each member has failed. Such a member stands still until it is reset."""

    def __init__(
        self,
        sim: Simulation | Sequence[Simulation],
        count: int = 1,
        parameters: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        given = [sim] if isinstance(sim, Simulation) else list(sim)
        if not (given and 1 <= count <= 1_000_000):
            raise InputError(f"a batch needs a simulation and from 1 to 1e6 copies, not {count}")
        self._starts = [it.copy() for it in given for _ in range(count)]
        for path, values in (parameters or {}).items():
            each = floats(values, path, (len(self._starts),))
            for start, value in zip(self._starts, each, strict=True):
                start.parameters[path] = value
        self._members = [start.copy() for start in self._starts]
        self.errors = [None] * len(self)

    def __len__(self) -> int:
        return len(self._members)

    def __getitem__(self, index: int) -> Simulation:
        return self._members[index]

    def __iter__(self) -> Iterator[Simulation]:
        return iter(self._members)

    def advance(self, seconds: float, only: Sequence[int] | None = None) -> list[Report | None]:
        """Advances all members, or ``only`` some. One that stays or fails has no report."""
        if not 0 <= seconds < np.inf:
            raise InputError(f"seconds is {seconds}, but must be finite and not negative")
        return self._pass([seconds] * len(self), False, only)

    def step(self, only: Sequence[int] | None = None) -> list[Report | None]:
        """The same for one frame."""
        return self._pass([member.dt for member in self], True, only)

    def reset(self, index: int | None = None, to: Simulation | None = None) -> None:
        """Takes one member, or all, back to its start or to a copy of another simulation."""
        for own in range(len(self)) if index is None else [index]:
            vars(self[own]).update(vars((self._starts[own] if to is None else to).copy()))
            self.errors[own] = None

    def positions(self, name: str) -> Floats:
        """Those of one object in each member, with the shape ``(members, vertices, 3)``."""
        return np.stack([member[name].positions for member in self])

    def velocities(self, name: str) -> Floats:
        return np.stack([member[name].velocities for member in self])

    def _pass(
        self, seconds: list[float], is_one_frame: bool, only: Sequence[int] | None
    ) -> list[Report | None]:
        everyone = range(len(self))
        chosen = everyone if only is None else sorted({everyone[it] for it in only})
        moving = [it for it in chosen if self.errors[it] is None]
        scenes, times = [self[it]._scene for it in moving], [seconds[it] for it in moving]
        reports: list[Report | None] = [None] * len(self)
        for own, outcome in zip(
            moving, _native.advance_all(scenes, times, is_one_frame), strict=True
        ):
            if isinstance(outcome, Report):
                reports[own] = outcome
            else:
                self.errors[own] = outcome
        return reports
