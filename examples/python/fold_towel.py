"""A scripted gripper folds a towel by friction alone, and writes out/fold_towel.gif."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tautcloth
from tautcloth.envs import FoldTowel
from tautcloth.envs.gripper import SPEEDS


def fold(env: FoldTowel) -> Iterator[dict[str, Any]]:
    """Takes the near end over to the far one, and gives the info of each step."""
    towel = env.sim["towel"].positions.reshape(env.nodes[1], env.nodes[0], 3)
    (near, y, _), (far, far_y, _) = towel[:, 0].mean(axis=0), towel[:, -1].mean(axis=0)
    grip, middle = near + 0.02, (near + far) / 2
    poses = [
        [near - 0.02, y, -0.004, 0, 0, 0.04],
        [grip, y, -0.004, 0, 0, 0.04],
        [grip, y, 0.001, 0, 0, 0],
    ]
    for turn in np.linspace(0, 1, 9)[1:]:
        x = middle - (middle - grip) * np.cos(np.pi * turn)
        z = 0.09 * np.sin(np.pi * turn) + 0.025 * turn
        poses.append([x, y + (far_y - y) * turn, z, 0.85 * np.pi * turn, 0, 0])
    last = np.array(poses[-1])
    poses += [
        last + [0, 0, 0, 0, 0, 0.02],
        last + [0.08, 0, 0.04, 0, 0, 0.02],
        last + [0.1, 0, 0.1, 0, 0, 0.02],
    ]

    for pose in poses:
        action = (pose - env.gripper.pose) / (SPEEDS * env.sim.dt)
        steps = int(np.abs(action).max()) + 1
        for _ in range(steps):
            yield env.step(action / steps)[4]


if __name__ == "__main__":
    task = FoldTowel()
    task.reset(seed=0)
    film = tautcloth.Film(
        tautcloth.Camera((480, 320), (-0.4, 0.45), centre=(0, 0, 0.03), span=0.36)
    )
    scores = []
    for info in fold(task):
        film.record(task.sim)
        scores.append(info["score"])
    Path("out").mkdir(exist_ok=True)
    film.save("out/fold_towel.gif")
    print(f"The score is {scores[-1]:.2f} after {len(scores)} steps.")
