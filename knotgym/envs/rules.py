"""What a game's author writes: rules over batches of arrays, which users never hold.

`Game` checks every argument and makes every copy, so rules may hand what they get to unchecked kernels.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Actions = NDArray[np.int64]
Seeds = NDArray[np.uint64]
Masks = NDArray[np.int8]
Info = dict[str, Any]
Frame = str | NDArray[np.uint8]

# A NamedTuple of arrays with the batch first. It holds all that a move depends on, random streams included.
Position = TypeVar("Position", bound=tuple[NDArray[Any], ...])


class Rules(ABC, Generic[Position]):
    """Make each subclass a frozen dataclass: games take each other's states just when their rules are equal.

    Every array that a method returns is new.
    """

    # From what users give as an action, such as a `Move`, to an integer. A TypeError says that it is none.
    number_of: Callable[..., int] = staticmethod(operator.index)

    @property
    @abstractmethod
    def action_count(self) -> int: ...

    @abstractmethod
    def observation_space(self) -> Box:
        """Give a new game float32: SB3 stores normalised observations in this dtype."""

    @abstractmethod
    def play(self, position: Position, actions: Actions, ended: Flags) -> tuple[NDArray[Any], Flags]:
        """Play in-range actions in place, except where `ended`. Return the progress, and illegality."""

    @abstractmethod
    def ending(self, position: Position) -> tuple[Flags, Flags]:
        """The game's own task: which episodes are over, and which in success."""

    @abstractmethod
    def observations(self, position: Position) -> NDArray[Any]: ...

    @abstractmethod
    def masks(self, position: Position) -> Masks: ...

    @abstractmethod
    def describe(self, position: Position) -> Info:
        """The game's own entries of `info`, which are a state's attributes too."""

    @abstractmethod
    def keys(self, position: Position) -> NDArray[np.uint64]: ...

    @abstractmethod
    def render(self, position: Position, index: int, mode: str) -> Frame:
        """One state as text ("ansi") or as a picture ("rgb_array")."""

    def observe(self, position: Position) -> tuple[NDArray[Any], Info]:
        """Gymnasium's observations and info."""
        return self.observations(position), {"action_mask": self.masks(position), **self.describe(position)}


class Shortcut(Protocol):
    """The same rules for a single env, where a dozen arrays of one entry would cost several times the move.

    A game needs none. A `point` is one state in the form that is quickest to step, and is never written to.
    """

    def point_of(self, position: Any) -> Any: ...

    def position_of(self, point: Any) -> Any: ...

    def step(self, point: Any, action: int, ended: bool) -> tuple[Any, NDArray[Any], float, Info]:
        """The next point, its observation, the progress, and the whole `info`. Every end is a success."""
