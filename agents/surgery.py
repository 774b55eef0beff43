"""Scoring and baselines for Unknotting-v0 and SliceGenus-v0. None of it needs torch."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agents.interface import Actions, Masks, Predictor
from agents.scripted import RandomAgent
from knotgym.envs.state import State
from knotgym.envs.surgery import SurgeryGame
from knotgym.envs.surgery_pools import Knots
from knotgym.grid.moves import MIN_SIZE
from knotgym.knots.diagram import Diagram

# Takes states that have not ended one step on, or several.
Player: TypeAlias = Callable[[SurgeryGame, Any], Any]

_STATES_AT_ONCE = 4096
# The greedy player's constants, chosen on training knots of up to 12 crossings and on random larger knots.
_STABILISATIONS, _EXCHANGES = 4, 32
_LINES_PER_COST, _LINES_PER_DOUBLING = 4, 0.25  # of the determinant
_LINES_PER_BOUND, _NOISE = 60, 4  # chosen on the hard tiers' training knots


def one_try(player: Player, game: Any, knots: Knots, seed: int = 0) -> Any:
    """Play once from each knot, until the unknot or the step limit. Returns the last states, in order.

    The limit is checked between the player's turns.
    """
    starts, count = list(map(Diagram.from_array, knots.diagrams)), len(knots.diagrams)
    state = game.init(range(seed, seed + count), diagram=starts, best_known=knots.best_known)
    playing, finished, order = np.arange(count), [], []
    while True:
        over = state.terminated | state.truncated
        finished.append(state[over])
        order.append(playing[over])
        if over.all():
            return State.concatenate(finished)[np.argsort(np.concatenate(order))]
        state, playing = player(game, state[~over]), playing[~over]


def is_optimal(state: Any) -> Masks:
    """Which episodes reached the unknot at no more than the best known cost. A tier's score is the mean."""
    return state.is_success & (state.cost <= state.best_known)


def as_player(agent: Predictor) -> Player:
    """For anything with SB3's `predict`."""
    return lambda game, state: game.step(
        state, agent.predict(state.observation.copy(), action_masks=state.action_mask.astype(np.bool_))[0]
    )


class RandomPlayer:
    """Any legal move of some families, or of all where none of those is legal."""

    def __init__(self, *families: str, seed: int | None = None) -> None:
        self.families, self._choose = families, RandomAgent(seed).choose_any

    def __call__(self, game: SurgeryGame, state: Any) -> Any:
        legal = state.action_mask.view(np.bool_)
        wanted = legal & game.actions_of_family(*self.families)
        return game.step(state, self._choose(np.where(wanted.any(axis=1, keepdims=True), wanted, legal)))


def least_total(state: Any) -> NDArray[np.float64]:
    """The cost so far, and what the signature shows to be left. It needs `invariants=True`."""
    components, signature, log_determinant = state.observation[:, -3:].T
    # A link with a determinant bounds no disks, so its components must be joined.
    return state.cost + (abs(signature) + (components - 1) * (log_determinant > 0)) / 2


def by_invariants(state: Any) -> NDArray[np.float64]:
    """How bad a state looks, by its size, its determinant and its `least_total`."""
    lines = spare_lines(state) + _LINES_PER_DOUBLING * state.observation[:, -1]
    return lines + _LINES_PER_COST * (least_total(state) - 2 * state.is_success)


def by_bound(seed: int | None = None) -> Callable[[Any], NDArray[np.float64]]:
    """`least_total` comes first, and noise blurs the rest, since size misleads on the hard tiers."""
    rng = np.random.default_rng(seed)
    return lambda state: (
        by_invariants(state)
        + _LINES_PER_BOUND * (least_total(state) - 2 * state.is_success)
        + rng.gumbel(scale=_NOISE, size=len(state))
    )


def by_size(state: Any) -> NDArray[np.float64]:
    return spare_lines(state) + _LINES_PER_COST * (state.cost - 2 * state.is_success)


class GreedyPlayer:
    """Makes the surgery whose simplified result looks best, and never takes one back.

    It looks at every surgery of the present diagram, and of the ends of `walks` random walks from it. The
    game needs `invariants=True`.
    """

    env_settings: ClassVar = {"invariants": True}

    def __init__(
        self, walks: int = 16, seed: int | None = None, badness: Callable[[Any], Any] = by_invariants
    ) -> None:
        self.walks, self.badness, self._agent = walks, badness, RandomAgent(seed)

    def __call__(self, game: SurgeryGame, state: Any) -> Any:
        if state.observation.shape[1] == 2 * game.max_size + 1:
            raise ValueError("this player reads the signature: make the game with invariants=True")
        chunk = max(1, _STATES_AT_ONCE // (1 + self.walks))
        return State.concatenate(
            self._best(game, state[first : first + chunk]) for first in range(0, len(state), chunk)
        )

    def _walk(self, game: SurgeryGame, state: Any) -> Any:
        """Each walk makes its own number of stabilisations. An action that is not legal moves nothing."""
        growth = self._agent.rng.integers(_STABILISATIONS + 1, size=(len(state), 1))
        stabilisations, exchanges = (
            np.flatnonzero(game.actions_of_family(family)) for family in ("stabilise", "exchange")
        )
        for step in range(_STABILISATIONS + _EXCHANGES):
            actions = self._any(state, exchanges)
            if step < _STABILISATIONS:
                actions = np.where(step < growth[:, 0], self._any(state, stabilisations), actions)
            state = game.step(state, actions)
        return state

    def _any(self, state: Any, actions: Actions) -> Actions:
        return actions[self._agent.choose_any(state.action_mask[:, actions].view(np.bool_))]

    def _best(self, game: SurgeryGame, state: Any) -> Any:
        owners = np.tile(np.arange(len(state)), 1 + self.walks)
        ends: Any = State.concatenate([state, self._walk(game, state[owners[len(state) :]])])
        surgeries = game.actions_of_family("cross", "saddle", "death")
        parents, actions = np.nonzero(ends.action_mask & surgeries)
        # The ends themselves stand in where no surgery is legal.
        results: Any = State.concatenate([game.step(ends[parents], actions), ends[len(state) :]])
        owners = np.concatenate([owners[parents], owners[len(state) :]])
        order = np.lexsort((self.badness(results), _is_idle(state[owners], results), owners))
        return results[order[np.searchsorted(owners[order], np.arange(len(state)))]]


def _is_idle(before: Any, after: Any) -> Masks:
    """Whether a surgery only puts off the work: it seems to keep the knot, or splits a link to no gain."""
    old, new = before.observation[:, -3:], after.observation[:, -3:]
    is_no_smaller, is_same = spare_lines(after) >= spare_lines(before), (old[:, 1:] == new[:, 1:]).all(axis=1)
    splits_link = (before.components > 1) & (after.cost == before.cost)
    return (is_same & is_no_smaller & (before.components == 1)) | (
        splits_link & (is_no_smaller | (old[:, -1] > 0))
    )


def spare_lines(state: Any) -> NDArray[np.int32]:
    """Lines beyond an unlink's."""
    return state.size - MIN_SIZE * state.components
