"""The scenes `hang` and `drape` in each simulator."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import mujoco
import numpy as np
import rapier3d
from numpy.typing import ArrayLike, NDArray

from install import HOME, OURS
from measure import Figures, ask

FRAMES, FRAME, GRAVITY = 30, 1 / 30, 9.81
AREA_DENSITY, BENDING, POISSON = 0.2, 1e-5, 0.3
RADIUS, HEIGHT, FRICTION = 0.25, 0.35, 0.3


@dataclass
class Run:
    """The stepping time, the positions after each frame, and what else the simulator tells."""

    seconds: float
    frames: NDArray[np.float64]
    figures: Figures = field(default_factory=dict)

    def fall(self) -> float:
        """The depth of the lowest node after ten frames, in m."""
        return float(-self.frames[9, :, 2].min())

    def distance(self, other: "Run") -> float:
        """The root mean square distance between like nodes over the start and all frames, in m."""
        squares = np.square(self.frames - other.frames).sum(axis=2).mean(axis=1)
        return float(np.sqrt(squares.sum() / (len(squares) + 1)))


@dataclass(frozen=True)
class Method:
    """How tautcloth takes a frame. The defaults are its own."""

    integrator: str = "auto"
    substeps: int = 1
    accuracy: float | None = None
    explicit_steps: bool = True
    threads: int = 0


DEFAULT = Method()


class Sheet:
    """A level square metre of `n` by `n` nodes."""

    def __init__(self, n: int, stiffness: float) -> None:
        self.n, self.stiffness = n, stiffness
        rows, columns = np.divmod(np.arange(n * n), n)
        self.rest = np.column_stack([columns, rows, 0 * rows]) / (n - 1)
        cells = np.flatnonzero((rows < n - 1) & (columns < n - 1))
        self.triangles = (cells[:, None] + [0, 1, n + 1, 0, n + 1, n]).reshape(-1, 3)

    def strain(self, run: Run) -> float:
        """The largest relative change in length of an edge, in the last frame."""
        starts, ends = self.triangles, np.roll(self.triangles, 1, axis=1)
        now, rest = (
            np.linalg.norm(at[ends] - at[starts], axis=2) for at in (run.frames[-1], self.rest)
        )
        return float(np.abs(now / rest - 1).max())

    def _flex(self, substeps: int, frames: int, flex: str, world: str = "") -> Run:
        """A flex of St Venant-Kirchhoff material, by the integrator that takes stiff flexes."""
        thickness = np.sqrt(12 * (1 - POISSON**2) * BENDING / self.stiffness)
        points, elements = (" ".join(map(str, np.ravel(it))) for it in (self.rest, self.triangles))
        model = mujoco.MjModel.from_xml_string(f"""
            <mujoco>
              <size memory="2G"/>
              <option timestep="{FRAME / substeps}" gravity="0 0 {-GRAVITY}" integrator="discrete"
                      solver="CG" iterations="100" tolerance="1e-8">
                <flag autoreset="disable"/>
              </option>
              <worldbody>
                {world}
                <flexcomp name="sheet" type="direct" dim="2" radius="0.002" mass="{AREA_DENSITY}"
                          point="{points}" element="{elements}">
                  <elasticity young="{self.stiffness / thickness}" poisson="{POISSON}"
                              thickness="{thickness}" elastic2d="both" damping="0"/>
                  {flex}
                </flexcomp>
              </worldbody>
            </mujoco>""")
        data = mujoco.MjData(model)

        def positions() -> ArrayLike:
            mujoco.mj_kinematics(model, data)
            mujoco.mj_flex(model, data)
            return np.asarray(data.flexvert_xpos)

        return _film(lambda: mujoco.mj_step(model, data, substeps), positions, frames)


class Hang(Sheet):
    """It is held at the ends of its first row."""

    def ours(self, method: Method = DEFAULT, preset: str = "") -> Run:
        """Of its own material, or of a `preset`."""
        return _ours(FRAMES, method, "hang", self.n, preset or self.stiffness)

    def reference(self, file: Path | None) -> Run:
        """The true motion: that of a `file`, or of every fourth node of a finer mesh."""
        if file:
            frames = np.fromfile(file, "<f4").reshape(FRAMES + 1, self.n**2, 3)
            return Run(0.0, frames[1:].astype(np.float64))
        side = 4 * self.n - 3
        fine = Hang(side, self.stiffness).ours().frames.reshape(FRAMES, side, side, 3)
        return Run(0.0, fine[:, ::4, ::4].reshape(FRAMES, -1, 3))

    def mujoco(self, substeps: int) -> Run:
        """With no contact."""
        flex = (
            f'<contact selfcollide="none" contype="0" conaffinity="0"/><pin id="0 {self.n - 1}"/>'
        )
        return self._flex(substeps, FRAMES, flex)

    def rapier(self, substeps: int) -> Run:
        """A soft body of edge springs and hinges, at Rapier's default damping ratio of 1."""
        masses = np.bincount(self.triangles.ravel()) * AREA_DENSITY / self.triangles.size

        def spring(stiffness: float, mass: float) -> object:
            # Rapier takes a frequency, of an element against the mass that it moves.
            return rapier3d.SpringCoefficients(np.sqrt(stiffness / mass) / (2 * np.pi), 1.0)

        material = rapier3d.SoftBodyMaterial(
            edge_softness=spring(self.stiffness, masses.max() / 2),
            bend_softness=spring(2 * BENDING, masses.max() / (6 * (self.n - 1) ** 2)),
        )
        body = (
            rapier3d.SoftBody.trimesh(
                self.rest.astype(np.float32), self.triangles.astype(np.uint32)
            )
            .material(material)
            .masses(masses.tolist())
            .pinned_particles([0, self.n - 1])
            .solver(rapier3d.SoftBodySolver.CONSTRAINTS)
            .shape_matching(False)
            .can_sleep(False)
            .self_contacts(False)
            .no_surface_collider()
        )
        world = rapier3d.PhysicsWorld(gravity=(0, 0, -GRAVITY))
        world.integration_parameters.dt = FRAME
        world.integration_parameters.num_solver_iterations = substeps
        sheet = world.add_soft_body(body)
        return _film(world.step, lambda: world.soft_bodies[sheet].particle_positions, FRAMES)


