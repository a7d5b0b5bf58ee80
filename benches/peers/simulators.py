"""Whole simulations against Rapier and MuJoCo: at their usual settings, and at equal error."""

import math
from collections.abc import Callable
from functools import partial
from statistics import median

from matplotlib import rc_context
from matplotlib.figure import Figure

from install import ROOT
from measure import heading, ratio, row, take_turns
from scenes import Drape, Hang, Run, Sheet

PLOT = ROOT / "out" / "time_against_error.svg"

# The reference, and a coarser run of it whose distance shows how far it can be trusted.
FINEST, CHECK = 64, 32


def compare_speeds(n: int, rounds: int) -> None:
    """Each peer takes the fewest substeps that keep it stiff and falling at full speed."""
    columns = ["Seconds", "Over ours", "Fall, m", "Largest strain", "Factorisations a step"]
    heading(f"hang, {n}²", "N/m", "Simulator", *columns, "Outside Cholesky")
    soft, stiff = Hang(n, 1e4), Hang(n, 1e6)
    for scene, peer, run_peer in [
        (soft, "Rapier, 256 substeps", partial(soft.rapier, 256)),
        (stiff, "MuJoCo, 10 substeps", partial(stiff.mujoco, 10)),
    ]:
        rivals: dict[str, Callable[[], Run]] = {"tautcloth": scene.ours, peer: run_peer}
        results = take_turns(rivals, rounds)
        for name, runs in results.items():
            seconds = [run.seconds for run in runs]
            over = ratio(seconds, (run.seconds for run in results["tautcloth"]))
            work = ["", ""]
            if figures := runs[0].figures:
                outside = median(run.figures["outside"] for run in runs)
                work = [f"{figures['factorisations']:.1f}", f"{outside:.0%}"]
            times = f"{median(seconds):.1f}", f"{over:.2f}"
            row(
                f"{scene.stiffness:.0e}",
                _label(name, runs[0]),
                *times,
                *_shape(scene, runs[0]),
                *work,
            )


def compare_contact(n: int, rounds: int) -> None:
    """The first 20 frames of `drape`, and then how finding collisions grows with the mesh."""
    scene = Drape(n, 20)
    rivals: dict[str, Callable[[], Run]] = {
        "tautcloth": scene.ours,
        "MuJoCo, 10 substeps": partial(scene.mujoco, 10),
    }
    results = take_turns(rivals, rounds)
    columns = ["Seconds", "Over ours", "Fall, m", "Largest strain", "Factorisations a step"]
    heading(f"drape, {n}²", "Simulator", *columns, "Finding collisions")
    for name, runs in results.items():
        seconds, work = [run.seconds for run in runs], ["", ""]
        over = ratio(seconds, (run.seconds for run in results["tautcloth"]))
        if figures := runs[0].figures:
            share = median(run.figures["collision"] / run.seconds for run in runs)
            work = [f"{figures['factorisations']:.1f}", f"{share:.0%}"]
        times = f"{median(seconds):.1f}", f"{over:.2f}"
        row(_label(name, runs[0]), *times, *_shape(scene, runs[0]), *work)

    columns = ["Iterations", "Finding collisions, ms an iteration", "Power of the nodes", "Share"]
    heading("drape, 8 frames", "Nodes", *columns)
    first = 0.0
    for doublings in range(3):
        side = n * 2**doublings // 2
        figures = Drape(side, 8).ours().figures
        each = 1e3 * figures["collision"] / figures["iterations"]
        first = first or each
        power = f"{math.log(each / first, 4**doublings):.2f}" if doublings else ""
        part = f"{figures['collision'] / figures['seconds']:.0%}"
        row(f"{side}²", figures["iterations"], f"{each:.1f}", power, part)


def compare_errors(n: int) -> None:
    """Single runs at 1e4 N/m, against TR-BDF2 in very short steps.

    Implicit midpoint is left out. It damps nothing, and takes many minutes on a sheet this stiff.
    """
    scene = Hang(n, 1e4)
    families: dict[str, tuple[Callable[[int], Run], list[int]]] = {
        "backward Euler": (scene.ours, [1, 4, 16]),
        "BDF2": (partial(scene.ours, integrator="BDF2"), [1, 2, 4, 8]),
        "TR-BDF2": (partial(scene.ours, integrator="TR-BDF2"), [1, 2, 4, CHECK]),
        "Rapier": (scene.rapier, [64, 256, 1024]),
        "MuJoCo": (scene.mujoco, [1, 3, 10, 40]),
    }
    reference = scene.ours(FINEST, "TR-BDF2")
    columns = ["Substeps", "Seconds", "Error, mm", "Fall, m", "Largest strain"]
    heading(f"Time against error, {n}²", "Method", *columns)
    curves: dict[str, list[tuple[float, float]]] = {name: [] for name in families}
    for name, (simulate, counts) in families.items():
        for substeps in counts:
            run = simulate(substeps)
            error = 1e3 * run.distance(reference)
            curves[name].append((run.seconds, error))
            figures = f"{run.seconds:.1f}", f"{error:.1f}", *_shape(scene, run)
            row(_label(name, run), substeps, *figures)
    _plot(n, curves)


def _plot(n: int, curves: dict[str, list[tuple[float, float]]]) -> None:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        style = "s--" if name in ("Rapier", "MuJoCo") else "o-"
        axes.loglog(*zip(*points, strict=True), style, label=name)
    axes.set(title=f"hang, {n}², 1e4 N/m", xlabel="seconds", ylabel="error, mm")
    axes.grid(which="both", alpha=0.3)
    axes.legend()
    PLOT.parent.mkdir(exist_ok=True)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None})
    print(f"\nThe plot is {PLOT.relative_to(ROOT)}.")


def _label(name: str, run: Run) -> str:
    return name if run.figures.get("whole", True) else f"{name} (some steps halved)"


def _shape(scene: Sheet, run: Run) -> tuple[str, str]:
    return f"{run.fall():.3f}", f"{100 * scene.strain(run):.2g}%"
