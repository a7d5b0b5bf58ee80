"""Finds the throw that lands a towel on a target, by gradients, and writes out/throw_towel.gif.

With --compare, which needs the package cma, it also counts the runs that CMA-ES takes.
"""

import sys
from pathlib import Path

import numpy as np
import tautcloth
from numpy.typing import NDArray
from scipy.optimize import minimize

Floats = NDArray[np.float64]

NODES, SIZE, FRAMES = (9, 7), (0.4, 0.3), 20
CENTRE, TURN = np.array([1.0, 0.35, 0]), 0.6

# The throw ends when the vertices are this near their places, as a root mean square in m.
NEAR_ENOUGH = 5e-3

SCENE = tautcloth.Simulation(
    # BDF2 damps the chatter of the landing, which under auto makes the gradient useless.
    time={"dt": 0.04, "integrator": "bdf2", "substeps": 2},
    cloth={
        "name": "towel",
        "grid": {"nodes": NODES, "size": SIZE},
        "translate": [-SIZE[0] / 2, -SIZE[1] / 2, 0.3],
        "material": {"area_density": 0.4, "stretch": 500, "bending": 1e-4},
    },
    obstacle={"floor": 0},
    wind={"velocity": [0, 0, 0]},
    contact={"friction": 0.5},
)
ARMS = SCENE["towel"].positions * [1, 1, 0]
COS, SIN = np.cos(TURN), np.sin(TURN)
TARGET = CENTRE + ARMS @ np.array([[COS, SIN, 0], [-SIN, COS, 0], [0, 0, 1]])

# A throw is a velocity and a spin. Each of its six numbers gives the vertices 1 m/s on average.
MODES = np.array(
    [np.tile(axis, (len(ARMS), 1)) for axis in np.eye(3)]
    + [np.cross(axis, ARMS) for axis in np.eye(3)]
)
MODES /= np.sqrt((MODES**2).sum(axis=2).mean(axis=1))[:, None, None]
FIRST_THROW = np.array([1.0, 0, 0, 0, 0, 0])


def thrown(throw: Floats) -> tautcloth.Simulation:
    sim = SCENE.copy()
    sim["towel"].velocities = np.tensordot(throw, MODES, 1)
    return sim


def miss(sim: tautcloth.Simulation) -> float:
    """The loss: the mean square distance of the vertices from their places, in m²."""
    return float(((sim["towel"].positions - TARGET) ** 2).sum(axis=1).mean())


def by_gradients() -> tuple[Floats, int]:
    """The best throw of L-BFGS, and the number of its runs."""
    runs: list[tuple[float, Floats]] = []

    def loss(throw: Floats) -> tuple[float, Floats]:
        sim = thrown(throw)
        tape = sim.record(FRAMES)
        runs.append((miss(sim), throw.copy()))
        if miss(sim) < NEAR_ENOUGH**2:
            return 0.0, np.zeros_like(throw)
        slopes = 2 * (sim["towel"].positions - TARGET) / len(TARGET)
        gradient = tape.gradient({"towel": slopes}, ["cloth.towel.velocities"])
        return miss(sim), np.tensordot(MODES, gradient["cloth.towel.velocities"])

    minimize(loss, FIRST_THROW, jac=True, method="L-BFGS-B", options={"maxfun": 100})
    return min(runs, key=lambda run: run[0])[1], len(runs)


def by_cma(seed: int, goal: float) -> int:
    """The number of runs until CMA-ES has a loss under a goal."""
    import cma

    search = cma.CMAEvolutionStrategy(FIRST_THROW, 0.5, {"seed": seed, "verbose": -9})
    while search.countevals < 2000:
        throws, losses = search.ask(), []
        for throw in throws:
            sim = thrown(throw)
            sim.advance(FRAMES * sim.dt)
            losses.append(miss(sim))
            if losses[-1] <= goal:
                return int(search.countevals) + len(losses)
        search.tell(throws, losses)
    return int(search.countevals)


def draw(throw: Floats, path: Path) -> None:
    """The flight, over a mat that marks the target."""
    tape, faces = thrown(throw).record(FRAMES), SCENE["towel"].triangles
    mat = CENTRE + 1.25 * (TARGET - CENTRE) - [0, 0, 2e-3]
    stage = tautcloth.Simulation(
        contact=False,
        time={"dt": SCENE.dt},
        gravity=[0, 0, 0],
        cloth={"name": "towel", "mesh": {"vertices": ARMS, "faces": faces}},
        obstacle={"mesh": {"vertices": mat, "faces": faces}},
    )
    film = tautcloth.Film(tautcloth.Camera((560, 300), (-0.3, 0.4)))
    for positions in tape.positions("towel"):
        stage["towel"].positions, stage["towel"].velocities = ARMS, 0
        stage.step()
        stage["towel"].positions = positions
        film.record(stage)
    path.parent.mkdir(exist_ok=True)
    film.save(path)


if __name__ == "__main__":
    best, count = by_gradients()
    landed = thrown(best)
    landed.record(FRAMES)
    print(f"After {count} runs the towel lands {1e3 * miss(landed) ** 0.5:.1f} mm from its target.")
    draw(best, Path("out/throw_towel.gif"))
    for seed in (1, 2, 3) if "--compare" in sys.argv else ():
        print(f"CMA-ES with seed {seed} takes {by_cma(seed, miss(landed))} runs.", flush=True)
