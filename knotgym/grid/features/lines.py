"""A batch of diagrams as one graph, with a node for each row and column, for networks that pass messages.

A diagram's nodes are its rows, then its columns. Nothing depends on where the torus is cut.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.features import MOVE_FEATURES, Features
from knotgym.grid.features.chains import WINDOW, Bits, find_chains, has
from knotgym.grid.features.near_merges import (
    AXIS,
    BLOCKERS,
    COST,
    DIFFICULTY,
    SPAN,
    START,
    STEPS,
    Goals,
    list_goals,
)
from knotgym.grid.kinds import DESTABILISE, EXCHANGE, kind_and_line
from knotgym.grid.moves import Grid, O, Rows, X, ends, load, new_grid, wrap

Indices = NDArray[np.int64]

# A line's ports lead to the next line, the previous, the next but one and the previous but one, and then to
# the two lines that its edge joins, in the order of the easier way round.
PARALLEL_PORTS, PORTS = 4, 6
_VIEW = 4  # a line knows which of this many lines on each side it is linked to
_MARGIN = 8  # goals within this much of the easiest are wired to the exchanges that advance them
# A line's features: those of its exchange with the next line; its links; and its edge's easier goal.
CAN_EXCHANGE, _LINKS = MOVE_FEATURES, MOVE_FEATURES + 1
_GOAL = _LINKS + 2 * _VIEW
LINE_FEATURES = _GOAL + 14


class Lines(NamedTuple):
    owners: Indices  # [lines], the index of each one's diagram
    features: Features  # [lines, LINE_FEATURES]
    wires: Indices  # [lines * PORTS], the port at the other end of each port's wire
    advances: Indices  # [2, pairs]: a line whose edge is an easy goal, and one whose exchange advances it
    slots: Indices  # [moves], 2 * line for an exchange, and 1 more for a destabilisation


@jit_inline
def _describe_goal(goal: Goals, easiest: int, size: int, features: Features) -> None:
    blockers, cost, span, excess = goal[BLOCKERS], goal[COST], goal[SPAN], goal[DIFFICULTY] - easiest
    features[_GOAL + min(blockers, 3)] = 1
    features[_GOAL + 4], features[_GOAL + 5] = 2 / (1 + cost), np.log1p(np.float32(cost)) / 3
    features[_GOAL + 6], features[_GOAL + 7] = 2 / (1 + span), np.log(np.float32(span)) / 3
    features[_GOAL + 8], features[_GOAL + 9] = excess == 0, 3 / (3 + excess)
    features[_GOAL + 10], features[_GOAL + 11] = (blockers == 0) * 4 / (2 + cost), 4 / (4 + blockers)
    features[_GOAL + 12], features[_GOAL + 13] = (span - 1) / (1 + cost), span / size


@jit
def _easier_goals(grid: Grid, size: int, goals: Goals, easier: Indices) -> int:
    """Fill `easier` [2 * size] with the goal of each line's edge, or -1. Return the least difficulty."""
    easiest = WINDOW**2
    easier[: 2 * size] = -1
    for goal in range(len(goals)):
        axis, start = goals[goal, AXIS], goals[goal, START]
        end, (at_x, at_o) = wrap(start + goals[goal, SPAN], size), ends(grid, axis, start)
        edge = (1 - axis) * size + (at_x if grid[1 - axis, O, at_x] == end else at_o)
        if easier[edge] < 0 or goals[goal, DIFFICULTY] < goals[easier[edge], DIFFICULTY]:
            easier[edge] = goal
        easiest = min(easiest, goals[goal, DIFFICULTY])
    return easiest


