"""Turn one diagram into another: `gym.make("KnotDiagram-v0", game_type=GoalGame, ...)`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from knotgym.envs.arguments import observations_in
from knotgym.envs.game import Game
from knotgym.envs.knot import KnotGame
from knotgym.envs.knot_kernels import Integers
from knotgym.envs.knot_rules import KnotRules
from knotgym.envs.knot_starts import Stack, generated_diagrams, given_diagrams
from knotgym.envs.rules import Actions, Flags, Info, Seeds
from knotgym.grid.keys import translation_keys
from knotgym.grid.moves import PADDING


class GoalPosition(NamedTuple):
    grids: NDArray[Any]
    sizes: Integers
    target_sizes: Integers
    goals: NDArray[np.int16]  # [count, 2 * max_size], padded
    goal_keys: NDArray[np.uint64]


@dataclass(frozen=True, repr=False)
class GoalRules(KnotRules):
    def observation_space(self) -> Box:
        return Box(PADDING, self.max_size - 1, (4 * self.max_size,), np.float32)

    def play(self, position: GoalPosition, actions: Actions, ended: Flags) -> tuple[Integers, Flags]:
        """Progress is towards the goal's size."""
        gaps = abs(position.sizes - position.target_sizes)
        _, illegal = super().play(position, actions, ended)
        return gaps - abs(position.sizes - position.target_sizes), illegal

    def ending(self, position: GoalPosition) -> tuple[Flags, Flags]:
        reached = (super().observations(position) == position.goals).all(axis=1)
        return reached, reached.copy()

    def observations(self, position: GoalPosition) -> NDArray[np.float32]:
        return np.concatenate([super().observations(position), position.goals], axis=1, dtype=np.float32)

    def describe(self, position: GoalPosition) -> Info:
        return super().describe(position) | {"goal_key": position.goal_keys.copy()}


class GoalGame(KnotGame):
    """Each start has a goal, which is a diagram and the second half of the observation.

    Starts come from the options `diagram` and `goal`, or from a generator that returns (diagrams, goals).
    """

    option_names = ("diagram", "goal")
    rules_type = GoalRules

    def _checked_generator(self, generator: Any) -> Any:
        return Game._checked_generator(self, generator)  # scrambled knots have no goals

    def _pairs(self, seeds: Seeds, options: Mapping[str, Any]) -> tuple[Stack, Stack]:
        count, max_size = len(seeds), self.max_size
        if not options and self.generator is not None:
            diagrams, goals = self._generate(seeds, "goals")
            return diagrams, generated_diagrams(goals, count)
        if options.keys() == {"diagram"}:
            observations = observations_in("diagram", options["diagram"], count, 4 * max_size)
            if observations is not None:
                options = dict(zip(self.option_names, np.hsplit(observations, 2), strict=True))
        if len(options) != len(self.option_names):
            raise ValueError("give both diagram and goal, or a generator that returns (diagrams, goals)")
        diagrams, goals = (given_diagrams(name, options[name], count, max_size) for name in self.option_names)
        return diagrams, goals

    def _start(self, seeds: Seeds, options: Mapping[str, Any]) -> GoalPosition:
        (rows, sizes), (goal_rows, goal_sizes) = self._pairs(seeds, options)
        rules = self._rules
        goals = rules.grids_of(goal_rows, goal_sizes)
        return GoalPosition(
            rules.grids_of(rows, sizes),
            sizes,
            goal_sizes,
            rules.rows_of(goals, goal_sizes),
            translation_keys(goals, goal_sizes),
        )
