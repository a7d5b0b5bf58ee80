"""One scene under many values of its keys, on this machine's cores or on a Ray cluster."""

import csv
import hashlib
import itertools
import json
import os
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any, TypeAlias

import numpy as np

from ._arrays import AnyPath
from ._package import Package
from .errors import FileError, InputError
from .simulation import Simulation, find, overridden

Row: TypeAlias = dict[str, Any]
Measure: TypeAlias = Callable[[Simulation], Mapping[str, object]]
Outcomes: TypeAlias = Generator[tuple[str, Row], None, None]

MOST_RUNS = 1_000_000
JOURNAL, TABLE = "runs.jsonl", "results.csv"


def sweep(
    scene: AnyPath | Simulation,
    values: Mapping[str, Iterable[object]] | Sequence[Mapping[str, object]],
    measure: Measure | None = None,
    *,
    out: AnyPath | None = None,
    address: str | None = None,
    progress: bool = True,
) -> list[Row]:
    """Runs a scene to its last frame once for each set of values, and gives a row for each.

    ``values`` maps paths to lists, of which every combination is run, or is a list of such
    combinations. A row has those, ``status``, ``error``, ``frames``, ``converged``, ``seconds``, a
    ``checksum`` of the last positions, and all that ``measure`` returns for the finished run.

    In a folder ``out`` it keeps each run as that ends, and does not repeat it later. With the
    ``address`` of a Ray cluster the runs go there, along with the scene's files.
    """
    from tqdm.auto import tqdm

    if isinstance(scene, Simulation) and (scene._changes or scene.time > 0):
        raise InputError("a sweep starts from a scene's keys, and this one has been changed since")
    file = scene._file if isinstance(scene, Simulation) else find(scene)
    runs, contents = _combinations(values), dict[Path, bytes]()
    packages = [Package.of(overridden(file, run), contents) for run in runs]
    keys = [f"{package.digest()} {_signature(measure)}" for package in packages]
    rows = {} if out is None else _finished(Path(out))
    waiting = {key: it for key, it in zip(keys, packages, strict=True) if key not in rows}

    total = len(set(keys))
    outcomes = _locally(waiting, measure) if address is None else _on_ray(waiting, measure, address)
    with (
        closing(outcomes),
        tqdm(total=total, initial=total - len(waiting), unit="run", disable=not progress) as bar,
    ):
        for key, row in outcomes:
            rows[key] = row
            if out is not None and row["status"] != "lost":
                with Path(out, JOURNAL).open("a", encoding="utf-8") as journal:
                    journal.write("\n" + json.dumps([key, row]))
            bar.update()
    table = [run | rows[key] for run, key in zip(runs, keys, strict=True)]
    if out is not None:
        _write_table(Path(out, TABLE), table)
    return table


def _combinations(
    values: Mapping[str, Iterable[object]] | Sequence[Mapping[str, object]],
) -> list[Row]:
    runs: Iterable[Mapping[str, object]]
    if isinstance(values, Mapping):
        for path, own in values.items():
            if isinstance(own, str | Mapping) or not isinstance(own, Iterable):
                raise InputError(f"{path} has {own!r}, but needs a list of values")
        runs = (dict(zip(values, it, strict=True)) for it in itertools.product(*values.values()))
    else:
        runs = values
    chosen = list(itertools.islice(runs, MOST_RUNS + 1))
    if len(chosen) > MOST_RUNS or not all(isinstance(run, Mapping) for run in chosen):
        raise InputError(f"a sweep needs up to {MOST_RUNS} runs, each a dict of values by path")
    return [_plain(run) for run in chosen]


def _plain(values: Mapping[str, object]) -> Row:
    """As they are read back from JSON."""

    def simpler(value: object) -> object:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    return dict(json.loads(json.dumps(dict(values), default=simpler)))


def _signature(measure: Measure | None) -> str:
    """It changes with the function's own code, and not with its place in a file."""
    code = getattr(measure, "__code__", None)
    if code is None:
        return type(measure).__name__
    constants = [it for it in code.co_consts if isinstance(it, str | int | float | tuple)]
    return hashlib.sha256(code.co_code + repr((code.co_names, constants)).encode()).hexdigest()[:16]