class Drape(Sheet):
    """It falls on a sphere for some `frames`."""

    def __init__(self, n: int, frames: int) -> None:
        super().__init__(n, 1e4)
        self.frames = frames
        self.rest += [-0.5, -0.5, HEIGHT]

    def ours(self, method: Method = DEFAULT) -> Run:
        """At the default tolerances, thickness and friction."""
        return _ours(self.frames, method, "drape", self.n)

    def mujoco(self, substeps: int) -> Run:
        """With its Incremental Potential Contact."""
        flex = f'<contact selfcollide="auto" friction="{FRICTION}" ipc="true"/>'
        sphere = f'<geom type="sphere" size="{RADIUS}" friction="{FRICTION}"/>'
        return self._flex(substeps, self.frames, flex, sphere)


def _ours(frames: int, method: Method, *task: str | float) -> Run:
    file = HOME / "frames.bin"
    words = json.dumps(asdict(method) | {"frames": frames})
    figures = ask(OURS, *task, words, file, RAYON_NUM_THREADS=method.threads)
    return Run(figures["seconds"], np.fromfile(file, "<f8").reshape(frames, -1, 3), figures)


def _film(advance: Callable[[], object], positions: Callable[[], ArrayLike], count: int) -> Run:
    seconds, frames = 0.0, []
    for _ in range(count):
        start = time.perf_counter()
        advance()
        seconds += time.perf_counter() - start
        frames.append(np.array(positions(), np.float64))
    return Run(seconds, np.array(frames))
