"""One game as a Gymnasium env. `gym.make` adds the step limit."""

import operator
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from knotgym.envs.game import Info
from knotgym.envs.shell import RENDER_METADATA, Shell

_THE_ENV = np.zeros(1, np.intp)


class GameEnv(Shell, gym.Env[NDArray[Any], Any]):
    metadata = RENDER_METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        """`settings` are the arguments of the game."""
        super().__init__(1, render_mode, settings)
        game = self.game
        self.observation_space, self.action_space = game.observation_space, game.action_space
        self._action_count = int(game.action_space.n)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], Info]:
        self._restart(_THE_ENV, [seed], options)
        super().reset(seed=None if seed is None else int(seed))
        return self.game.observe_one(self._states)

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, Info]:
        try:
            number = operator.index(action)
        except TypeError:
            raise ValueError(f"an action is a single integer, not {action!r}") from None
        if not 0 <= number < self._action_count:
            raise ValueError(
                f"action {number} is out of range: actions run from 0 to {self._action_count - 1}"
            )
        return self.game.step_one(self._states or self.states, number)

    def action_masks(self) -> NDArray[np.int8]:
        """1 for each legal action, as in `info["action_mask"]`."""
        return self.game.observe_one(self.states)[1]["action_mask"]

    def render(self) -> Any:
        return self._render(0)
