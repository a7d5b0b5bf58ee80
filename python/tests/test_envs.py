import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tautcloth.envs
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_array_equal

TASKS = ["tautcloth/FoldTowel-v0", "tautcloth/FlattenTowel-v0"]


@pytest.mark.parametrize("observation", ["state", "image"])
@pytest.mark.parametrize("task", TASKS)
def test_it_passes_the_checker_of_gymnasium(task, observation):
    check_env(gymnasium.make(task, observation=observation, cells=9).unwrapped)


def test_a_vector_has_the_bits_of_single_ones_across_a_reset():
    settings = {"num_envs": 2, "max_episode_steps": 3, "cells": 6}
    ours, theirs = (
        gymnasium.make_vec(TASKS[0], vectorization_mode=it, **settings)
        for it in ("vector_entry_point", "sync")
    )
    assert isinstance(ours, tautcloth.envs.TowelVectorEnv)
    assert_array_equal(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
    for actions in np.random.default_rng(1).uniform(-1, 1, (6, 2, 6)):
        for own, other in zip(ours.step(actions)[:4], theirs.step(actions)[:4], strict=True):
            assert_array_equal(own, other)


def test_the_score_of_flattening_is_the_share_that_shows():
    env = tautcloth.envs.FlattenTowel()
    assert env.reset(seed=1)[1]["score"] < 0.75
    x, y = np.meshgrid(np.linspace(0, 0.3, 13), np.linspace(0, 0.2, 9))
    for along, share in [(x, 1), (np.abs(x - 0.15), 0.5)]:
        env.sim["towel"].positions = np.stack([along, y, 0.05 * x], axis=2).reshape(-1, 3)
        assert env.score() == pytest.approx(share, abs=0.01)


def test_a_script_folds_the_towel_by_friction_alone():
    fold = runpy.run_path(str(Path(__file__).parents[2] / "examples/python/fold_towel.py"))["fold"]
    env = tautcloth.envs.FoldTowel()
    env.reset(seed=1)
    assert any(info["is_success"] for info in fold(env))
    assert not env.sim["towel"].held.any()
    env.reset(seed=1)
    env.sim = tautcloth.loads(env.sim.text.replace("friction = 1\n", "friction = 0\n"))
    assert max(info["score"] for info in fold(env)) < 0.3
