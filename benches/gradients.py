"""Measures the gradients of runs. Give any of cost, memory, contact and horizon."""

import resource
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import tautcloth

BENDING = "cloth.sheet.material.bending"


def sheet(scene: str, nodes: int, integrator: str) -> tautcloth.Simulation:
    """One of the standard scenes, hang or drape."""
    material = {"area_density": 0.2, "stretch": 1e4, "bending": 1e-5, "poisson": 0.3}
    cloth = {"name": "sheet", "grid": {"nodes": [nodes] * 2, "size": [1, 1]}, "material": material}
    ball = {"sphere": {"centre": [0.5, 0.5, -0.35], "radius": 0.25}}
    tables: dict[str, Any] = {"cloth": cloth, "obstacle": ball}
    if scene == "hang":
        tables = {"cloth": cloth | {"fixed": [0, nodes - 1]}, "contact": False}
    return tautcloth.Simulation(time={"integrator": integrator}, **tables)


def cost() -> None:
    """The times of three gradients and of a plain run over that of the recording, in 3 rounds."""
    paths = [BENDING, BENDING + ".*", "cloth.sheet.velocities"]
    for scene, nodes, integrator, frames in [
        ("hang", 64, "backward-euler", 10),
        ("hang", 64, "auto", 10),
        ("hang", 100, "backward-euler", 5),
        ("drape", 32, "backward-euler", 8),
    ]:
        rounds = []
        for _ in range(3):
            sim, times = sheet(scene, nodes, integrator), [time.perf_counter()]
            tape = sim.record(frames)
            for path in paths:
                times.append(time.perf_counter())
                tape.gradient({"sheet": [0, 0, 1]}, [path])
            sim = sheet(scene, nodes, integrator)
            times.append(time.perf_counter())
            sim.advance(frames * sim.dt)
            rounds.append(np.diff([*times, time.perf_counter()]))
        ratios = [f"{median(it[at] / it[0] for it in rounds):.2f}" for at in (1, 2, 3, 4)]
        print(scene, nodes, integrator, f"{median(it[0] for it in rounds):.1f} s", *ratios)


def memory() -> None:
    """The peak memory of the process, after a gradient through 1,000 frames."""
    tape = sheet("hang", 64, "backward-euler").record(1000)
    print(tape.gradient({"sheet": [0, 0, 1]}, [BENDING]))
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")


def difference(sim: tautcloth.Simulation, path: str, share: float, frames: int) -> Any:  # noqa: ANN401
    """The derivative of all positions by a parameter, by central differences of recordings."""
    step, runs = share * sim.parameters[path], []
    for sign in (1, -1):
        twin = sim.copy()
        twin.parameters[path] += sign * step
        runs.append(twin.record(frames).positions(next(iter(sim))))
    return (runs[0] - runs[1]) / (2 * step)


def contact() -> None:
    """The error for a strip that slides off a table, against plain runs that differ by a share."""
    text = (Path(__file__).parents[1] / "tests/derivatives/scenes/strip.toml").read_text()
    sim = tautcloth.loads(
        "time = { dt = 0.01, integrator = 'backward-euler', tolerance = 1e-8 }\n" + text
    )
    for path in ("cloth.strip.material.bending", "contact.friction"):
        slope = sim.copy().record(25).gradient({"strip": [1, 0, -1]}, [path])[path]
        for share in (1e-2, 1e-3, 1e-4, 1e-5):
            step, losses = share * sim.parameters[path], []
            for twin, sign in [(sim.copy(), 1), (sim.copy(), -1)]:
                twin.parameters[path] += sign * step
                twin.advance(0.25)
                losses.append((twin["strip"].positions @ [1, 0, -1]).sum())
            print(path, share, f"{(losses[0] - losses[1]) / (2 * step * slope) - 1:.1e}")


def horizon() -> None:
    """The derivative by gravity over differences of 1%, as time goes on.

    The loss is the part of the positions along those differences, so the ratio should be 1.
    """
    for scene in ("hang", "drape"):
        for integrator in ("auto", "bdf2", "backward-euler"):
            sim, frames = sheet(scene, 16, integrator), [6, 9, 12, 15, 20, 30, 45, 60, 90]
            moves, tape = difference(sim, "gravity.z", 0.01, frames[-1]), sim.record(frames[-1])
            print(scene, integrator, end=":")
            for frame in frames:
                slopes = {"sheet": {frame: moves[frame] / (moves[frame] ** 2).sum()}}
                ratio = tape.gradient(slopes, ["gravity.z"])["gravity.z"]
                print(f"  {frame * sim.dt:.2f} s {ratio:.3g}", end="", flush=True)
            print()


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {"cost": cost, "memory": memory, "contact": contact, "horizon": horizon}[name]()
