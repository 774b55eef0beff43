"""The one interface of agents: SB3's `predict`, so that any SB3 model is an agent too."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agents.swaps import EpisodeMemories, charges
from knotgym.grid.features import BY_BLOCKERS, Features, describe_moves
from knotgym.grid.kinds import action_count
from knotgym.grid.move import Move
from knotgym.grid.validity import checked_sizes

Actions = NDArray[np.int64]
Masks = NDArray[np.bool_]

TIE_BREAK = 0.05  # noise in the scores of an agent with memory, so that a second try is a new one


class Predictor(Protocol):
    def predict(self, observation: Any, *, action_masks: Any) -> tuple[Any, Any]: ...


class Moves(NamedTuple):
    """The legal exchanges and destabilisations of a batch of diagrams, in the order of the diagrams."""

    owners: NDArray[np.int64]  # [moves], the index of each one's diagram
    actions: Actions  # [moves]
    features: Features  # [moves, MOVE_FEATURES]
    diagram_features: Features  # [diagrams, DIAGRAM_FEATURES]
    diagrams: NDArray[np.int32]  # [diagrams, 2, max_size], padded
    sizes: NDArray[np.int32]

    @property
    def is_locked(self) -> Masks:
        """For each move, whether its diagram has no open goal."""
        return self.diagram_features[self.owners, BY_BLOCKERS] == 0

    def best(self, scores: NDArray[Any]) -> NDArray[np.intp]:
        """The index of each diagram's best move. Each must have one, as every unknot but the least has."""
        return best_of_each(scores, self.owners, np.searchsorted(self.owners, np.arange(len(self.sizes))))

    def split(self, count: int) -> Iterator["Moves"]:
        """In batches of `count` diagrams."""
        for first in range(0, len(self.sizes), count):
            whose, which = (
                slice(first, first + count),
                slice(*np.searchsorted(self.owners, [first, first + count])),
            )
            yield Moves(
                self.owners[which] - first,
                self.actions[which],
                self.features[which],
                self.diagram_features[whose],
                self.diagrams[whose],
                self.sizes[whose],
            )


