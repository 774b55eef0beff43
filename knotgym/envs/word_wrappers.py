"""The combinatorics tensor as the observation of WordCombinatorics-v0."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import TransformObservation
from gymnasium.wrappers.vector import VectorizeTransformObservation
from numpy.typing import NDArray

from knotgym.words import combinatorics
from knotgym.words.counting import most_subwords

MAX_ENTRIES = 2**28  # Gymnasium keeps several arrays of an observation's shape


def _checked_length(space: gym.Space[Any], envs: int) -> int:
    if not isinstance(space, Box) or len(space.shape) != 1:
        raise ValueError(f"the tensor is made from patterns, but the observation space is {space}")
    (length,) = space.shape
    if (entries := envs * most_subwords(length) ** 3) > MAX_ENTRIES:
        raise ValueError(
            f"dense tensors of {envs} × {length} letters have {entries:,} entries, over the limit of "
            f"{MAX_ENTRIES:,}: use fewer envs or shorter words, or call combinatorics() on the patterns"
        )
    return length


class CombinatoricsObservation(TransformObservation[Any, Any, Any]):
    """Observe M(word) as int16 [λ, μ, ν], padded with zeros to the most subwords that a word can have."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        length = _checked_length(env.observation_space, 1)
        self.side = most_subwords(length)
        super().__init__(env, self._tensor, Box(0, length**2, (self.side,) * 3, np.int16))

    def _tensor(self, pattern: NDArray[np.int16]) -> NDArray[np.int16]:
        return combinatorics(pattern).to_dense(self.side)


class VectorCombinatoricsObservation(VectorizeTransformObservation):
    """`CombinatoricsObservation` for a vector env."""

    def __init__(self, env: VectorEnv) -> None:
        _checked_length(env.single_observation_space, env.num_envs)
        super().__init__(env, CombinatoricsObservation)
