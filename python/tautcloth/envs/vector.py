"""Several towels at once, on a batch."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..batch import Batch
from .towels import Array, Info, TowelEnv


class TowelVectorEnv(VectorEnv[Array, Array, Array]):
    """So many environments of one task, which step on all cores and have the bits of single ones.

    One whose episode has ended is reset by the next step, in place of its action.
    """

    metadata = TowelEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        task: type[TowelEnv],
        num_envs: int = 1,
        max_episode_steps: int = 200,
        **settings: Any,  # noqa: ANN401
    ) -> None:
        self.envs = [task(**settings) for _ in range(num_envs)]
        self.num_envs, self.render_mode = num_envs, self.envs[0].render_mode
        self.single_observation_space = self.envs[0].observation_space
        self.single_action_space = self.envs[0].action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._longest = max_episode_steps

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        seeds = [None if seed is None else seed + it for it in range(self.num_envs)]
        starts = [env.reset(seed=own) for env, own in zip(self.envs, seeds, strict=True)]
        self._batch = Batch([env.sim for env in self.envs])
        for env, member in zip(self.envs, self._batch, strict=True):
            env.sim = member
        self._ages, self._ended = np.zeros(self.num_envs, int), np.zeros(self.num_envs, bool)
        return np.stack([it[0] for it in starts]), self._merged([it[1] for it in starts])

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        going = np.flatnonzero(~self._ended).tolist()
        for index in going:
            self.envs[index]._command(actions[index])
        self._batch.step(only=going)
        outcomes = []
        for index, env in enumerate(self.envs):
            if self._ended[index]:
                observation, info = env.reset()
                self._batch.reset(index, to=env.sim)
                env.sim = self._batch[index]
                outcomes.append((observation, 0.0, False, False, info))
            else:
                outcomes.append(env._outcome(self._batch.errors[index] is not None))
        observations, rewards, terminated, truncated = (
            np.array([outcome[part] for outcome in outcomes]) for part in range(4)
        )
        self._ages = np.where(self._ended, 0, self._ages + 1)
        truncated |= self._ages >= self._longest
        self._ended = terminated | truncated
        return (
            observations,
            rewards,
            terminated,
            truncated,
            self._merged([it[4] for it in outcomes]),
        )

    def render(self) -> tuple[Any, ...]:
        return tuple(env.render() for env in self.envs)

    def _merged(self, infos: list[Info]) -> Info:
        merged: Info = {}
        for index, info in enumerate(infos):
            merged = self._add_info(merged, info, index)
        return merged
