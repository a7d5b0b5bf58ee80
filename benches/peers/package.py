"""The Python package: the cost of a call, a batch on two cores, and a towel beside MuJoCo's."""

import runpy
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from statistics import median
from typing import Any

import mujoco
import numpy as np
import tautcloth
from numpy.typing import NDArray
from tautcloth.envs import FoldTowel
from tautcloth.envs.gripper import PAD

from install import ROOT
from measure import heading, ratio, row, take_turns

Array = NDArray[Any]

TOWEL = {"area_density": 0.4, "stretch": 2000, "poisson": 0.3, "bending": 4e-5}


def _seconds(work: Callable[[], object], times: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times


def time_calls(rounds: int) -> None:
    """What a step takes beyond the solver's own time includes some of Rust's, so it is a bound."""
    sim = tautcloth.Simulation(network={"nodes": [[0, 0, 0]], "masses": 1}, contact=False)
    sheet = tautcloth.Simulation(cloth={"grid": {"nodes": [16, 16], "size": [1, 1]}})

    def beyond() -> float:
        start = time.perf_counter()
        inner = sum(sim.step().seconds for _ in range(10_000))
        return (time.perf_counter() - start - inner) / 10_000

    heading("Calls", "Call", "µs")
    calls: dict[str, Callable[[], float]] = {
        "step, beyond the solver": beyond,
        "positions of 16²": partial(_seconds, lambda: sheet["cloth"].positions, 10_000),
    }
    for name, times in take_turns(calls, rounds).items():
        row(name, f"{1e6 * median(times):.1f}")


def time_batch(rounds: int) -> None:
    start = tautcloth.Simulation(
        cloth={"grid": {"nodes": [16, 16], "size": [0.5, 0.5]}},
        obstacle={"sphere": {"centre": [0.25, 0.25, -0.15], "radius": 0.12}},
    )

    def run(threads: int) -> float:
        tautcloth.set_threads(threads)
        batch = tautcloth.Batch(start, 16, {"contact.friction": np.linspace(0.2, 0.8, 16)})
        return _seconds(batch.step, 15)

    times = take_turns({str(it): partial(run, it) for it in (1, 2)}, rounds)
    tautcloth.set_threads(None)
    heading("A batch of 16 sheets of 16² on balls", "Threads", "ms a frame", "Speed-up")
    for threads, own in times.items():
        row(threads, f"{1e3 * median(own):.0f}", f"{ratio(times['1'], own):.2f}")


def compare_towels(rounds: int) -> None:
    """MuJoCo's pads go the way that the script takes ours. Both run on one thread."""
    tautcloth.set_threads(1)
    env, pads = FoldTowel(material=TOWEL), list[tuple[Array, Array]]()
    fold = runpy.run_path(str(ROOT / "examples/python/fold_towel.py"))["fold"]
    env.reset(seed=0)
    rest, triangles = env.sim["towel"].positions, env.sim["towel"].triangles

    def note_pads() -> None:
        turn, places = env.gripper._placements()
        pads.append((np.roll(turn.as_quat(), 1), places))

    def ours() -> tuple[float, Array]:
        env.reset(seed=0)
        pads.clear()
        note_pads()
        start, frames = time.perf_counter(), []
        for _ in fold(env):
            frames.append(env.sim["towel"].positions)
            note_pads()
        return time.perf_counter() - start, np.array(frames)

    rivals = {"tautcloth": ours} | {
        f"MuJoCo, {it} substeps": partial(_mujoco, rest, triangles, pads, it) for it in (10, 50)
    }
    heading("Folding a towel", "Simulator", "Steps a second", "Largest stretch", "Score")
    ends = triangles, np.roll(triangles, 1, axis=1)
    for name, runs in take_turns(rivals, rounds).items():
        frames = runs[0][1]
        now, first = (
            np.linalg.norm(at[..., ends[0], :] - at[..., ends[1], :], axis=-1)
            for at in (frames, rest)
        )
        env.sim["towel"].positions = frames[-1]
        speed = len(frames) / median(run[0] for run in runs)
        row(name, f"{speed:.0f}", f"{(now / first - 1).max():.1%}", f"{env.score():.2f}")
    tautcloth.set_threads(None)


def _mujoco(
    rest: Array, triangles: Array, pads: list[tuple[Array, Array]], substeps: int
) -> tuple[float, Array]:
    def words(numbers: object) -> str:
        return " ".join(map(str, np.ravel(np.array(numbers))))

    thickness = np.sqrt(12 * (1 - 0.3**2) * TOWEL["bending"] / TOWEL["stretch"])
    (low, high), pad = FoldTowel.table, f'<geom type="box" size="{words(PAD / 2)}" friction="1"/>'
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <size memory="200M"/>
          <option timestep="{0.05 / substeps}" integrator="discrete" solver="CG" tolerance="1e-8"/>
          <worldbody>
            <geom type="box" pos="{words([*(low + high) / 2, -0.02])}" friction="0.5"
                  size="{words([*(high - low) / 2, 0.02])}"/>
            <body mocap="true">{pad}</body>
            <body mocap="true">{pad}</body>
            <flexcomp name="towel" type="direct" dim="2" radius="0.001" point="{words(rest)}"
                      mass="{0.06 * TOWEL["area_density"]}" element="{words(triangles)}">
              <elasticity young="{TOWEL["stretch"] / thickness}" poisson="0.3"
                          thickness="{thickness}" elastic2d="both" damping="0"/>
              <contact selfcollide="auto" friction="0.5"/>
            </flexcomp>
          </worldbody>
        </mujoco>""")
    data, frames, start = mujoco.MjData(model), [], time.perf_counter()
    for before, after in pairwise(pads):
        for share in np.arange(1, substeps + 1) / substeps:
            data.mocap_quat[:] = before[0] + share * (after[0] - before[0])
            data.mocap_pos[:] = before[1] + share * (after[1] - before[1])
            mujoco.mj_step(model, data)
        frames.append(np.array(data.flexvert_xpos))
    return time.perf_counter() - start, np.array(frames)
