"""Wander by free moves, past many surgeries, and stop at one that is good enough. It needs no torch."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agents.interface import Actions, Masks, best_of_each, whole_numbers
from agents.surgeon.features import Surgeries, describe_surgeries
from knotgym.checks import check_integer
from knotgym.compiled.jit import jit
from knotgym.grid.actions import apply_action, is_legal
from knotgym.grid.keys import translation_keys
from knotgym.grid.kinds import DEATH, KINDS, KINDS_PER_LINE, SURGERIES, TRANSLATIONS, kind_and_line
from knotgym.grid.move_sets import SLICING
from knotgym.grid.moves import load
from knotgym.grid.validity import checked_sizes

Scores = NDArray[np.floating[Any]]

# How often each legal move is drawn. With these a diagram stays a line or two above its least size.
_FAMILY_WEIGHTS = {"exchange": 1, "destabilise": 3, "stabilise": 0.005, "translate": 1e-6, "death": 1e4}
WEIGHTS = np.array([_FAMILY_WEIGHTS.get(kind.family, 0.0) for kind in KINDS])
_FAMILIES, _ALL_MOVES = np.array([kind.family for kind in KINDS]), SLICING.bits
# The rule's prices, in units of cost, chosen on training knots.
_PER_DEGREE, _PER_DOUBLING, _PER_OBSTRUCTION, _PER_DOUBT = 0.15, 0.002, 0.5, 0.1
_MOST_REMEMBERED = 2**16  # episodes, beside those of the last batch


class Batch(NamedTuple):
    """Checked observations."""

    diagrams: NDArray[np.int32]  # [count, 2, max_size]
    sizes: NDArray[np.int32]
    costs: NDArray[np.int64]


def read_observations(observations: NDArray[Any], action_count: int) -> Batch:
    """A ValueError unless `observations` [count, width] are a surgery env's, with or without invariants."""
    max_size, spare = divmod(action_count - TRANSLATIONS, KINDS_PER_LINE + SURGERIES)
    if spare or observations.shape[1] - 2 * max_size not in (1, 4):
        raise ValueError(
            "this agent plays Unknotting-v0 or SliceGenus-v0, unwrapped: neither has observations of "
            f"{observations.shape[1]} numbers with {action_count} actions"
        )
    numbers = whole_numbers(observations[:, : 2 * max_size + 1])
    diagrams = np.ascontiguousarray(numbers[:, :-1], np.int32).reshape(-1, 2, max_size)
    return Batch(diagrams, checked_sizes(diagrams, links=True), numbers[:, -1].astype(np.int64))


