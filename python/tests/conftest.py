import subprocess
import sys

import numpy as np
import pytest

# A sheet from a file falls on a ball that rises.
DRAPE = """
time = { dt = 0.04, frames = 6 }

[[cloth]]
name = "sheet"
mesh = "meshes/sheet.obj"
translate = [-0.15, -0.15, 0.12]

[[obstacle]]
name = "ball"
sphere = { centre = [0, 0, 0], radius = 0.1 }
motion = { slide = [0, 0, 0.02], keys = [[0, 0], [0.2, 1]] }
"""


def vertices(path):
    lines = path.read_text().splitlines()
    return np.array([line.split()[1:] for line in lines if line.startswith("v ")], float)


def program(*words, status=0):
    done = subprocess.run(
        [sys.executable, "-m", "tautcloth", *map(str, words)], capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture
def drape(tmp_path):
    (tmp_path / "meshes").mkdir()
    lines = [f"v {0.0375 * (at % 9)} {0.0375 * (at // 9)} 0" for at in range(81)]
    lines += [f"f {at} {at + 1} {at + 10} {at + 9}" for at in range(1, 72) if at % 9]
    (tmp_path / "meshes/sheet.obj").write_text("\n".join(lines))
    (tmp_path / "drape.toml").write_text(DRAPE)
    return tmp_path / "drape.toml"
