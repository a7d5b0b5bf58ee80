"""Whole simulations against Rapier and MuJoCo: their time beside their error."""

import math
from collections.abc import Callable
from functools import partial
from statistics import median

from matplotlib import rc_context
from matplotlib.figure import Figure

from install import ROOT
from measure import heading, ratio, row, take_turns
from scenes import Drape, Hang, Method, Run, Sheet

PLOT = ROOT / "out" / "time_against_error.svg"

Rivals = dict[str, Callable[[], Run]]


def compare_speeds(n: int, rounds: int, reference: Run) -> None:
    """Each peer takes the fewest substeps that keep it stiff and falling at full speed."""
    columns = ["Seconds", "Over the first", "Error, mm", "Fall, m", "Largest strain", "Work"]
    heading(f"hang, {n}²", "Material", "Simulator", *columns)
    soft, stiff = Hang(n, 1e4), Hang(n, 1e6)
    groups: dict[str, Rivals] = {
        "1e4 N/m": {
            "tautcloth": soft.ours,
            "tautcloth, 1 thread": partial(soft.ours, Method(threads=1)),
            "tautcloth, implicit only": partial(soft.ours, Method(explicit_steps=False)),
            "Rapier, 256 substeps": partial(soft.rapier, 256),
        },
        "1e6 N/m": {"tautcloth": stiff.ours, "MuJoCo, 10 substeps": partial(stiff.mujoco, 10)},
        "cotton": {"tautcloth": partial(soft.ours, preset="cotton")},
    }
    for material, rivals in groups.items():
        results = take_turns(rivals, rounds)
        for name, (run, *_) in results.items():
            error = "" if material == "cotton" else f"{1e3 * run.distance(reference):.1f}"
            times = _times(results, name)
            row(material, _label(name, run), *times, error, *_shape(soft, run), _work(run))


def compare_sizes() -> None:
    """Single runs at default settings."""
    heading("hang by size", "Nodes", "Material", "Seconds", "Work")
    for side in (32, 64, 128, 256):
        for material, preset in (("1e4 N/m", ""), ("cotton", "cotton")):
            run = Hang(side, 1e4).ours(preset=preset)
            row(f"{side}²", material, f"{run.seconds:.2f}", _work(run))


def compare_contact(n: int, rounds: int) -> None:
    """The first 20 frames of `drape`, and then how finding collisions grows with the mesh."""
    scene, euler = Drape(n, 20), Method("backward-euler")
    rivals: Rivals = {
        "tautcloth": scene.ours,
        "tautcloth, backward Euler": partial(scene.ours, euler),
        "MuJoCo, 10 substeps": partial(scene.mujoco, 10),
    }
    results = take_turns(rivals, rounds)
    columns = ["Seconds", "Over the first", "Fall, m", "Largest strain", "Work"]
    heading(f"drape, {n}²", "Simulator", *columns)
    for name, (run, *_) in results.items():
        row(_label(name, run), *_times(results, name), *_shape(scene, run), _work(run))

    columns = ["Iterations", "Finding collisions, ms an iteration", "Power of the nodes", "Share"]
    heading("drape, 8 frames", "Nodes", *columns)
    first = 0.0
    for doublings in range(3):
        side = n * 2**doublings // 2
        figures = Drape(side, 8).ours(euler).figures
        each = 1e3 * figures["collision"] / figures["iterations"]
        first = first or each
        power = f"{math.log(each / first, 4**doublings):.2f}" if doublings else ""
        part = f"{figures['collision'] / figures['seconds']:.0%}"
        row(f"{side}²", figures["iterations"], f"{each:.1f}", power, part)


def compare_errors(n: int, reference: Run) -> None:
    """Single runs at 1e4 N/m, each at several accuracies in m or numbers of substeps.

    Implicit midpoint is left out. It damps nothing, and takes many minutes on a sheet this stiff.
    """
    scene = Hang(n, 1e4)

    def auto(explicit_steps: bool) -> Callable[[float], Run]:
        return lambda length: scene.ours(Method(accuracy=length, explicit_steps=explicit_steps))

    def named(integrator: str) -> Callable[[float], Run]:
        return lambda substeps: scene.ours(Method(integrator, int(substeps)))

    families: dict[str, tuple[Callable[[float], Run], list[float]]] = {
        "auto": (auto(True), [1e-2, 1e-3, 1e-6, 1e-7]),
        "auto, implicit only": (auto(False), [1e-2, 3e-3, 1e-3, 1e-4]),
        "backward Euler": (named("backward-euler"), [1, 4, 16]),
        "BDF2": (named("bdf2"), [1, 2, 4]),
        "TR-BDF2": (named("tr-bdf2"), [1, 2]),
        "Rapier": (lambda substeps: scene.rapier(int(substeps)), [64, 128, 256, 512]),
        "MuJoCo": (lambda substeps: scene.mujoco(int(substeps)), [1, 10, 30]),
    }
    columns = ["Accuracy in m, or substeps", "Seconds", "Error, mm", "Fall, m", "Largest strain"]
    heading(f"Time against error, {n}²", "Method", *columns)
    curves: dict[str, list[tuple[float, float]]] = {name: [] for name in families}
    for name, (simulate, settings) in families.items():
        for setting in settings:
            run = simulate(setting)
            error = 1e3 * run.distance(reference)
            curves[name].append((run.seconds, error))
            figures = f"{run.seconds:.1f}", f"{error:.1f}", *_shape(scene, run)
            row(_label(name, run), f"{setting:g}", *figures)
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


def _times(results: dict[str, list[Run]], name: str) -> tuple[str, str]:
    own, first = ([run.seconds for run in results[it]] for it in (name, next(iter(results))))
    return f"{median(own):.2f}", f"{ratio(own, first):.2f}"


def _work(run: Run) -> str:
    if not run.figures:
        return ""
    explicit, implicit = run.figures["explicit"], run.figures["steps"] - run.figures["explicit"]
    parts = {
        f"{explicit:,} explicit steps": explicit,
        f"{implicit:,} implicit steps, {run.figures['factorisations']:,} factorisations": implicit,
    }
    return "; ".join(words for words, count in parts.items() if count)
