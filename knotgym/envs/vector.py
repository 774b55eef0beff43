"""A game as a Gymnasium vector env, with autoreset and the step limit."""

import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.compiled.rng import as_stream
from knotgym.envs.game import Game
from knotgym.envs.rules import Flags, Info, Masks, Seeds
from knotgym.envs.shell import RENDER_METADATA, Shell, Snapshot
from knotgym.envs.state import State, overwrite, taken

_DISABLED, _SAME_STEP = AutoresetMode.DISABLED, AutoresetMode.SAME_STEP
# The state, and where an end has been reported with no reset since. A NamedTuple is slower to make.
_Now = tuple[State, Flags]


def _with_presence(info: Info, present: Flags) -> Info:
    """Add "_key" for each key: Gymnasium's vector infos say there which envs have it."""
    for name in _presence_names(*info):
        info[name] = present.copy()
    return info


@functools.cache
def _presence_names(*keys: str) -> tuple[str, ...]:
    return tuple("_" + key for key in keys)


class GameVectorEnv(Shell, VectorEnv):
    """Env i plays the episodes of a single env seeded with `seed + i`. Threads that share it take turns."""

    metadata: dict[str, Any] = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        game_type: Callable[..., Game] | None = None,
        **settings: Any,
    ) -> None:
        """`settings` are the arguments of the game, and `game_type` is a class in place of the id's own."""
        self.num_envs = check_integer("num_envs", num_envs, 1, 2**24)
        super().__init__(self.num_envs, render_mode, game_type, settings)
        game = self._game
        game.max_episode_steps = max_episode_steps
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space, self.single_action_space = game.observation_space, game.action_space
        self.observation_space = batch_space(game.observation_space, self.num_envs)
        self.action_space = batch_space(game.action_space, self.num_envs)
        self._everywhere = np.ones(self.num_envs, np.bool_)
        self._turn = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        with self._turn:
            return {name: value for name, value in vars(self).items() if name != "_turn"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _turn=threading.RLock())

    def _state_of(self, now: _Now) -> State:
        return now[0]

    def _restarted(
        self, state: State, streams: Seeds, envs: NDArray[np.intp], options: Mapping[str, Any]
    ) -> tuple[State, Seeds]:
        """New episodes in `envs`, and the new streams. `state` is written to, so it must be unshared."""
        starts, advanced = self._starts(streams[envs], options)
        if len(envs) == len(streams):
            return starts, advanced
        streams = streams.copy()
        overwrite(
            (streams, *state._position, *state._outcome),
            envs,
            (advanced, *starts._position, *starts._outcome),
        )
        return state, streams

    def _seeded(self, seed: Any, envs: NDArray[np.intp]) -> Seeds:
        """The streams, with those of `envs` seeded where a seed is given."""
        if seed is None:
            return self._streams
        streams = self._streams.copy()
        if isinstance(seed, int | np.integer):
            as_stream(int(seed) + len(streams) - 1)  # the last seed must be valid too
            streams[envs] = as_stream(int(seed)) + envs.astype(np.uint64)
            return streams
        if np.shape(seed) != (self.num_envs,):
            raise ValueError(f"seed must be an integer or a list of {self.num_envs}, not {seed!r}")
        for env in envs.tolist():
            if seed[env] is not None:
                streams[env] = as_stream(seed[env])
        return streams

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], Info]:
        """`options["reset_mask"]` restarts some envs only; other options then describe just those."""
        options = dict(options or {})
        chosen = np.asarray(options.pop("reset_mask", self._everywhere))
        if chosen.shape != self._everywhere.shape or chosen.dtype != np.bool_:
            raise ValueError(
                f"reset_mask must be {self.num_envs} booleans, not {chosen.dtype} {chosen.shape}"
            )
        envs = chosen.nonzero()[0]
        with self._turn:
            streams = self._seeded(seed, envs)
            if len(envs) == len(chosen):
                (state, streams), ended = self._starts(streams, options), ~chosen
            else:
                state, ended = self.state, self._now[1] & ~chosen
                if len(envs):
                    state, streams = self._restarted(state._copy(), streams, envs, options)
            self._now, self._streams = (state, ended), streams
        first = seed if seed is None or isinstance(seed, int | np.integer) else seed[0]
        super().reset(seed=None if first is None else int(first))
        observations, info = state._rules.observe(state._position)
        return observations, _with_presence(info, self._everywhere)

    def step(self, actions: Any) -> tuple[NDArray[Any], NDArray[np.float64], Flags, Flags, Info]:
        with self._turn:
            state, ended = self._held()
            game, streams, waiting = self._game, self._streams, ended.nonzero()[0]
            if len(waiting) and self.autoreset_mode is _DISABLED:
                raise ValueError(f"env {waiting[0]} has ended, and autoreset is disabled: reset it first")
            if game._is_plain:
                state = game._step(state, actions)
            else:  # users' code has seen the new state, and restarts write to it
                state = self._checked(game.step(state, actions), len(state))._copy()
            if len(waiting):
                state, streams = self._restarted(state, streams, waiting, {})
            rewards, terminated, truncated, success, illegal, _ = state._outcome
            rewards, terminated, truncated = rewards.copy(), terminated.copy(), truncated.copy()
            success, illegal = success.copy(), illegal.copy()
            if len(waiting):  # a start at its goal ends at its first step, and not before
                terminated[waiting] = success[waiting] = False
            ended, outcome = terminated | truncated, {"is_success": success, "illegal_action": illegal}
            final: Info = {}
            if self.autoreset_mode is _SAME_STEP and len(envs := ended.nonzero()[0]):
                final = _final_info(state, ended, envs, outcome)
                state, streams = self._restarted(state, streams, envs, {})
                ended = ~self._everywhere
            self._now, self._streams = (state, ended), streams
        observations, info = state._rules.observe(state._position)
        info.update(outcome)
        _with_presence(info, self._everywhere).update(final)
        return observations, rewards, terminated, truncated, info

    def get_state(self) -> Snapshot:
        with self._turn:
            return super().get_state()

    def set_state(self, snapshot: Snapshot) -> None:
        with self._turn:
            super().set_state(snapshot)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """As in Gymnasium's vector envs: a value for each env."""
        return (getattr(self if hasattr(self, name) else self._game, name),) * self.num_envs

    def set_attr(self, name: str, value: Any) -> None:
        """Swap the "generator" or the "reward" of all the envs."""
        if name not in ("generator", "reward"):
            raise AttributeError(f"only generator and reward can be set on running envs, not {name!r}")
        setattr(self, name, value)

    def action_masks(self) -> Masks:
        """[num_envs, actions], as in `info["action_mask"]`."""
        return self._game._rules.masks(self.state._position)

    def render(self) -> Any:
        return self.render_mode and tuple(self._game.render(self.state, self.render_mode))


def _final_info(state: State, ended: Flags, envs: NDArray[np.intp], outcome: Info) -> Info:
    """The last observation and info of the ended envs, laid out as by Gymnasium's SyncVectorEnv."""
    observations, info = state._rules.observe(taken(state._position, envs))
    final_observations = np.empty(len(ended), object)
    final_observations[envs] = np.fromiter(observations, object, len(envs))
    final_info = {key: values & ended for key, values in outcome.items()}
    for key, values in info.items():
        final_info[key] = np.zeros((len(ended), *values.shape[1:]), values.dtype)
        final_info[key][envs] = values
    final = {"final_obs": final_observations, "final_info": _with_presence(final_info, ended)}
    return _with_presence(final, ended)
