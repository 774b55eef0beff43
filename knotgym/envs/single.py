"""One game as a Gymnasium env. `gym.make` adds the step limit."""

import inspect
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from knotgym.envs.arguments import checked_action, checked_seeds
from knotgym.envs.game import Game
from knotgym.envs.rewards import earned
from knotgym.envs.rules import Info, Masks, Shortcut
from knotgym.envs.shell import RENDER_METADATA, Shell
from knotgym.envs.state import Outcome, State

_earned = inspect.unwrap(earned)  # for one step, Python is quicker than a call to a kernel
Step = tuple[NDArray[Any], float, bool, bool, Info]


class GameEnv(Shell, gym.Env[NDArray[Any], Any]):
    """It holds a `State` or, after the game's shortcut, (point, steps, terminated, reward, illegal)."""

    metadata = RENDER_METADATA

    def __init__(
        self, render_mode: str | None = None, game_type: Callable[..., Game] | None = None, **settings: Any
    ) -> None:
        """`settings` are the arguments of the game, and `game_type` is a class in place of the id's own."""
        super().__init__(None, render_mode, game_type, settings)
        self.observation_space, self.action_space = self._game.observation_space, self._game.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], Info]:
        state, streams = self._starts(self._streams if seed is None else checked_seeds([seed]), options or {})
        self._now, self._streams = state, streams
        super().reset(seed=None if seed is None else int(seed))
        return _observe_one(state)

    def step(self, action: Any) -> Step:
        game, now = self._game, self._now
        number_of = game._number_of
        try:
            in_range = 0 <= (action := number_of(action)) < game._action_count
        except TypeError:
            in_range = False
        if not in_range:
            checked_action(action, game._action_count)  # which names the fault
        if (shortcut := game._shortcut) is None or not game._is_plain:
            return self._step_by_game(action)
        point, steps, ended, _, _ = now if type(now) is tuple else self._enter(shortcut)
        point, observation, progress, info = shortcut.step(point, action, ended)
        solved, weights = info["is_success"], game._weights
        # Most steps earn only these two terms, and a call would add a twentieth to them.
        reward = (
            _earned(weights, not ended, progress, solved) if solved else weights[0] + weights[1] * progress
        )
        self._now = point, steps + 1, solved, reward, info["illegal_action"]
        return observation, reward, solved, False, info

    def _step_by_game(self, action: int) -> Step:
        self._now = state = self._checked(self._game.step(self.state, np.array([action])), 1)
        (observation, info), outcome = _observe_one(state), state._outcome
        info["is_success"], info["illegal_action"] = outcome.is_success.item(), outcome.illegal_action.item()
        return observation, outcome.reward.item(), outcome.terminated.item(), False, info

    def _enter(self, shortcut: Shortcut) -> tuple[Any, int, bool, float, bool]:
        state = self.state
        outcome = state._outcome
        return shortcut.point_of(state._position), outcome.steps.item(), outcome.terminated.item(), 0.0, False

    def _state_of(self, now: Any) -> State:
        game = self._game
        if isinstance(now, State) or game._shortcut is None:
            return now
        point, steps, solved, reward, illegal = now
        terminated, truncated, illegal_action = np.array([[solved], [False], [illegal]])
        outcome = Outcome(
            np.array([reward]), terminated, truncated, terminated, illegal_action, np.array([steps])
        )
        return game.state_type(game._rules, game._shortcut.position_of(point), outcome)

    def _position(self) -> Any:
        """The state's position, without the cost of the rest of it."""
        now, shortcut = self._now, self._game._shortcut
        return shortcut.position_of(now[0]) if shortcut and type(now) is tuple else self.state._position

    def action_masks(self) -> Masks:
        """1 for each legal action, as in `info["action_mask"]`."""
        return self._game._rules.masks(self._position())[0]

    def render(self) -> Any:
        return self.render_mode and self._game.render(self.state, self.render_mode)[0]


def _observe_one(state: State) -> tuple[NDArray[Any], Info]:
    observations, info = state._rules.observe(state._position)
    return observations[0], {key: row[0] if row.ndim > 1 else row.item() for key, row in info.items()}