@jit
def _wire(grid: Grid, size: int, starts_at_o: NDArray[np.bool_], first: int, wires: Indices) -> None:
    """`first` is the diagram's first node."""
    for axis in range(2):
        for line in range(size):
            node = axis * size + line
            ports = PORTS * (first + node)
            for port in range(PARALLEL_PORTS):
                other = wrap(line + (port // 2 + 1) * (1 - port % 2 * 2), size)
                wires[ports + port] = PORTS * (first + axis * size + other) + (port ^ 1)
            for marker in (X, O):
                met = (1 - axis) * size + grid[axis, marker, line]
                there = PORTS * (first + met) + PARALLEL_PORTS + (marker ^ starts_at_o[met])
                wires[ports + PARALLEL_PORTS + (marker ^ starts_at_o[node])] = there


@jit_inline
def _describe_links(links: Bits, size: int, line: int, features: Features) -> None:
    for gap in range(1, min(_VIEW + 1, size)):
        features[_LINKS + 2 * gap - 2] = has(links, line, gap)
        features[_LINKS + 2 * gap - 1] = has(links, wrap(line - gap, size), gap)


@jit
def _describe_lines(diagrams: Rows, sizes: NDArray[np.int32], features: Features, wires: Indices) -> Indices:
    """Fill in the wires, and the features of the lines' links and goals. Return the `advances`."""
    width = diagrams.shape[2]
    grid, goals = new_grid(width), np.empty((4 * width, DIFFICULTY + 1), np.int64)
    links, reach = np.empty((2, 2 * width), np.int64), np.empty((2, 2 * width), np.int64)
    easier, starts_at_o = np.empty(2 * width, np.int64), np.empty(2 * width, np.bool_)
    advances, first = [0][:0], 0
    for index, size in enumerate(sizes):
        load(grid, diagrams[index], size)
        for axis in range(2):
            find_chains(grid, size, axis, links[axis], reach[axis])
        easiest = _easier_goals(grid, size, goals[: list_goals(grid, size, reach, goals)], easier)
        for node in range(2 * size):
            axis, line = divmod(node, size)
            _describe_links(links[axis], size, line, features[first + node])
            starts_at_o[node] = False
            if easier[node] < 0:
                continue
            goal = goals[easier[node]]
            starts_at_o[node] = goal[START] == grid[axis, O, line]
            _describe_goal(goal, easiest, size, features[first + node])
            for gap in range(goal[SPAN] if goal[DIFFICULTY] <= easiest + _MARGIN else 0):
                if goal[STEPS] >> gap & 1:
                    advances.append(first + node)
                    advances.append(first + goal[AXIS] * size + wrap(goal[START] + gap, size))
        _wire(grid, size, starts_at_o, first, wires)
        first += 2 * size
    return np.array(advances, np.int64).reshape(-1, 2).T.copy()


@jit
def _place_moves(
    sizes: NDArray[np.int32], owners: Indices, actions: Indices, moves: Features, features: Features
) -> Indices:
    """Give each line the features of its exchange, and return the moves' slots."""
    firsts, slots = 2 * (np.cumsum(sizes) - sizes), np.empty(len(owners), np.int64)
    for move in range(len(owners)):
        kind, line = kind_and_line(actions[move])
        removes = kind >= DESTABILISE
        node = (
            firsts[owners[move]]
            + (kind - (DESTABILISE if removes else EXCHANGE)) * sizes[owners[move]]
            + line
        )
        slots[move] = 2 * node + removes
        if not removes:
            for field in range(MOVE_FEATURES):
                features[node, field] = moves[move, field]
            features[node, CAN_EXCHANGE] = 1
    return slots


def describe_lines(
    diagrams: Rows, sizes: NDArray[np.int32], owners: Indices, actions: Indices, moves: Features
) -> Lines:
    """For valid `diagrams` [count, 2, width], and their moves as `describe_moves` gave them."""
    count = 2 * int(sizes.sum())
    features, wires = np.zeros((count, LINE_FEATURES), np.float32), np.empty(count * PORTS, np.int64)
    advances = _describe_lines(diagrams, sizes, features, wires)
    slots = _place_moves(sizes, owners, actions, moves, features)
    return Lines(np.repeat(np.arange(len(sizes)), 2 * sizes), features, wires, advances, slots)
