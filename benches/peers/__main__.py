"""Installs CHOLMOD, PARDISO, MuJoCo and Rapier, runs them beside tautcloth, and prints the tables.

It needs Linux on x86-64, cargo and a C compiler. CHOLMOD and OpenBLAS come from Debian, by apt-get
if they are missing. The rest goes from PyPI into target/peers. All of it takes about half an hour.
"""

import argparse
import os
import sys
from pathlib import Path

from install import HERE, PYTHON, VENV, install

TABLES = ["ordering", "factorisation", "speed", "size", "contact", "error", "python"]


def main() -> None:
    """Installs, and then starts again in the new environment."""
    parser = argparse.ArgumentParser("python3 benches/peers", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES, help="tables to print")
    parser.add_argument(
        "--meshes", nargs="+", type=Path, default=[], metavar="OBJ", help="to order too"
    )
    parser.add_argument(
        "--sizes", nargs="+", type=int, default=[64, 128, 256], help="of the matrices"
    )
    parser.add_argument(
        "--side", type=int, default=64, help="nodes along a side of the simulations"
    )
    parser.add_argument("--rounds", type=int, default=3, help="turns that each rival takes")
    parser.add_argument(
        "--reference",
        type=Path,
        metavar="FILE",
        help="another solver's true motion of hang: the start and 30 frames, as little-endian f32",
    )
    options = parser.parse_args()
    if min(*options.sizes, options.side) < 3 or options.rounds < 1:
        parser.error("sizes must be at least 3, and rounds at least 1")
    for file in filter(None, [*options.meshes, options.reference]):
        if not file.is_file():
            parser.error(f"there is no file {file}")
    if Path(sys.prefix).resolve() != VENV.resolve():
        install("python" in options.only)
        os.execv(PYTHON, [str(PYTHON), "-B", str(HERE), *sys.argv[1:]])

    # These need what has just been installed.
    import scenes
    import simulators
    import solvers

    if "ordering" in options.only:
        meshes = [mesh.resolve() for mesh in options.meshes]
        solvers.compare_orderings([str(source) for source in options.sizes + meshes])
    if "factorisation" in options.only:
        solvers.compare_factorisations(options.sizes, options.rounds, len(os.sched_getaffinity(0)))
    if {"speed", "error"} & set(options.only):
        reference = scenes.Hang(options.side, 1e4).reference(options.reference)
        if "speed" in options.only:
            simulators.compare_speeds(options.side, options.rounds, reference)
        if "error" in options.only:
            simulators.compare_errors(options.side, reference)
    if "size" in options.only:
        simulators.compare_sizes()
    if "contact" in options.only:
        simulators.compare_contact(options.side, options.rounds)
    if "python" in options.only:
        import package

        package.time_calls(options.rounds)
        package.time_batch(options.rounds)
        package.compare_towels(options.rounds)


if __name__ == "__main__":
    main()
