"""An SB3 `VecEnv` over a native vector env, so that jitted calls step every env at once."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn

from agents.interface import map_arrays
from knotgym.envs.wrappers import wrap_vector


class NativeVecEnv(VecEnv):
    """`NativeVecEnv("UnknotHard-v0", 256)` takes any of our ids, and the arguments of `gym.make_vec`.

    `wrappers` are observation wrappers, innermost first. Observations are float32, because SB3 stores them in
    their space's dtype, which would round what `VecNormalize` makes of them. Infos are a single env's, with
    the "episode" of SB3's `Monitor`.
    """

    def __init__(
        self, env_id: str, num_envs: int, wrappers: Iterable[Callable[[Any], Any]] = (), **settings: Any
    ) -> None:
        # Gymnasium's observation wrappers refuse autoreset in the same step, so the resets are made here.
        envs = gym.make_vec(env_id, num_envs, autoreset_mode=AutoresetMode.DISABLED, **settings)
        self.envs = wrap_vector(envs, wrappers)
        self._shell: Any = envs
        self._info: dict[str, Any] = {}
        self._masks: list[NDArray[np.int8]] = []  # the rows of that info's masks
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._began = time.time()
        super().__init__(num_envs, _as_floats(self.envs.single_observation_space), envs.single_action_space)

    def reset(self) -> VecEnvObs:
        names = self._options[0].keys()
        if any(options.keys() != names for options in self._options):
            raise ValueError("set_options must give every env the same option names")
        options = {name: [each[name] for each in self._options] for name in names}
        observations, self._info = self.envs.reset(seed=self._seeds, options=options)  # type: ignore[arg-type]
        self.reset_infos = _by_env(self._info)
        self._masks = list(self._info["action_mask"])
        self._returns[:] = self._lengths[:] = 0
        self._reset_seeds()
        self._reset_options()
        return map_arrays(_float32, observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, self._info = self.envs.step(self._actions)
        infos = _by_env(self._info | {"TimeLimit.truncated": truncated & ~terminated})
        self._masks = [info["action_mask"] for info in infos]
        self._returns += rewards
        self._lengths += 1
        ended = terminated | truncated
        if len(envs := ended.nonzero()[0]):
            self._report_ends(envs, observations, infos)
            observations, self._info = self.envs.reset(options={"reset_mask": ended})
            for env, info in zip(envs.tolist(), _by_env(self._info, envs), strict=True):
                self.reset_infos[env], self._masks[env] = info, info["action_mask"]
        return map_arrays(_float32, observations), rewards.astype(np.float32), ended, infos

    def _report_ends(self, envs: NDArray[np.intp], observations: Any, infos: list[dict[str, Any]]) -> None:
        seconds = round(time.time() - self._began, 6)
        for env in envs.tolist():
            last = map_arrays(lambda array, env=env: _float32(array[env]), observations)
            episode = {"r": self._returns.item(env), "l": self._lengths.item(env), "t": seconds}
            infos[env].update(terminal_observation=last, episode=episode)
        self._returns[envs] = self._lengths[envs] = 0

    def action_masks(self) -> NDArray[np.int8]:
        """[num_envs, actions]"""
        return self._info["action_mask"]

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "set_wrapper_attr":
            self.set_attr(*args, indices=indices, **kwargs)  # type: ignore[misc]
            return [True] * self.num_envs
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the envs are one object, with no {method_name} for each: use .envs")
        results: Any = self._masks if method_name == "action_masks" else self.envs.render()
        return list(results) if indices is None else [results[env] for env in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        values = self._shell.get_attr(attr_name)
        return [values[env] for env in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Swap the "generator" or the "reward"."""
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError("the envs share their attributes: set one for all of them")
        self._shell.set_attr(attr_name, value)

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        return self.env_method("render")

    def close(self) -> None:
        self.envs.close()


def _float32(array: NDArray[Any]) -> NDArray[np.float32]:
    return array.astype(np.float32)


def _as_floats(space: gym.Space[Any]) -> gym.Space[Any]:
    if isinstance(space, Dict):
        return Dict({name: _as_floats(part) for name, part in space.items()})
    if not isinstance(space, Box):
        raise ValueError(f"the wrappers must leave a Box or a Dict of them, not {space}")
    return Box(_float32(space.low), _float32(space.high))


def _by_env(info: dict[str, Any], envs: NDArray[np.intp] | slice = slice(None)) -> list[dict[str, Any]]:
    """A vector env's info, as a dict for each env."""
    columns = {
        key: list(values[envs]) if values.ndim > 1 else values[envs].tolist()
        for key, values in info.items()
        if key[0] != "_" and isinstance(values, np.ndarray)
    }
    # Most entries are the same in every env, and a dict is quicker to copy than to fill.
    first = {key: column[0] for key, column in columns.items()}
    infos = [first.copy() for _ in columns["action_mask"]]
    for key, column in columns.items():
        if not np.isscalar(column[0]) or column.count(column[0]) < len(column):
            for each, value in zip(infos, column, strict=True):
                each[key] = value
    return infos
