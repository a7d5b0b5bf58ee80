"""The scene `hang` in each simulator."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import mujoco
import numpy as np
import rapier3d
from numpy.typing import ArrayLike, NDArray

from install import HOME, OURS
from measure import Figures, ask

FRAMES, FRAME, GRAVITY = 30, 1 / 30, 9.81
AREA_DENSITY, BENDING, POISSON = 0.2, 1e-5, 0.3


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
        """The root mean square distance between like nodes over all frames, in m."""
        return float(np.sqrt(np.square(self.frames - other.frames).sum(axis=2).mean()))


class Hang:
    """A level square metre of `n` by `n` nodes, held at the ends of its first row."""

    def __init__(self, n: int, stiffness: float) -> None:
        self.n, self.stiffness, self.held = n, stiffness, [0, n - 1]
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

    def ours(self, substeps: int = 1, integrator: str = "backward Euler") -> Run:
        """At the default tolerances."""
        file = HOME / "frames.bin"
        figures = ask(OURS, "hang", self.n, self.stiffness, integrator, substeps, file)
        return Run(figures["seconds"], np.fromfile(file, "<f8").reshape(FRAMES, -1, 3), figures)

    def mujoco(self, substeps: int) -> Run:
        """A flex of St Venant-Kirchhoff material, by the integrator that takes stiff flexes."""
        thickness = np.sqrt(12 * (1 - POISSON**2) * BENDING / self.stiffness)
        points, elements, held = (
            " ".join(map(str, np.ravel(numbers)))
            for numbers in (self.rest, self.triangles, self.held)
        )
        model = mujoco.MjModel.from_xml_string(f"""
            <mujoco>
              <size memory="2G"/>
              <option timestep="{FRAME / substeps}" gravity="0 0 {-GRAVITY}" integrator="discrete"
                      solver="CG" iterations="100" tolerance="1e-8">
                <flag autoreset="disable"/>
              </option>
              <worldbody>
                <flexcomp name="sheet" type="direct" dim="2" radius="0.002" mass="{AREA_DENSITY}"
                          point="{points}" element="{elements}">
                  <elasticity young="{self.stiffness / thickness}" poisson="{POISSON}"
                              thickness="{thickness}" elastic2d="both" damping="0"/>
                  <contact selfcollide="none" contype="0" conaffinity="0"/>
                  <pin id="{held}"/>
                </flexcomp>
              </worldbody>
            </mujoco>""")
        data = mujoco.MjData(model)

        def positions() -> ArrayLike:
            mujoco.mj_kinematics(model, data)
            mujoco.mj_flex(model, data)
            return np.asarray(data.flexvert_xpos)

        return _film(lambda: mujoco.mj_step(model, data, substeps), positions)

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
            .pinned_particles(self.held)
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
        return _film(world.step, lambda: world.soft_bodies[sheet].particle_positions)


def _film(advance: Callable[[], object], positions: Callable[[], ArrayLike]) -> Run:
    seconds, frames = 0.0, []
    for _ in range(FRAMES):
        start = time.perf_counter()
        advance()
        seconds += time.perf_counter() - start
        frames.append(np.array(positions(), np.float64))
    return Run(seconds, np.array(frames))
