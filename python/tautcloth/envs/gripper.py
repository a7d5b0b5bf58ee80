"""A parallel gripper: two rough pads that follow commands of velocity."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from .._arrays import Floats
from ..simulation import Simulation

# The sides of a pad in m: along the fingers, across them, and through.
PAD = np.array([0.05, 0.08, 0.006])

# The largest speeds: along each axis in m/s, of pitch and yaw in rad/s, and of the gap in m/s.
SPEEDS = np.array([0.3, 0.3, 0.3, 3.0, 3.0, 0.2])

# The least gap presses on one layer of the towel with about 10 N. The pads yield to more layers.
LOWEST = np.array([-0.4, -0.4, -0.1, -np.pi, -np.pi, 0.0019])
HIGHEST = np.array([0.4, 0.4, 0.4, np.pi, np.pi, 0.06])


@dataclass
class Gripper:
    """Its ``pose`` is the place between its fingertips in m, its pitch and yaw in rad, and its gap.

    With no pitch or yaw its fingers point along x, one above the other. A quarter turn of pitch
    points them down. Closed, it presses on what is between the pads with a steady force.
    """

    pose: Floats

    def obstacles(self) -> list[dict[str, object]]:
        """The tables of its pads in a scene, where it is now."""
        turn, places = self._placements()
        pad = {"cuboid": {"sides": PAD}, "rotate": turn.as_rotvec(), "skin": {"material": "pad"}}
        self._first = turn, places
        return [pad | {"name": f"pad {it}", "translate": places[it]} for it in range(2)]

    def command(self, sim: Simulation, action: Floats, table: Floats) -> None:
        """Has it move in the next frame at some shares of its speeds, but not into a ``table``.

        That has its top at no height, and is given by its lowest and its highest x and y.
        """
        before = self.pose
        self.pose = np.clip(before + sim.dt * SPEEDS * np.clip(action, -1, 1), LOWEST, HIGHEST)
        if (depth := self._depth(table)) > 0:
            is_from_above = depth <= sim.dt * (SPEEDS[2] + SPEEDS[3] * PAD[1] + SPEEDS[5])
            self.pose = self.pose + [0, 0, depth, 0, 0, 0] if is_from_above else before
        (turn, places), (first_turn, first_places) = self._placements(), self._first
        change = turn * first_turn.inv()
        for pad, way in enumerate(places - change.apply(first_places)):
            sim[f"pad {pad}"].place(way, change.as_rotvec())

    def _placements(self) -> tuple[Rotation, Floats]:
        turn = Rotation.from_euler("yz", self.pose[3:5])
        middles = [[-PAD[0] / 2, 0, side * (self.pose[5] + PAD[2]) / 2] for side in (-1, 1)]
        return turn, self.pose[:3] + turn.apply(middles)

    def _depth(self, table: Floats) -> float:
        """How far the lowest corner of a pad that is over a table lies under its top, in m."""
        turn, places = self._placements()
        arms = turn.apply(PAD * (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5))
        corners = (places[:, None] + arms).reshape(-1, 3)
        is_over = np.all((corners[:, :2] > table[0]) & (corners[:, :2] < table[1]), axis=1)
        return float(np.max(-corners[is_over, 2], initial=0))
