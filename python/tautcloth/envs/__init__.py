"""Gymnasium environments in which a gripper handles a towel by friction alone.

Importing this registers ``tautcloth/FoldTowel-v0`` and ``tautcloth/FlattenTowel-v0``.
"""

from functools import partial

try:
    import gymnasium
except ImportError:
    raise ImportError("the environments need Gymnasium; install tautcloth[gymnasium]") from None

from .gripper import Gripper
from .towels import FlattenTowel, FoldTowel, TowelEnv
from .vector import TowelVectorEnv

__all__ = ["FlattenTowel", "FoldTowel", "Gripper", "TowelEnv", "TowelVectorEnv"]

for _task in (FoldTowel, FlattenTowel):
    gymnasium.register(
        f"tautcloth/{_task.__name__}-v0",
        entry_point=f"{__name__}:{_task.__name__}",
        vector_entry_point=partial(TowelVectorEnv, _task),
        max_episode_steps=200,
    )
