"""Timing on a noisy machine: rivals take turns, and ratios are taken within each round."""

import json
import os
import subprocess
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from statistics import median
from typing import TypeVar

Figures = dict[str, float]
Result = TypeVar("Result")


def ask(*command: str | Path | float, **environment: str | int) -> Figures:
    """Runs a program that answers with one line of JSON."""
    settings = os.environ | {name: str(value) for name, value in environment.items()}
    done = subprocess.run(list(map(str, command)), env=settings, stdout=subprocess.PIPE, check=True)
    return dict(json.loads(done.stdout))


def take_turns(rivals: Mapping[str, Callable[[], Result]], rounds: int) -> dict[str, list[Result]]:
    """The result of each rival in each round."""
    turns = [{name: run() for name, run in rivals.items()} for _ in range(rounds)]
    return {name: [turn[name] for turn in turns] for name in rivals}


def ratio(theirs: Iterable[float], ours: Iterable[float]) -> float:
    """The median of the ratios within a round."""
    return median(a / b for a, b in zip(theirs, ours, strict=True))


def heading(title: str, *columns: str) -> None:
    """Starts a Markdown table."""
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    """Adds to it."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