def best_of_each(scores: NDArray[Any], owners: Actions, firsts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Where each owner's highest score first is. Its scores lie together, from its place in `firsts`."""
    tops = np.flatnonzero(scores == np.maximum.reduceat(scores, firsts)[owners])
    return tops[np.searchsorted(tops, firsts)]


def map_arrays(function: Callable[..., Any], observations: Any) -> Any:
    """Apply `function` to an array, or to each array in a dict of observations."""
    if isinstance(observations, dict):
        return {name: map_arrays(function, part) for name, part in observations.items()}
    return function(observations)


def whole_numbers(observations: ArrayLike) -> NDArray[Any]:
    """Observations as integers, also where they come as floats, as `NativeVecEnv`'s do."""
    if isinstance(observations, dict):
        raise ValueError("this agent reads a knot env's own observations, not a wrapper's dict")
    given = np.asarray(observations)
    if given.dtype.kind != "f":
        return given
    if (given != np.rint(given)).any():
        raise ValueError("this agent reads a knot env's own observations, but these are not whole numbers")
    return given.astype(np.int32)


def is_for_one_diagram(observations: Any, actions: Any) -> bool:
    """Whether the spaces have an entry for each row and column, and their moves with no surgery."""
    return bool(observations.shape) and getattr(actions, "n", 0) == action_count(observations.shape[0] // 2)


def moves_of(observations: NDArray[Any]) -> Moves:
    """Describe the moves of observations [count, 2 * max_size]; a ValueError unless each is a knot."""
    diagrams = np.ascontiguousarray(whole_numbers(observations), np.int32).reshape(len(observations), 2, -1)
    sizes = checked_sizes(diagrams)
    return Moves(*describe_moves(diagrams, sizes), diagrams, sizes)


class Agent(ABC):
    """Subclasses choose for a batch in `act`. `seed` fixes their random choices."""

    def __init__(self, seed: int | None = None) -> None:
        self.rng = np.random.default_rng(seed)

    @abstractmethod
    def act(self, observations: NDArray[Any], masks: Masks, deterministic: bool) -> Actions:
        """Given [count, 2 * max_size] and [count, actions], return one legal action for each."""

    def predict(
        self,
        observation: ArrayLike,
        state: object = None,
        episode_start: object = None,
        deterministic: bool = False,
        action_masks: ArrayLike | None = None,
    ) -> tuple[Any, None]:
        """The action for one observation, or the actions for a batch, of any `max_size`."""
        observations = whole_numbers(observation)
        if observations.ndim not in (1, 2) or observations.shape[-1] % 2 or not observations.size:
            raise ValueError(
                f"expected [2 * max_size] or [count, 2 * max_size], not {list(observations.shape)}"
            )
        if action_masks is None:
            raise ValueError('predict needs the legal moves: pass action_masks=info["action_mask"]')
        masks = np.asarray(action_masks, np.bool_)
        expected = (*observations.shape[:-1], action_count(observations.shape[-1] // 2))
        if masks.shape != expected:
            raise ValueError(f"action_masks must have shape {list(expected)}, not {list(masks.shape)}")
        actions = self.act(np.atleast_2d(observations), np.atleast_2d(masks), deterministic)
        return actions if observations.ndim == 2 else actions[0], None

    def choose_any(self, masks: Masks) -> Actions:
        """Uniformly, one true column of each row; 0 where there is none."""
        counts = np.count_nonzero(masks, axis=1)
        columns = np.append(np.flatnonzero(masks) % masks.shape[1], 0)
        picks = np.cumsum(counts) - counts + self.rng.integers(np.maximum(counts, 1))
        return columns[picks] * (counts > 0)


class ScoringAgent(Agent):
    """Makes an exchange or a destabilisation, and any move if there is neither.

    It samples by the softmax of its scores. With `memory` it takes the best, after a charge for repeats.
    """

    def __init__(self, seed: int | None = None, memory: bool = False) -> None:
        super().__init__(seed)
        self.memory, self._episodes = memory, EpisodeMemories()

    @abstractmethod
    def score(self, moves: Moves) -> NDArray[np.float32]:
        """One number for each move."""

    def act(self, observations: NDArray[Any], masks: Masks, deterministic: bool) -> Actions:
        moves = moves_of(observations)
        scores = self.score(moves)
        noise = 0 if deterministic else self.rng.gumbel(size=len(scores))
        if not self.memory:
            return self._best_legal(moves, scores + noise, masks)
        memories = self._episodes.take(moves.diagrams)
        scores = scores - charges(memories, moves.sizes, moves.owners, moves.actions)
        actions = self._best_legal(moves, scores + TIE_BREAK * noise, masks)
        self._episodes.put(moves.diagrams, moves.sizes, memories, actions)
        return actions

    def _best_legal(self, moves: Moves, scores: NDArray[Any], masks: Masks) -> Actions:
        table = np.full(masks.shape, -np.inf, np.float32)
        table[moves.owners, moves.actions] = np.where(masks[moves.owners, moves.actions], scores, -np.inf)
        actions = table.argmax(axis=1)
        if (stuck := np.isneginf(table[np.arange(len(actions)), actions])).any():
            actions[stuck] = self.choose_any(masks[stuck])
        return actions


class FunctionAgent:
    """Wraps a user's `function(observation, action_mask) -> action`, which sees one env at a time."""

    def __init__(self, function: Callable[[Any, NDArray[np.int8]], Any]) -> None:
        self.function = function
        self.env_settings = getattr(function, "env_settings", {})
        self.wrappers = getattr(function, "wrappers", ())

    def predict(
        self, observation: Any, *_: object, action_masks: ArrayLike, **__: object
    ) -> tuple[Any, None]:
        """For one observation or a batch, of any env or wrapper. The function may return a `Move`."""
        masks = np.asarray(action_masks, np.int8)
        if masks.ndim == 1:
            move = self.function(observation, masks)
            return move.action + len(masks) * (move.action < 0) if isinstance(move, Move) else move, None
        rows = ((map_arrays(itemgetter(row), observation), mask) for row, mask in enumerate(masks))
        return np.array([self.predict(each, action_masks=mask)[0] for each, mask in rows]), None
