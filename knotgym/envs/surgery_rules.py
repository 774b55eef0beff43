"""Dynnikov's moves and surgeries on a grid, until it is the unknot's."""

import operator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from knotgym.envs.knot_kernels import Integers
from knotgym.envs.knot_rules import KnotRules
from knotgym.envs.rules import Actions, Flags, Info, Masks, Seeds
from knotgym.envs.surgery_kernels import (
    COMPONENTS,
    COST,
    COUNT_FIELDS,
    MOST_COST_SHOWN,
    SIZE,
    Observations,
    add_invariants,
    mask_all,
    observe_all,
    play,
    play_all,
    play_and_observe,
)
from knotgym.grid.kinds import KIND_NAMES, SURGERIES, action_count
from knotgym.grid.move import Move
from knotgym.grid.moves import MIN_SIZE, PADDING, ROWS, Grid, Rows
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.claims import Bound
from knotgym.search.settle import trail_to_settle
from knotgym.search.slides import USED

_MOST_LOG_DETERMINANT = 64


class SurgeryPosition(NamedTuple):
    grids: Grid  # [count, 2, 2, max_size]
    counts: Integers  # [count, (SIZE, COMPONENTS, COST)]
    streams: Seeds  # for the simplification
    histories: NDArray[np.object_]  # bytes: the moves made, as int16. They can be of any length
    best_known: Integers
    starts: NDArray[np.int16]  # [count, 2 * max_size], padded
    first_streams: Seeds

    @property
    def sizes(self) -> Integers:
        return self.counts[:, SIZE].copy()


def prize(cost: Any) -> Any:
    """For reaching the unknot. It is all that is paid, and is never negative, so no loop or delay gains."""
    return 0.5**cost


