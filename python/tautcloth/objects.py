"""The cloths, networks, bodies and obstacles of a simulation."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, Integers, floats, integers, vector
from .errors import InputError

if TYPE_CHECKING:
    from .simulation import Simulation


class Object:
    """One object, as ``sim[name]`` gives it. Its vertices are those of its file, in their order.

    Each array is a copy, with a row for each vertex. To change the object, assign a whole array
    or call a method. Vertices are chosen by their numbers, or by a mask.
    """

    def __init__(self, sim: "Simulation", name: str) -> None:
        self.name, self._sim, self._own = name, sim, _native.Object(sim._scene, name)

    def __repr__(self) -> str:
        return f"<Object {self.name!r} of {len(self.positions)} vertices>"

    def __reduce__(self) -> tuple[type["Object"], tuple["Simulation", str]]:
        return Object, (self._sim, self.name)

    @property
    def positions(self) -> Floats:
        """In m. To set those of free vertices lays the scene out anew, as at a start."""
        return self._own.positions(self._sim._scene)

    @positions.setter
    def positions(self, positions: ArrayLike) -> None:
        given = floats(positions, "positions", self.positions.shape)
        self._own.set_positions(self._sim._scene, None, given)

    @property
    def velocities(self) -> Floats:
        """In m/s. Those of vertices that are held cannot be set."""
        return self._own.velocities(self._sim._scene)

    @velocities.setter
    def velocities(self, velocities: ArrayLike) -> None:
        given = floats(velocities, "velocities", self.positions.shape)
        self._own.set_velocities(self._sim._scene, given)

    @property
    def strains(self) -> Floats:
        """The largest strain round each vertex, where 0.01 is 1%."""
        return self._own.strains_and_tensions(self._sim._scene)[0]

    @property
    def tensions(self) -> Floats:
        """The largest tension round each vertex, in N/m for fabric and in N for springs."""
        return self._own.strains_and_tensions(self._sim._scene)[1]

    @property
    def masses(self) -> Floats:
        """In kg."""
        return self._own.masses(self._sim._scene)

    @property
    def triangles(self) -> Integers:
        """The three vertices of each triangle."""
        return self._own.triangles(self._sim._scene)

    @property
    def nodes(self) -> Integers:
        """Each vertex's number among the nodes of all objects, which energies and Hessians use."""
        return self._own.nodes(self._sim._scene)

    @property
    def held(self) -> NDArray[np.bool_]:
        """Whether each vertex is fixed or grabbed."""
        return self._own.held(self._sim._scene)

    @property
    def reactions(self) -> Floats:
        """The force that held each vertex in the last step, in N. It is zero at free ones."""
        return self._own.reactions(self._sim._scene)

    @property
    def contact_forces(self) -> Floats:
        """The force of contact and friction on each vertex in the last step, in N."""
        return self._own.contact_forces(self._sim._scene)

    @property
    def contact_force(self) -> Floats:
        """The sum of those, in N. Bodies and obstacles have it too."""
        return self._own.contact_force(self._sim._scene).ravel()

    def grab(self, vertices: ArrayLike) -> None:
        """Holds some vertices exactly where they are."""
        self._own.grab(self._sim._scene, self._chosen(vertices))

    def move(self, vertices: ArrayLike, positions: ArrayLike) -> None:
        """Has held vertices go straight to these positions in the next frame, through nothing."""
        chosen, held, scene = self._chosen(vertices), self.held, self._sim._scene
        for vertex in chosen:
            if -len(held) <= vertex < len(held) and not held[vertex]:
                raise InputError(f"vertex {vertex} of {self.name!r} is free; grab it first")
        shape = len(chosen), scene.shape()[1]
        self._own.set_positions(scene, chosen, floats(positions, "positions", shape))

    def release(self, vertices: ArrayLike | None = None, velocity: ArrayLike = (0, 0, 0)) -> None:
        """Lets go of some vertices, or of all. Those that were held leave at a velocity, in m/s."""
        chosen = None if vertices is None else self._chosen(vertices)
        self._own.release(self._sim._scene, chosen, vector(velocity, "velocity"))

    def place(self, translation: ArrayLike = (0, 0, 0), turn: ArrayLike = (0, 0, 0)) -> None:
        """Has an obstacle travel there in the next frame, from where the scene describes it.

        It is turned about the origin by a rotation vector in rad, and then translated, in m.
        """
        self._own.place(self._sim._scene, vector(translation, "translation"), vector(turn, "turn"))

    def deform(self, positions: ArrayLike) -> None:
        """Has the vertices of an obstacle travel to these positions in the next frame."""
        given = floats(positions, "positions")
        self._own.deform(
            self._sim._scene, floats(given, "positions", np.atleast_2d(given).shape[-2:])
        )

    def _chosen(self, vertices: ArrayLike) -> list[int]:
        given = np.asarray(vertices)
        if given.dtype == bool and given.shape == self.held.shape:
            given = np.flatnonzero(given)
        return [int(it) for it in integers(given, "vertices").ravel()]
