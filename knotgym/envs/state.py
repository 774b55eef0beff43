"""A batch of a game's states, which nothing can change."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotgym.envs.rules import Flags, Masks, Rules


class Outcome(NamedTuple):
    """What the step that led to each state did."""

    reward: NDArray[np.float64]
    terminated: Flags
    truncated: Flags
    is_success: Flags
    illegal_action: Flags
    steps: NDArray[np.int64]

    @classmethod
    def at_start(cls, terminated: Flags, is_success: Flags) -> "Outcome":
        rewards, never, steps = _nothing_yet(len(terminated))
        return tuple.__new__(cls, (rewards, terminated, never, is_success, never, steps))


@functools.lru_cache(maxsize=16)
def _nothing_yet(count: int) -> tuple[NDArray[Any], ...]:
    """Starts share these, so a start is copied before any row of it is overwritten."""
    return np.zeros(count), np.zeros(count, np.bool_), np.zeros(count, np.int64)


class State:
    """Made by a game's `init`, `step` and `expand`. Every attribute is an array with the batch first.

    The keys of the environment's `info`, such as `size`, are attributes too. Attributes are read-only copies,
    made at their first use. The game never reads them, so even a write forced through torch misleads no move.
    """

    observation: NDArray[Any]
    action_mask: Masks
    key: NDArray[np.uint64]  # a hash of the position
    reward: NDArray[np.float64]
    terminated: Flags
    truncated: Flags  # `steps` has reached the game's `max_episode_steps`
    is_success: Flags
    illegal_action: Flags
    steps: NDArray[np.int64]

    _rules: Rules[Any]
    _position: Any
    _outcome: Outcome

    def __init__(self, rules: Rules[Any], position: Any, outcome: Outcome) -> None:
        own = self.__dict__
        own["_rules"], own["_position"], own["_outcome"] = rules, position, outcome

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        views = {"observation": self._rules.observations, "action_mask": self._rules.masks}
        if view := (views | {"key": self._rules.keys}).get(name):
            array = view(self._position)
        elif name in Outcome._fields:
            array = getattr(self._outcome, name).copy()
        elif name in (own := self._rules.describe(self._position)):
            array = own[name]
        else:
            raise AttributeError(
                f"a state has {', '.join([*views, 'key', *Outcome._fields, *own])}, not {name}"
            )
        array.flags.writeable = False
        self.__dict__[name] = array
        return array

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a state cannot be changed: `replace` makes one with another reward or ending")

    def __len__(self) -> int:
        return len(self._outcome.steps)

    def __getitem__(self, indices: Any) -> Self:
        """By a slice, integers or booleans. One integer gives a batch of one."""
        rows = self._rows(indices)
        return type(self)(self._rules, taken(self._position, rows), taken(self._outcome, rows))

    def _rows(self, indices: Any) -> NDArray[np.intp]:
        if isinstance(indices, slice):
            return np.arange(*indices.indices(len(self)))
        rows = np.asarray(indices)
        if rows.dtype == np.bool_ and rows.shape == (len(self),):
            return rows.nonzero()[0]
        if isinstance(indices, tuple) or rows.ndim > 1 or (rows.size and rows.dtype.kind not in "iu"):
            raise IndexError(
                f"index a state by a slice, integers or {len(self)} booleans, not {indices!r:.60}"
            )
        return rows.astype(np.intp, copy=False).reshape(-1)

    @staticmethod
    def concatenate(states: Iterable["State"]) -> "State":
        """One batch from several of the same game."""
        batches = list(states)
        if not batches:
            raise ValueError("there is no state to concatenate")
        first = checked_state(batches[0])
        parts = [(checked_state(each, first._rules)._position, each._outcome) for each in batches]
        position, outcome = (
            group[0]._make(map(np.concatenate, zip(*group, strict=True)))
            for group in zip(*parts, strict=True)
        )
        return type(first)(first._rules, position, outcome)

    def replace(
        self,
        *,
        reward: ArrayLike | None = None,
        terminated: ArrayLike | None = None,
        is_success: ArrayLike | None = None,
    ) -> Self:
        """The same positions with another reward or ending: one value for all, or one for each."""
        changes: dict[str, Any] = {
            name: _one_each(name, value, len(self), np.float64 if name == "reward" else np.bool_)
            for name, value in (("reward", reward), ("terminated", terminated), ("is_success", is_success))
            if value is not None
        }
        return type(self)(self._rules, self._position, self._outcome._replace(**changes))

    def _copy(self) -> Self:
        return type(self)(self._rules, copied(self._position), copied(self._outcome))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._rules, self._position, self._outcome)

    def __repr__(self) -> str:
        return f"<{len(self):,} state{'s' * (len(self) != 1)} under {self._rules}>"


def copied(arrays: Any) -> Any:
    """A NamedTuple of new arrays."""
    return tuple.__new__(type(arrays), [array.copy() for array in arrays])


def taken(arrays: Any, rows: NDArray[np.intp]) -> Any:
    """A NamedTuple of new arrays, with those rows."""
    return tuple.__new__(type(arrays), [array.take(rows, 0) for array in arrays])


def overwrite(arrays: Any, rows: NDArray[np.intp], replacements: Any) -> None:
    where = slice(row := rows.item(), row + 1) if len(rows) == 1 else rows  # which is twice as quick
    for array, replacement in zip(arrays, replacements, strict=True):
        array[where] = replacement


def checked_state(state: object, rules: Rules[Any] | None = None) -> State:
    """Kernels check no bounds, so they may see only states that were made under their own rules."""
    if not isinstance(state, State):
        raise TypeError(f"expected a State, from a game's init, step or expand, not {type(state).__name__}")
    if rules is not None and state._rules is not rules and state._rules != rules:
        raise ValueError(f"the state comes from another game: its rules are {state._rules}, not {rules}")
    return state


def _one_each(name: str, value: ArrayLike, count: int, dtype: type) -> NDArray[Any]:
    array = np.asarray(value)
    if array.shape not in ((), (count,)) or not np.can_cast(array.dtype, dtype, "same_kind"):
        kind = "boolean" if dtype is np.bool_ else "number"
        raise ValueError(
            f"{name} must be a {kind}, or one for each of {count} states, not {array.dtype} {array.shape}"
        )
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, not {array[~np.isfinite(array)][0]}")
    return np.full(count, array, dtype)
