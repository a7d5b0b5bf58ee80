"""Sparse Cholesky against CHOLMOD and PARDISO, and our ordering against METIS's."""

import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from install import CHOLMOD, HERE, HOME, OURS, PYTHON
from measure import Figures, ask, heading, ratio, row, take_turns

MATRIX, ORDER = HOME / "matrix.mtx", HOME / "order.txt"
REPEATS = 3


def compare_orderings(sources: list[str]) -> None:
    """CHOLMOD counts the flops of both, for each size of `hang` or OBJ file."""
    heading("Ordering", "Mesh", "Rows", "METIS, GFLOP", "Ours, GFLOP", "Ours over METIS")
    for source in sources:
        rows = ask(OURS, "matrix", source, MATRIX, ORDER)["rows"]
        flops = ask(CHOLMOD, "flops", MATRIX, ORDER)
        metis, ours = flops["metis"] / 1e9, flops["given"] / 1e9
        name = f"{source}²" if source.isdigit() else f"`{Path(source).name}`"
        row(name, rows, f"{metis:.3g}", f"{ours:.3g}", f"{ours / metis:.2f}")


def compare_factorisations(sizes: list[int], rounds: int, threads: int) -> None:
    """Each peer runs on one thread and on all, and PARDISO by both its methods."""
    rivals: dict[str, Callable[[], Figures]] = {
        f"tautcloth, {threads}": partial(ask, OURS, "factorise", MATRIX, REPEATS)
    }
    for count in sorted({1, threads}):
        rivals[f"CHOLMOD, {count}"] = partial(_cholmod, count)
        for variant in ("classic", "two-level"):
            rivals[f"PARDISO {variant}, {count}"] = partial(_pardiso, variant, count)

    phases = ["analysis", "factorisation", "solve"]
    columns = [f"{phase.capitalize()}, ms" for phase in phases]
    heading("Factorisation", "Nodes", "Solver, threads", *columns, "Factorisation over ours")
    shares = []
    for n in sizes:
        ask(OURS, "matrix", n, MATRIX, ORDER)
        results = take_turns(rivals, rounds)
        ours = next(iter(results.values()))
        shares.append(f"{median(run['share'] for run in ours):.0%} at {n}²")
        for name, runs in results.items():
            if not math.isclose(runs[0]["sum"], ours[0]["sum"], rel_tol=1e-6):
                sys.exit(f"{name} and tautcloth disagree on the solution at {n}²")
            times = [f"{median(run[phase] for run in runs):.1f}" for phase in phases]
            over = ratio(*([run["factorisation"] for run in side] for side in (runs, ours)))
            row(f"{n}²", name, *times, f"{over:.2f}")
    print(f"\nOur share of the rate of dense matrix products: {', '.join(shares)}.")


def _cholmod(threads: int) -> Figures:
    # CHOLMOD's own OpenMP loops only fight the threads of OpenBLAS. An OpenBLAS that is older than
    # the CPU takes it for one with narrower vectors.
    wide = (
        {"OPENBLAS_CORETYPE": "SkylakeX"} if "avx512f" in Path("/proc/cpuinfo").read_text() else {}
    )
    limits = {"OMP_THREAD_LIMIT": 1, "OPENBLAS_NUM_THREADS": threads}
    return ask(CHOLMOD, "factorise", MATRIX, REPEATS, **limits, **wide)


def _pardiso(variant: str, threads: int) -> Figures:
    limits = {"MKL_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": 1}
    return ask(PYTHON, HERE / "pardiso.py", MATRIX, REPEATS, variant, **limits)
