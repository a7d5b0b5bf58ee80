"""Fetches and builds the peers, under `target/peers` but for Debian's packages."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
HOME = ROOT / "target" / "peers"
VENV = HOME / "venv"
PYTHON = VENV / "bin" / "python"
CHOLMOD = HOME / "cholmod"
OURS = HOME / "ours"

FROM_DEBIAN = ["libsuitesparse-dev", "libopenblas0-pthread"]
FROM_PYPI = ["mkl==2026.2.2", "mujoco==4.2.0", "rapier3d==0.36.1", "numpy", "scipy", "matplotlib"]


def install(with_package: bool) -> None:
    """Brings everything up to date. What is already there is kept."""
    HOME.mkdir(parents=True, exist_ok=True)
    _install_from_debian()
    if not PYTHON.exists():
        _run(sys.executable, "-m", "venv", VENV)
    _run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *FROM_PYPI)
    _run("cc", "-O2", "-I/usr/include/suitesparse", HERE / "cholmod.c", "-o", CHOLMOD, "-lcholmod")
    _build_ours()
    if with_package:
        _run(PYTHON, "-m", "pip", "install", "--quiet", f"{ROOT}[gymnasium]")


def _install_from_debian() -> None:
    if not shutil.which("dpkg"):
        print("No dpkg here: CHOLMOD and a threaded OpenBLAS must be installed.", file=sys.stderr)
    elif subprocess.run(["dpkg", "-s", *FROM_DEBIAN], capture_output=True, check=False).returncode:
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        _run(*as_root, "apt-get", "update")
        _run(*as_root, "apt-get", "install", "--yes", *FROM_DEBIAN)


def _build_ours() -> None:
    command = [
        "cargo",
        "bench",
        "--bench=ours",
        "--no-run",
        "--message-format=json-render-diagnostics",
    ]
    lines = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, check=True
    ).stdout.splitlines()
    programs = [json.loads(line).get("executable") for line in lines]
    shutil.copy(next(filter(None, programs)), OURS)


def _run(*command: str | Path) -> None:
    subprocess.run(command, stdout=sys.stderr, check=True)
