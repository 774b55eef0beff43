"""A game that counts the states made for each start, and remembers the moves that led to each state."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotgym.envs.arguments import checked_actions
from knotgym.envs.game import Game
from knotgym.envs.rules import Actions, Flags
from knotgym.envs.state import State, checked_state


class _TracedOutcome(NamedTuple):
    """An `Outcome` with two more columns, which so follow a state through indexing and concatenation."""

    reward: NDArray[np.float64]
    terminated: Flags
    truncated: Flags
    is_success: Flags
    illegal_action: Flags
    steps: NDArray[np.int64]
    start: NDArray[np.intp]
    history: NDArray[np.object_]  # bytes: the actions, as int32


class MeteredGame:
    """Stands in for `game`, for one batch of starts. Each state that `step` or `expand` makes costs one.

    A state that is made after its start's budget is spent has terminated, with no success.
    """

    def __init__(self, game: Game, starts: State, budgets: ArrayLike = 2**62) -> None:
        self._game, self._budgets = game, np.broadcast_to(np.asarray(budgets, np.int64), len(starts))
        self._entries = np.array(
            [action.tobytes() for action in np.arange(game._action_count, dtype=np.int32)], object
        )
        self.spent = np.zeros(len(starts), np.int64)
        self.starts = _traced(starts, np.arange(len(starts)), np.full(len(starts), b"", object))

    def __getattr__(self, name: str) -> Any:
        if name == "init":
            raise ValueError("a metered game makes no new starts: go on from the states that were given")
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._game, name)

    def step(self, state: State, actions: Any) -> State:
        game = self._game
        numbers = checked_actions(actions, len(state), game._action_count, game._number_of)
        return self._charged(game.step(state, numbers), _trace(state), np.arange(len(state)), numbers)

    def expand(self, state: State) -> tuple[State, Actions, Actions]:
        children, parents, actions = self._game.expand(state)
        return self._charged(children, _trace(state), parents, actions), parents, actions

    def start_of(self, state: State) -> NDArray[np.intp]:
        """For each state, the index of the start that it comes from."""
        return _trace(state).start.copy()

    def states_left(self, state: State) -> NDArray[np.int64]:
        """For each state, what is left of its start's budget."""
        return (self._budgets - self.spent)[_trace(state).start]

    def actions_to(self, state: State) -> list[Actions]:
        """For each state, the actions from its start."""
        return [np.frombuffer(history, np.int32).astype(np.int64) for history in _trace(state).history]

    def _charged(self, after: State, before: _TracedOutcome, parents: Actions, actions: Actions) -> State:
        starts, histories = before.start[parents], before.history[parents]
        moved = ~before.terminated[parents]  # a step after the end makes nothing
        np.add(histories, self._entries[actions], out=histories, where=moved)
        left = self._budgets - self.spent
        wanted = np.bincount(starts[moved], minlength=len(left))
        self.spent += np.minimum(wanted, left)
        if (wanted > left).any():
            paid = np.ones(len(after), np.bool_)
            paid[moved] = ranks_within(starts[moved]) < left[starts[moved]]
            after = after.replace(terminated=after.terminated | ~paid, is_success=after.is_success & paid)
        return _traced(after, starts, histories)


def ranks_within(groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each entry, how many equal ones come before it."""
    order, ranks = np.argsort(groups, kind="stable"), np.empty(len(groups), np.intp)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _traced(state: State, starts: NDArray[np.intp], histories: NDArray[np.object_]) -> State:
    outcome: Any = _TracedOutcome(*state._outcome, starts, histories)
    return type(state)(state._rules, state._position, outcome)


def _trace(state: State) -> _TracedOutcome:
    outcome: object = checked_state(state)._outcome
    if not isinstance(outcome, _TracedOutcome):
        raise ValueError("this state was not made by the metered game, so its moves are unknown")
    return outcome
