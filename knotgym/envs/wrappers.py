"""Other views of the observation, for single envs and, in `Vector...` form, for vector envs."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from knotgym.envs.game import Info
from knotgym.grid.moves import PADDING


class _View:
    """A change of observation that works with or without a batch axis."""

    def space(self, observations: Any, actions: Any) -> gym.Space[Any]:
        raise NotImplementedError

    def view(self, observation: Any, info: Info) -> Any:
        raise NotImplementedError


class _Matrix(_View):
    def space(self, observations: Any, actions: Any) -> Box:
        if (
            not isinstance(observations, Box)
            or len(observations.shape) != 1
            or observations.low[0] != PADDING
        ):
            raise ValueError(
                f"the matrix is made from a knot env's own observations, not from {observations}"
            )
        side = observations.shape[0] // 2
        return Box(0, 1, (2, side, side), np.float32)

    def view(self, observation: Any, info: Info) -> NDArray[np.float32]:
        side = observation.shape[-1] // 2
        columns = observation.reshape(*observation.shape[:-1], 2, side, 1)
        return (columns == np.arange(side, dtype=observation.dtype)).astype(np.float32)


class _Masked(_View):
    def space(self, observations: Any, actions: Any) -> Dict:
        return Dict(observations=observations, action_mask=Box(0, 1, (actions.n,), np.int8))

    def view(self, observation: Any, info: Info) -> dict[str, Any]:
        return {"observations": observation, "action_mask": info["action_mask"].copy()}


class _SingleView(_View, gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    def __init__(self, env: gym.Env[Any, Any]) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self.observation_space = self.space(env.observation_space, env.action_space)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self.view(observation, info), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self.view(observation, info), reward, terminated, truncated, info


class _VectorView(_View, VectorWrapper):
    def __init__(self, env: VectorEnv) -> None:
        VectorWrapper.__init__(self, env)
        self.single_observation_space = self.space(env.single_observation_space, env.single_action_space)
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return self.view(observations, info), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        for env in np.flatnonzero(info.get("_final_obs", ())):
            final_info = {"action_mask": info["final_info"]["action_mask"][env]}
            info["final_obs"][env] = self.view(info["final_obs"][env], final_info)
        return self.view(observations, info), rewards, terminated, truncated, info


class MatrixObservation(_Matrix, _SingleView):
    """A knot diagram as a picture: float32 [marker, row, column], 1 where an X (0) or an O (1) stands."""


class VectorMatrixObservation(_Matrix, _VectorView):
    """`MatrixObservation` for a vector env."""


class MaskInObservation(_Masked, _SingleView):
    """The observation as {"observations": ..., "action_mask": ...}, as RLlib and TorchRL want it."""


class VectorMaskInObservation(_Masked, _VectorView):
    """`MaskInObservation` for a vector env."""