@dataclass(frozen=True)
class SurgeryRules(KnotRules):
    claim: type[Bound]
    simplify: bool
    invariants: bool

    @cached_property
    def action_count(self) -> int:
        return action_count(self.max_size) + SURGERIES * self.max_size

    @cached_property
    def move_numbers(self) -> Actions:
        """Each action's `Move.action`."""
        return np.r_[: action_count(self.max_size), -SURGERIES * self.max_size : 0]

    @cached_property
    def kinds(self) -> NDArray[np.int64]:
        return np.array([KIND_NAMES.index(Move.from_action(move).kind) for move in self.move_numbers])

    @cached_property
    def history_entries(self) -> NDArray[np.object_]:
        return np.array([move.tobytes() for move in self.move_numbers.astype(np.int16)], object)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without those tables."""
        return type(self), (self.max_size, self.moves, self.claim, self.simplify, self.invariants)

    def number_of(self, action: Any) -> int:
        if not isinstance(action, Move):
            return operator.index(action)
        if (action.line or 0) >= self.max_size:
            raise ValueError(f"action {action} is out of range: lines run from 0 to {self.max_size - 1}")
        return action.action % self.action_count

    @property
    def observation_width(self) -> int:
        return 2 * self.max_size + 1 + 3 * self.invariants

    def observation_space(self) -> Box:
        side = self.max_size
        invariants = [(1, side), (-(side**2), side**2), (-1, _MOST_LOG_DETERMINANT)] * self.invariants
        ranges = np.array([(PADDING, side - 1)] * 2 * side + [(0, MOST_COST_SHOWN), *invariants], np.float32)
        return Box(*ranges.T)

    def position_of(self, rows: Rows, sizes: Integers, streams: Seeds, best: Integers) -> SurgeryPosition:
        """From valid padded rows of knots."""
        grids, counts = self.grids_of(rows, sizes), np.zeros((len(sizes), COUNT_FIELDS), np.int32)
        counts[:, SIZE], counts[:, COMPONENTS] = sizes, 1
        histories, starts = np.full(len(sizes), b"", object), self.rows_of(grids, sizes)
        # The searches' dtype, so that the kernels that they share are compiled once.
        return SurgeryPosition(
            grids.astype(np.int32), counts, streams, histories, best, starts, streams.copy()
        )

    def play(self, position: SurgeryPosition, actions: Actions, ended: Flags) -> tuple[NDArray[Any], Flags]:
        """Progress is the prize."""
        grids, counts, streams, histories = position[:4]
        moves, illegal = self.move_numbers[actions], np.empty(len(actions), np.bool_)
        play_all(grids, counts, streams, moves, ended, self.moves.bits, self.simplify, illegal)
        moved = ~(ended | illegal)
        np.add(histories, self.history_entries[actions], out=histories, where=moved)
        return prize(counts[:, COST]) * (moved & (counts[:, SIZE] == MIN_SIZE)), illegal

    def ending(self, position: SurgeryPosition) -> tuple[Flags, Flags]:
        untied = position.counts[:, SIZE] == MIN_SIZE
        return untied, untied.copy()

    def observations(self, position: SurgeryPosition) -> Observations:
        observations = np.empty((len(position.counts), self.observation_width), np.float32)
        observe_all(position.grids, position.counts, observations)
        if self.invariants:
            add_invariants(position.grids, position.counts, observations)
        return observations

    def masks(self, position: SurgeryPosition) -> Masks:
        masks = np.empty((len(position.counts), self.action_count), np.int8)
        mask_all(position.grids, position.counts, self.moves.bits, masks)
        return masks

    def describe(self, position: SurgeryPosition) -> Info:
        size, components, cost = map(np.ndarray.copy, position.counts.T)
        return {
            "size": size,
            "components": components,
            "cost": cost,
            "best_known": position.best_known.copy(),
        }

    def certificate(self, position: SurgeryPosition, index: int) -> Certificate | None:
        """Play an episode that reached the unknot again, and write down the simplifications' moves too."""
        if position.counts[index, SIZE] > MIN_SIZE:
            return None
        rows = position.starts[index].reshape(2, -1)
        start = np.ascontiguousarray(rows[:, rows[0] != PADDING], np.int32)
        size, stream = np.array([start.shape[1]], np.int32), position.first_streams[[index]]
        (grid,), (counts,), *_ = self.position_of(start[None], size, stream, position.best_known[[index]])
        labels, trail = np.empty(self.max_size, np.int32), trail_to_settle(self.max_size)
        runs = [trail.runs[:0]]
        for move in np.frombuffer(position.histories[index], np.int16).tolist():
            stream[0] = play(grid, counts, stream[0], move, self.simplify, labels, trail)
            runs.append(trail.runs[: trail.tally[USED]].copy())
        end = grid[ROWS, :, :MIN_SIZE].copy()
        return Certificate(None, start, np.vstack(runs), end, self.claim(int(counts[COST])))

    def __repr__(self) -> str:
        return (
            f"the {self.claim.invariant}'s, with max_size={self.max_size}, simplify={self.simplify}, "
            f"invariants={self.invariants} and {len(self.moves.kinds)} kinds of move"
        )


class SurgeryShortcut:
    """Its point is a position of one diagram. It observes no invariants."""

    def __init__(self, rules: SurgeryRules) -> None:
        self.width, self.allowed, self.simplify = rules.observation_width, rules.moves.bits, rules.simplify
        self.moves, self.entries = rules.move_numbers.tolist(), rules.history_entries.tolist()

    def point_of(self, position: SurgeryPosition) -> SurgeryPosition:
        return position

    position_of = point_of

    def step(
        self, point: SurgeryPosition, action: int, ended: bool
    ) -> tuple[SurgeryPosition, Observations, float, Info]:
        grids, counts = point.grids.copy(), point.counts.copy()
        streams, histories = point.streams.copy(), point.histories.copy()
        observation, mask = np.empty(self.width, np.float32), np.empty(len(self.moves), np.int8)
        illegal = play_and_observe(
            grids, counts, streams, self.moves[action], ended, self.allowed, self.simplify, observation, mask
        )
        [(size, components, cost)] = counts.tolist()
        if moved := not (ended or illegal):
            histories[0] += self.entries[action]
        info = {
            "action_mask": mask,
            "size": size,
            "components": components,
            "cost": cost,
            "best_known": point.best_known.item(),
            "is_success": size == MIN_SIZE,
            "illegal_action": illegal,
        }
        after = SurgeryPosition(grids, counts, streams, histories, *point[4:])
        return after, observation, prize(cost) if moved and size == MIN_SIZE else 0.0, info
