"""An SB3 `VecEnv` over a native vector env, so that one jitted call steps every env."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn


class NativeVecEnv(VecEnv):
    """`NativeVecEnv("UnknotHard-v0", 256)` takes any of our ids, and the arguments of `gym.make_vec`.

    An env's info is empty until its episode ends. Masks come from `env_method("action_masks")`.
    """

    def __init__(self, env_id: str, num_envs: int, **settings: Any) -> None:
        self.envs = gym.make_vec(env_id, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **settings)
        self._info: dict[str, Any] = {}
        super().__init__(num_envs, self.envs.single_observation_space, self.envs.single_action_space)

    def reset(self) -> NDArray[Any]:
        names = self._options[0].keys()
        if any(options.keys() != names for options in self._options):
            raise ValueError("set_options must give every env the same option names")
        options = {name: [each[name] for each in self._options] for name in names}
        observations, self._info = self.envs.reset(seed=self._seeds, options=options)  # type: ignore[arg-type]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, self._info = self.envs.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for env in np.flatnonzero(ended):
            infos[env] = {
                "terminal_observation": self._info["final_obs"][env],
                "TimeLimit.truncated": not terminated[env],
                "is_success": bool(terminated[env]),
            }
        return observations, rewards.astype(np.float32), ended, infos

    def action_masks(self) -> NDArray[np.int8]:
        """[num_envs, actions]"""
        return self._info["action_mask"]

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the envs are one object, with no {method_name} for each: use .envs")
        results = self.action_masks() if method_name == "action_masks" else self.envs.render()
        return [results[env] for env in self._get_indices(indices)]  # type: ignore[index]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError("the envs share their attributes: set one for all of them")
        setattr(self.envs, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        return self.env_method("render")

    def close(self) -> None:
        self.envs.close()
