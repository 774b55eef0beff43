"""Stateless games. The Gymnasium shells in `single` and `vector` hold a state, and step it with a game."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np
from gymnasium.spaces import Discrete
from numpy import empty
from numpy.typing import ArrayLike

from knotgym.checks import check_integer
from knotgym.compiled.rng import draw_seeds
from knotgym.envs.arguments import checked_actions, checked_seeds
from knotgym.envs.rewards import REWARDS, Reward, Weights, score, weights_of
from knotgym.envs.rules import Actions, Flags, Frame, Rules, Seeds, Shortcut
from knotgym.envs.state import Outcome, State, checked_state, copied

# From a State to (terminated, is_success), or to one array where every end is a success.
Ending: TypeAlias = Callable[[Any], Any]

RENDER_MODES = ("ansi", "rgb_array")
_NO_LIMIT = 2**62


class Game(ABC):
    """Rules, a reward, a task and a generator of starts. It holds no state, so threads can share it.

    A new game gives its `Rules` and writes `_start`. A subclass's `init` and `step` hold in every shell.
    """

    option_names: ClassVar[tuple[str, ...]]  # what `init`, and `reset(options=...)`, take
    named_rewards: ClassVar[Mapping[str, Weights]] = REWARDS  # the first is the default
    state_type: ClassVar[type[State]] = State
    _is_plain: bool  # `step` is the rules and weights alone, with no user's function or subclass to obey

    def __init__(
        self,
        rules: Rules[Any],
        reward: Reward,
        task: Ending | None,
        generator: Any,
        shortcut: Shortcut | None = None,
    ) -> None:
        if task is not None and not callable(task):
            raise ValueError(f"task must be a function from states to (terminated, is_success), not {task!r}")
        self._rules, self._ending, self._shortcut = rules, task, shortcut
        self._action_count, self._number_of, self._step_limit = rules.action_count, rules.number_of, _NO_LIMIT
        self.observation_space, self.action_space = rules.observation_space(), Discrete(rules.action_count)
        self.reward, self.generator = reward, generator

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in ("reward", "step"):
            usual = getattr(self.step, "__func__", None) is Game.step
            self._is_plain = usual and self._ending is None and not callable(self._reward)

    @abstractmethod
    def _start(self, seeds: Seeds, options: Mapping[str, Any]) -> Any:
        """A new, checked position. Start i depends on seed i alone. An option is one value, or one each."""

    def _checked_generator(self, generator: Any) -> Any:
        if generator is not None and not callable(generator):
            raise ValueError(f"generator must be a function from seeds to starts, not {generator!r}")
        return generator

    @property
    def generator(self) -> Any:
        """Assign another, and the episodes that start afterwards come from it."""
        return self._generator

    @generator.setter
    def generator(self, generator: Any) -> None:
        self._generator = self._checked_generator(generator)

    @property
    def reward(self) -> Reward:
        """A name, weights, or `function(before, after)`, to which `after.reward` is the default reward."""
        return self._reward

    @reward.setter
    def reward(self, reward: Reward) -> None:
        weighted = next(iter(self.named_rewards)) if callable(reward) else reward
        self._weights = tuple(weights_of(weighted, self.named_rewards))
        self._reward = reward

    @property
    def max_episode_steps(self) -> int | None:
        """When `state.truncated` is set. A game plays on regardless."""
        return None if self._step_limit == _NO_LIMIT else self._step_limit

    @max_episode_steps.setter
    def max_episode_steps(self, steps: int | None) -> None:
        limit = _NO_LIMIT if steps is None or steps == -1 else steps
        self._step_limit = check_integer("max_episode_steps", limit, 1, _NO_LIMIT)

    def init(self, seeds: ArrayLike, **options: Any) -> State:
        """A state for each seed: the one that `env.reset(seed=seed, options=options)` starts from."""
        return self._begin(draw_seeds(checked_seeds(seeds)), options)

    def _begin(self, seeds: Seeds, options: Mapping[str, Any]) -> State:
        for name in options:
            if name not in self.option_names:
                raise ValueError(f"unknown option {name!r}; the options are {', '.join(self.option_names)}")
        position = self._start(seeds, options)
        outcome = Outcome.at_start(*self._rules.ending(position))
        if self._ending is not None:
            outcome = Outcome.at_start(*self._ask_task(self._ending, position, outcome))
        return self.state_type(self._rules, position, outcome)

    def step(self, state: State, actions: Any) -> State:
        """New states, after one action each. An illegal action, or any after the end, moves nothing."""
        after = self._step(checked_state(state, self._rules), actions)
        return self._rewarded(reward, state, after) if callable(reward := self._reward) else after

    def _step(self, state: State, actions: Any) -> State:
        before = state._outcome
        numbers = checked_actions(actions, len(before.steps), self._action_count, self._number_of)
        return self._advance(copied(state._position), before, numbers)

    def expand(self, state: State) -> tuple[State, Actions, Actions]:
        """Make every legal move of every state that has not terminated: (children, parents, actions)."""
        legal = self._rules.masks(checked_state(state, self._rules)._position).view(np.bool_)
        legal[state._outcome.terminated] = False
        parents, actions = np.divmod(np.flatnonzero(legal), self._action_count)
        copies = state[parents]
        if self._is_plain:  # nobody else sees the copies, so they can become the children
            return self._advance(copies._position, copies._outcome, actions), parents, actions
        return self.step(copies, actions.copy()), parents, actions

    def render(self, state: State, mode: str = "ansi") -> list[Frame]:
        """Each state as text, or with "rgb_array" as a picture."""
        if mode not in RENDER_MODES:
            raise ValueError(f"mode must be one of {', '.join(RENDER_MODES)}, not {mode!r}")
        position = checked_state(state, self._rules)._position
        return [self._rules.render(position, index, mode) for index in range(len(state))]

    def _advance(self, position: Any, before: Outcome, actions: Actions) -> State:
        """Play on `position` in place, and judge the result."""
        progress, illegal = self._rules.play(position, actions, before.terminated)
        terminated, success = self._rules.ending(position)
        if self._ending is not None:
            steps = before.steps + 1
            so_far = Outcome(
                np.zeros(len(steps)), terminated, steps >= self._step_limit, success, illegal, steps
            )
            terminated, success = self._ask_task(self._ending, position, so_far)
        rewards, steps, truncated = empty(len(actions)), before.steps.copy(), illegal.copy()
        score(
            self._weights, self._step_limit, before.terminated, before.is_success,
            progress, terminated, success, rewards, steps, truncated,
        )  # fmt: skip
        outcome = tuple.__new__(Outcome, (rewards, terminated, truncated, success, illegal, steps))
        return self.state_type(self._rules, position, outcome)

    def _ask_task(self, task: Ending, position: Any, outcome: Outcome) -> tuple[Flags, Flags]:
        state = self.state_type(self._rules, position, outcome)
        answer = task(state)
        ending = answer if isinstance(answer, tuple) else (answer, answer)
        if len(ending) != 2 or any(flags is None for flags in ending):
            raise ValueError(f"the task must return (terminated, is_success), not {answer!r:.60}")
        judged = state.replace(terminated=ending[0], is_success=ending[1])._outcome
        return judged.terminated, judged.terminated & judged.is_success

    def _rewarded(self, function: Callable[[Any, Any], ArrayLike], before: State, after: State) -> State:
        if (rewards := function(before, after)) is None:
            raise ValueError("the reward function returned None, not a number for each state")
        after = after.replace(reward=rewards)
        after._outcome.reward[before._outcome.terminated & (before._outcome.steps > 0)] = 0
        return after