def _run(package: Package, measure: Measure | None, stop: Event | None = None) -> Row:
    began, sim = time.perf_counter(), None
    row: Row = {"status": "ok", "error": None, "frames": 0, "converged": True, "seconds": 0.0}
    with TemporaryDirectory(prefix="tautcloth-") as folder:
        try:
            sim = Simulation._of(package.unpack(Path(folder)))
            while sim.frame < sim.frames:
                if stop and stop.is_set():
                    raise CancelledError
                row["converged"] &= sim.step().converged
                row["frames"] = sim.frame
            positions = b"".join(sim[name].positions.tobytes() for name in sim)
            row["checksum"] = hashlib.sha256(positions).hexdigest()[:16]
            row = row | _plain(measure(sim) if measure else {}) | row
        except Exception as error:
            row |= {"status": "failed", "converged": False}
            row["error"] = f"{type(error).__name__}: {error}"
    return row | {"seconds": time.perf_counter() - began}


def _locally(packages: Mapping[str, Package], measure: Measure | None) -> Outcomes:
    """Threads will do, since stepping releases the GIL."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    stop, pool = Event(), ThreadPoolExecutor(cores)
    try:
        runs = {pool.submit(_run, it, measure, stop): key for key, it in packages.items()}
        yield from ((runs[run], run.result()) for run in as_completed(runs))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _on_ray(packages: Mapping[str, Package], measure: Measure | None, address: str) -> Outcomes:
    """Ray gives a run whose worker has died to another."""
    try:
        import ray
    except ImportError:
        raise InputError("a sweep on a cluster needs Ray; install tautcloth[ray]") from None

    is_ours, runs = not ray.is_initialized(), {}
    if is_ours:
        ray.init(address=address, logging_level="warning")
    try:
        task, shared = ray.remote(num_cpus=1)(_run_on_one_core), {}
        for key, package in packages.items():
            # Each set of files is sent once, however many runs read it.
            files = Package("", package.files).digest() + repr(sorted(package.files))
            if files not in shared:
                shared[files] = ray.put(package.files)
            runs[task.remote(package.text, shared[files], measure)] = key
        while runs:
            (run,), _ = ray.wait(list(runs))
            try:
                row = ray.get(run)
            except ray.exceptions.RayError as error:
                row = {"status": "lost", "error": f"{type(error).__name__}: {error}"}
            yield runs.pop(run), row
    finally:
        for run in runs:
            ray.cancel(run)
        if is_ours:
            ray.shutdown()


def _run_on_one_core(
    text: str, files: dict[str, tuple[str, dict[str, bytes]]], measure: Measure | None
) -> Row:
    from .batch import set_threads

    set_threads(1)
    return _run(Package(text, files), measure)


def _finished(folder: Path) -> dict[str, Row]:
    """The runs in the journal of a folder, which is begun if there is none."""
    journal, rows = folder / JOURNAL, {}
    if (folder / TABLE).exists() and not journal.exists():
        raise FileError(f"{folder / TABLE} is no sweep's; move it, or choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    journal.touch()
    for line in journal.read_text(encoding="utf-8").splitlines():
        try:
            key, row = json.loads(line)
        except ValueError:
            continue  # A kill has cut it short, so its run is repeated.
        rows[key] = row
    return rows


def _write_table(path: Path, rows: list[Row]) -> None:
    def cell(value: object) -> object:
        """A spreadsheet would take some text for a formula."""
        is_formula = isinstance(value, str) and value.startswith(tuple("=+-@\t\r"))
        return f"'{value}" if is_formula else value

    columns = list(dict.fromkeys(key for row in rows for key in row))
    with path.open("w", newline="", encoding="utf-8") as file:
        lines: list[Sequence[object]] = [
            columns,
            *([row.get(key) for key in columns] for row in rows),
        ]
        csv.writer(file).writerows(map(cell, line) for line in lines)
