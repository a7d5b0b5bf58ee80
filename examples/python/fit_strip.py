"""Makes noisy tracks of examples/fit/drag.toml, and fits the scene to them from starts 5 times off.

With --fine the tracks come from a mesh twice as fine. With --all it tries all eight such starts.
"""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import tautcloth

SCENE, TRACKS = Path(__file__).parents[1] / "fit/drag.toml", Path("out/tracks.csv")
BOUNDS = {
    "cloth.strip.material.bending": "1e-6:1e-1",
    "cloth.strip.material.stretch": "1:1e4",
    "contact.friction": "0.01:3",
}
NOISE = 1e-3


def write_tracks(fineness: int) -> None:
    """A third of the vertices are tracked, and a tenth of their sightings are missing."""
    columns, rows = 20 * fineness + 1, 4 * fineness + 1
    sim = tautcloth.load(SCENE, {"cloth.strip.grid.nodes": [columns, rows]})
    random, lines = np.random.default_rng(0), ["time,vertex,x,y,z"]
    while sim.frame < sim.frames:
        sim.step()
        grid = sim["strip"].positions.reshape(rows, columns, 3)[::fineness, ::fineness]
        for vertex, position in list(enumerate(grid.reshape(-1, 3)))[::3]:
            if random.random() > 0.1:
                x, y, z = position + random.normal(0, NOISE, 3)
                lines.append(f"{sim.time:.4f},{vertex},{x:.5f},{y:.5f},{z:.5f}")
    TRACKS.parent.mkdir(exist_ok=True)
    TRACKS.write_text("\n".join(lines) + "\n")


def fit(factors: tuple[float, ...]) -> None:
    truth = tautcloth.load(SCENE).parameters
    words = ["fit", str(SCENE), "--to", str(TRACKS), "--out", "out/fitted.toml", "--overwrite"]
    for (path, bounds), factor in zip(BOUNDS.items(), factors, strict=True):
        words += ["--vary", f"{path}={bounds}", "--set", f"{path}={factor * truth[path]}"]
    command = [sys.executable, "-m", "tautcloth", *words, "--json"]
    answer = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    errors = ", ".join(f"{answer['values'][path] / truth[path] - 1:+.1%}" for path in BOUNDS)
    print(f"From {factors}, {answer['runs']} runs leave errors of {errors}.", flush=True)


if __name__ == "__main__":
    write_tracks(2 if "--fine" in sys.argv else 1)
    for start in itertools.product([5, 0.2], repeat=3) if "--all" in sys.argv else [(5, 0.2, 5)]:
        fit(start)
