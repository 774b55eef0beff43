"""Many games as one Gymnasium vector env, with autoreset and the step limit."""

import operator
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.envs.game import Info, States
from knotgym.envs.shell import RENDER_METADATA, Shell

Flags = NDArray[np.bool_]


def _with_presence(info: Info, present: Flags) -> Info:
    """Gymnasium's vector infos say under "_key" which envs have each key."""
    return info | {f"_{key}": present.copy() for key in info}


class GameVectorEnv(Shell, VectorEnv):
    """Env i plays the episodes of a single env seeded with `seed + i`."""

    metadata: dict[str, Any] = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        """`settings` are the arguments of the game."""
        self.num_envs = check_integer("num_envs", num_envs, 1, 2**24)
        super().__init__(self.num_envs, render_mode, settings)
        game = self.game
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space, self.single_action_space = game.observation_space, game.action_space
        self.observation_space = batch_space(game.observation_space, self.num_envs)
        self.action_space = batch_space(game.action_space, self.num_envs)
        limit = 2**62 if max_episode_steps is None or max_episode_steps == -1 else max_episode_steps
        self._step_limit = check_integer("max_episode_steps", limit, 1, 2**62)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._ended = np.zeros(self.num_envs, np.bool_)
        self._everywhere = np.ones(self.num_envs, np.bool_)

    def _counters(self) -> States:
        return *super()._counters(), self._steps, self._ended

    def _begin(self, envs: NDArray[np.intp], seeds: Sequence[int | None] = (), options: Any = None) -> None:
        if len(envs):
            self._restart(envs, seeds, options)
            self._steps[envs] = 0
            self._ended[envs] = False

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], Info]:
        """`options["reset_mask"]` restarts some envs only; other options then describe just those."""
        seeds: Any = seed
        if isinstance(seed, int | np.integer):
            seeds = range(int(seed), int(seed) + self.num_envs)
        elif seed is None:
            seeds = [None] * self.num_envs
        elif np.shape(seeds) != (self.num_envs,):
            raise ValueError(f"seed must be an integer or a list of {self.num_envs}, not {seed!r}")
        options = dict(options or {})
        chosen = np.asarray(options.pop("reset_mask", self._everywhere))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(
                f"reset_mask must be {self.num_envs} booleans, not {chosen.dtype} {chosen.shape}"
            )
        envs = np.flatnonzero(chosen)
        self._begin(envs, [seeds[env] for env in envs.tolist()], options)
        super().reset(seed=None if seeds[0] is None else int(seeds[0]))
        observations, info = self.game.observe(self.states)
        return observations, _with_presence(info, self._everywhere)

    def _checked(self, actions: Any) -> NDArray[np.int64]:
        numbers = np.asarray(actions)
        if numbers.dtype == object:  # such as Moves
            with suppress(TypeError):
                numbers = np.array(list(map(operator.index, actions)))
        if numbers.shape != (self.num_envs,) or numbers.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be integers of shape ({self.num_envs},), not {numbers.dtype} {numbers.shape}"
            )
        count = self.game.action_space.n
        if numbers.min() < 0 or numbers.max() >= count:
            env = np.flatnonzero((numbers < 0) | (numbers >= count))[0]
            raise ValueError(
                f"action {numbers[env]} of env {env} is out of range: actions run from 0 to {count - 1}"
            )
        return np.ascontiguousarray(numbers, np.int64)

    def step(self, actions: Any) -> tuple[NDArray[Any], NDArray[np.float64], Flags, Flags, Info]:
        actions = self._checked(actions)
        waiting = np.flatnonzero(self._ended)
        if len(waiting) and self.autoreset_mode is AutoresetMode.DISABLED:
            raise ValueError(f"env {waiting[0]} has ended, and autoreset is disabled: reset it first")
        rewards, terminated, illegal = self.game.step(self.states, actions)
        self._steps += 1
        truncated = self._steps >= self._step_limit
        if len(waiting):
            self._begin(waiting)
            rewards[waiting] = terminated[waiting] = truncated[waiting] = illegal[waiting] = 0
        np.logical_or(terminated, truncated, out=self._ended)
        outcome = {"is_success": terminated.copy(), "illegal_action": illegal}
        final: Info = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            final = self._final_info(outcome)
            self._begin(np.flatnonzero(self._ended))
        observations, info = self.game.observe(self._states)
        return (
            observations,
            rewards,
            terminated,
            truncated,
            _with_presence(info | outcome, self._everywhere) | final,
        )

    def _final_info(self, outcome: Info) -> Info:
        """The last observation and info of the ended envs, laid out as by Gymnasium's SyncVectorEnv."""
        ended = np.flatnonzero(self._ended)
        observations, info = self.game.observe(tuple(array[ended] for array in self._states))
        final_observations = np.full(self.num_envs, None, object)
        final_observations[ended] = np.fromiter(observations, object, len(ended))
        final_info = {key: values & self._ended for key, values in outcome.items()}
        for key, values in info.items():
            final_info[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            final_info[key][ended] = values
        final = {"final_obs": final_observations, "final_info": _with_presence(final_info, self._ended)}
        return _with_presence(final, self._ended)

    def action_masks(self) -> NDArray[np.int8]:
        """[num_envs, actions], as in `info["action_mask"]`."""
        return self.game.observe(self.states)[1]["action_mask"]

    def render(self) -> Any:
        return self.render_mode and tuple(map(self._render, range(self.num_envs)))