@jit
def kinds_of_actions(action_count: int) -> NDArray[np.int64]:
    surgeries = SURGERIES * ((action_count - TRANSLATIONS) // (KINDS_PER_LINE + SURGERIES))
    kinds = np.empty(action_count, np.int64)
    for move in range(-surgeries, action_count - surgeries):
        kinds[move] = kind_and_line(move)[0]
    return kinds


@jit
def draw_moves(masks: Masks, weights: NDArray[np.float64], uniform: NDArray[np.float64]) -> Actions:
    """One legal action for each mask, by the actions' `weights`; 0 where all of those are 0."""
    actions = np.zeros(len(masks), np.int64)
    for index, mask in enumerate(masks):
        total = 0.0
        for action in range(len(mask)):
            if mask[action]:
                total += weights[action]
        left = total * uniform[index]
        for action in range(len(mask)):
            if mask[action] and weights[action]:
                actions[index], left = action, left - weights[action]
                if left < 0:
                    break
    return actions


@jit
def _keys_before_and_after(
    diagrams: NDArray[np.int32], sizes: NDArray[np.int32], actions: Actions
) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    grids, new_sizes = np.zeros((len(sizes), 2, 2, diagrams.shape[2]), np.int32), sizes.copy()
    for index, size in enumerate(sizes):
        load(grids[index], diagrams[index], size)
    before = translation_keys(grids, sizes)
    for index, size in enumerate(sizes):
        if is_legal(grids[index], size, actions[index], _ALL_MOVES):
            new_sizes[index] = apply_action(grids[index], size, actions[index])
    return before, translation_keys(grids, new_sizes)


def offers(masks: Masks, kinds: NDArray[np.int64], family: str) -> bool:
    """Whether a move of a family is legal anywhere in the batch."""
    return bool((masks.any(axis=0) & (_FAMILIES[kinds] == family)).any())


def is_obstructed(rows: NDArray[np.record]) -> Masks:
    """Whether the linking form denies a result the one further surgery that its bound allows it."""
    is_crossing, is_split = rows["handedness"] != 0, (rows["components"] == 2) & (rows["determinant"] > 0)
    unties = (rows["reaches_one"] > 0) | ((rows["reaches_minus_one"] > 0) & (rows["signature"] == 0))
    is_denied = (is_crossing & ~unties) | (is_split & (rows["reaches_square"] == 0))
    return is_denied & (rows["least_cost"] == rows["cost"] + 1) & (rows["is_surgery"] > 0)


def best_rows(surgeries: Surgeries, scores: Scores) -> NDArray[np.int64]:
    """The row of each diagram's highest score, or the first of them."""
    return best_of_each(scores, surgeries.owners, surgeries.firsts)


class WanderAgent:
    """Walks at random, and makes a surgery that nearly matches the best that it has passed since the last.

    The longer it has walked, the less it asks. It follows each episode by the diagram that it expects next,
    and plans for episodes of `steps`. This class scores a surgery by a rule, and subclasses replace `score`.
    """

    look_share = 0.3  # of the steps for one surgery, after which the best so far is good enough
    fussiness = 0.05  # by how much more or less it asks, long before and long after
    certainty = 0.02  # a surgery that scores within this of the bound is made at once
    weights = WEIGHTS

    def __init__(self, seed: int | None = None, steps: int = 1000) -> None:
        self.rng, self.steps = np.random.default_rng(seed), check_integer("steps", steps, 1, 2**62)
        self._walks: dict[int, tuple[int, float]] = {}  # by the key expected next: steps, and the best score

    def score(self, surgeries: Surgeries) -> Scores:
        """For each row, minus the cost to be expected from there, counting its own."""
        rows = surgeries.rows
        complexity = _PER_DOUBLING * np.log2(np.maximum(rows["norm"], 1)) + _PER_DEGREE * rows["degree"]
        doubt = rows["is_zero"] * (rows["cost"] + 1 / (1 + rows["tangle"]))  # whether it does any good
        return -rows["least_cost"] - _PER_OBSTRUCTION * is_obstructed(rows) - complexity - _PER_DOUBT * doubt

    def is_slicing(self, masks: Masks, kinds: NDArray[np.int64]) -> bool:
        return offers(masks, kinds, "saddle")

    def predict(
        self,
        observation: ArrayLike,
        state: object = None,
        episode_start: object = None,
        deterministic: bool = False,
        action_masks: ArrayLike | None = None,
    ) -> tuple[Any, None]:
        """The action for one observation, or the actions for a batch. The walk is random in any case."""
        if action_masks is None:
            raise ValueError('predict needs the legal moves: pass action_masks=info["action_mask"]')
        observations, masks = np.asarray(observation), np.ascontiguousarray(action_masks, np.bool_)
        if observations.ndim not in (1, 2) or observations.shape[:-1] != masks.shape[:-1] or not masks.size:
            raise ValueError(
                "expected one observation and its mask, or a batch of each, not the shapes "
                f"{list(observations.shape)} and {list(masks.shape)}"
            )
        actions = self._act(np.atleast_2d(observations), np.atleast_2d(masks))
        return actions if observations.ndim == 2 else actions[0], None

    def _act(self, observations: NDArray[Any], masks: Masks) -> Actions:
        batch, kinds = read_observations(observations, masks.shape[1]), kinds_of_actions(masks.shape[1])
        is_slicing = self.is_slicing(masks, kinds)
        surgeries = describe_surgeries(batch.diagrams, batch.sizes, is_slicing)
        scores = self.score(surgeries)
        offered = np.where(
            masks[surgeries.owners, surgeries.actions] & (surgeries.actions < 0), scores, -np.inf
        )
        chosen = best_rows(surgeries, offered)
        moves = draw_moves(masks, self.weights[kinds], self.rng.random(len(masks)))
        keys, next_keys = (
            each + batch.costs.astype(np.uint64)
            for each in _keys_before_and_after(batch.diagrams, batch.sizes, moves)
        )
        steps, best = self._recall(keys)
        surgeries_in_all = (1 + is_slicing) * np.maximum(batch.costs - scores[surgeries.firsts], 1)
        enough = self._good_enough(
            steps, best, surgeries_in_all, surgeries.rows["least_cost"][surgeries.firsts]
        )
        stops = (offered[chosen] >= enough) & (offered[chosen] > -np.inf) & (kinds[moves] != DEATH)
        self._remember(next_keys[~stops], steps[~stops] + 1, np.maximum(best, offered[chosen])[~stops])
        return np.where(stops, surgeries.actions[chosen] % masks.shape[1], moves)

    def _good_enough(self, steps: Scores, best: Scores, surgeries_in_all: Scores, bounds: Scores) -> Scores:
        """The score at which each walk stops. An episode's steps are shared among its expected surgeries."""
        progress = steps * surgeries_in_all / (self.look_share * self.steps)
        by_comparison = np.where(steps > 1, best, np.inf) + self.fussiness * (1 / progress - progress)
        return np.minimum(by_comparison, -bounds - self.certainty)

    def _recall(self, keys: NDArray[np.uint64]) -> NDArray[np.float64]:
        """Episodes that meet share one memory."""
        found = {key: self._walks.pop(key, (1, -np.inf)) for key in set(keys.tolist())}
        return np.array([found[key] for key in keys.tolist()], np.float64).T

    def _remember(self, keys: NDArray[np.uint64], steps: NDArray[Any], best: NDArray[Any]) -> None:
        for key in list(itertools.islice(self._walks, max(0, len(self._walks) - _MOST_REMEMBERED))):
            del self._walks[key]  # the oldest, of episodes that were cut short
        self._walks.update(zip(keys.tolist(), zip(steps.tolist(), best.tolist(), strict=True), strict=True))
