"""Folding a towel, and flattening a crumpled one."""

from abc import ABC, abstractmethod
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from .._arrays import Floats, floats
from ..errors import InputError, StepError
from ..pictures import Camera
from ..simulation import Simulation
from .gripper import HIGHEST, LOWEST, Gripper

Array = NDArray[Any]
Info = dict[str, Any]

# The length and the width of the towel in m, and the length of a step in s.
SIZE = np.array([0.3, 0.2])
DT = 0.05

# No part of a state passes this, in m or m/s.
REACH = 10.0


class TowelEnv(gymnasium.Env[Array, Array], ABC):
    """A towel on a table, and a gripper. A step is 0.05 s.

    An action has six numbers from -1 to 1: the speeds of the gripper along x, y and z, of its pitch
    and its yaw, and of its gap. A ``"state"`` observation is the gripper's pose, and then the
    positions and the velocities of the towel's vertices. An ``"image"`` is a picture from above.
    The reward is the task's ``score`` less one. An episode is cut off if a step cannot be computed.

    ``cells`` is the number of those along the towel, and ``material`` is as in a scene.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / DT)}

    # The lowest and the highest x and y of the table, in m.
    table: Floats

    def __init__(
        self,
        observation: Literal["state", "image"] = "state",
        render_mode: str | None = None,
        cells: int = 12,
        image_size: int = 96,
        material: object = "denim",
    ) -> None:
        if observation not in ("state", "image") or render_mode not in (None, "rgb_array"):
            raise InputError(
                'observation is "state" or "image", and render_mode "rgb_array" or None'
            )
        self.render_mode, self._material = render_mode, material
        self.nodes = (cells + 1, round(cells * SIZE[1] / SIZE[0]) + 1)
        self.action_space = Box(-1, 1, (6,), np.float32)
        self._camera = None
        if observation == "image":
            self._camera = Camera([image_size] * 2, (0, np.pi / 2), centre=(0, 0, 0), span=0.6)
            self.observation_space = Box(0, 255, (image_size, image_size, 3), np.uint8)
        else:
            reach = np.full(6 * self.nodes[0] * self.nodes[1], REACH)
            low, high = np.r_[LOWEST, -reach], np.r_[HIGHEST + [0, 0, 0.1, 0, 0, 0], reach]
            self.observation_space = Box(low.astype(np.float32), high.astype(np.float32))

    @abstractmethod
    def score(self) -> float:
        """How well the task is done, from 0 to 1."""

    @abstractmethod
    def _lay_out(self) -> None:
        """Sets ``gripper`` and ``sim`` for a new episode."""

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._lay_out()
        return self._observation(), self._info()

    def step(self, action: Array) -> tuple[Array, float, bool, bool, Info]:
        self._command(action)
        try:
            self.sim.step()
        except StepError:
            return self._outcome(has_failed=True)
        return self._outcome(has_failed=False)

    def render(self) -> Any:  # noqa: ANN401
        camera = Camera((480, 360), (-0.5, 0.5), centre=(0, 0, 0.03), span=0.5)
        return self.sim.picture(camera).rgb if self.render_mode else None

    def _build(self, gripper: Gripper, **towel: object) -> None:
        (low, high), cloth = self.table, {"name": "towel", "material": self._material}
        top = {"centre": [*(low + high) / 2, -0.02], "sides": [*(high - low), 0.04]}
        self.gripper = gripper
        self.sim = Simulation(
            time={"dt": DT},
            cloth=cloth | {"grid": {"nodes": self.nodes, "size": SIZE}} | towel,
            obstacle=[{"name": "table", "cuboid": top}, {"floor": -0.3}, *gripper.obstacles()],
            drag={"rate": 2},
            contact={
                "thickness": 0.002,
                "friction": 0.5,
                "friction_between": {"materials": ["pad", "towel"], "friction": 1},
            },
        )

    def _command(self, action: Array) -> None:
        given = floats(action, "the action", (6,))
        if not np.isfinite(given).all():
            raise InputError(f"the action is {given}, but must be finite")
        self.gripper.command(self.sim, given, self.table)

    def _outcome(self, has_failed: bool) -> tuple[Array, float, bool, bool, Info]:
        info = self._info()
        return self._observation(), info["score"] - 1, info["is_success"], has_failed, info

    def _info(self) -> Info:
        """The task is done once the towel lies well, and the gripper has let go of it."""
        score, towel = self.score(), self.sim["towel"]
        is_held = any(self.sim[f"pad {it}"].contact_force.any() for it in range(2))
        is_success = score > 0.85 and not is_held and np.abs(towel.velocities).max() < 0.05
        return {"score": score, "is_success": bool(is_success), "strain": towel.strains.max()}

    def _observation(self) -> Array:
        if self._camera:
            return self.sim.picture(self._camera).rgb
        towel = self.sim["towel"]
        state = np.clip([towel.positions, towel.velocities], -REACH, REACH)
        return np.r_[self.gripper.pose, state.ravel()].astype(np.float32)  # type: ignore[no-any-return]


class FoldTowel(TowelEnv):
    """The near end of the towel sticks out over the table's edge, and is to be laid on the far one.

    The score falls from 1 to 0 with the mean distance between the places that are to meet.
    """

    table = np.array([[-0.125, -0.3], [0.35, 0.3]])

    def score(self) -> float:
        places = self.sim["towel"].positions.reshape(self.nodes[1], self.nodes[0], 3)
        apart = np.linalg.norm(places - places[:, ::-1], axis=2).mean()
        flat = SIZE[0] * np.abs(np.linspace(-1, 1, self.nodes[0])).mean()
        return float(np.clip(1 - apart / flat, 0, 1))

    def _lay_out(self) -> None:
        x, y, turn = self.np_random.uniform(-1, 1, 3) * [0.003, 0.04, 0.03]
        gripper = Gripper(np.array([-0.22, 0, 0.03, 0, 0, 0.04]))
        self._build(gripper, rotate=[0, 0, turn], translate=[x - 0.155, y - SIZE[1] / 2, 0.0012])


class FlattenTowel(TowelEnv):
    """The towel lies in a heap, and is to be spread out. The score is the share that shows."""

    table = np.array([[-0.45, -0.45], [0.45, 0.45]])

    def score(self) -> float:
        from scipy.spatial import KDTree

        towel = self.sim["towel"]
        # Each triangle counts by its shadow, shared with the layers that lie over or under it.
        a, b, c = towel.positions[towel.triangles, :2].transpose(1, 0, 2)
        middles, (u, v) = (a + b + c) / 3, (b - a, c - a)
        areas = (u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]) / 2
        cell = SIZE[0] / (self.nodes[0] - 1)
        own, other = KDTree(middles).query_pairs(1.5 * cell, output_type="ndarray").T
        own, other = np.r_[own, other], np.r_[other, own]
        corners = np.stack([a, b, c])[:, other] - middles[own]
        following = np.roll(corners, -1, axis=0)
        sides = corners[..., 0] * following[..., 1] - corners[..., 1] * following[..., 0]
        is_within = (sides > 0).all(axis=0) | (sides < 0).all(axis=0)
        layers = 1 + np.bincount(own[is_within], minlength=len(areas))
        return float(np.clip(np.sum(np.abs(areas) / layers) / SIZE.prod(), 0, 1))

    def _lay_out(self) -> None:
        from scipy.spatial.transform import Rotation

        angles = self.np_random.uniform([-np.pi, 1.3, -np.pi], [np.pi, 1.5, np.pi])
        turn = Rotation.from_euler("zxz", angles)
        middle = turn.apply([*SIZE / 2, 0])
        gripper = Gripper(np.array([-0.3, 0, 0.15, np.pi / 2, 0, 0.04]))
        self._build(gripper, rotate=turn.as_rotvec(), translate=[0, 0, 0.19] - middle)
        self.sim.advance(0.7)
