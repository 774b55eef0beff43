"""What an environment's rules must provide. The shells in `single` and `vector` do the rest."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

# Arrays with one entry for each env along their first axis.
States = tuple[NDArray[Any], ...]
Info = dict[str, Any]

# What a step earns: for being made, for each unit of progress (negative if it regresses), and for success.
REWARDS = {"shaped": (-0.1, 1.0, 0.0), "step": (-1.0, 0.0, 0.0), "sparse": (0.0, 0.0, 1.0)}


class Game(ABC):
    """Rules for a batch of envs. A game holds settings only; the states belong to the shell."""

    observation_space: Box
    action_space: Discrete
    option_names: ClassVar[tuple[str, ...]]  # what `reset(options=...)` may hold

    @abstractmethod
    def start(self, seeds: NDArray[np.uint64], options: Mapping[str, Any]) -> States:
        """New states, each depending on its own seed alone. An option is one value, or one for each seed."""

    @abstractmethod
    def step(
        self, states: States, actions: NDArray[np.int64]
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
        """Play in-range actions in place. Return rewards, and flags for solved and for illegal."""

    @abstractmethod
    def observe(self, states: States) -> tuple[NDArray[Any], Info]:
        """New arrays: the observations, and the info, which holds an int8 "action_mask"."""

    @abstractmethod
    def render(self, states: States, index: int, mode: str) -> str | NDArray[np.uint8]:
        """One env as text ("ansi") or as a picture ("rgb_array")."""

    def observe_one(self, states: States) -> tuple[NDArray[Any], Info]:
        """`observe` for a batch of one, without the batch axis."""
        observations, info = self.observe(states)
        return observations[0], {key: row[0] if row.ndim > 1 else row.item() for key, row in info.items()}

    def step_one(self, states: States, action: int) -> tuple[NDArray[Any], float, bool, bool, Info]:
        """Gymnasium's step for a batch of one. A game may fuse this into one call."""
        rewards, solved, illegal = self.step(states, np.array([action], np.int64))
        observation, info = self.observe_one(states)
        info["is_success"], info["illegal_action"] = solved.item(), illegal.item()
        return observation, rewards.item(), info["is_success"], False, info

    def checked_options(self, options: Mapping[str, Any] | None) -> Mapping[str, Any]:
        for name in options or ():
            if name not in self.option_names:
                raise ValueError(f"unknown option {name!r}; reset takes {', '.join(self.option_names)}")
        return options or {}


def reward_weights(reward: str) -> tuple[float, float, float]:
    if reward not in REWARDS:
        raise ValueError(f"reward must be one of {', '.join(REWARDS)}, not {reward!r}")
    return REWARDS[reward]


def one_for_each(name: str, value: Any, count: int) -> list[Any]:
    """An option as a list with an entry for each env. What is not a list, tuple or array is shared."""
    if not isinstance(value, list | tuple | np.ndarray):
        return [value] * count
    if len(value) != count:
        raise ValueError(f"option {name!r} has {len(value)} entries, for {count} env{'s' * (count != 1)}")
    return list(value)
