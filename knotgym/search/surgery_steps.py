"""A node's step, made from its seed: once to explore, and again to write down the moves of a path."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_without_allocation
from knotgym.grid.actions import make_surgery
from knotgym.grid.kinds import kind_and_line
from knotgym.grid.moves import Grid, load, new_grid
from knotgym.grid.packed_moves import ACTION, LENGTH, Runs
from knotgym.search.frontier import Node
from knotgym.search.settle import PATIENCE, settle, stir, trail_to_settle
from knotgym.search.slides import USED, Trail, record, stabilise_anywhere, with_room

MOST_GROWTH = 8  # lines added in a step
_SUSPECT_PATIENCE = 4 * PATIENCE


@jit_without_allocation
def take_turn(grid: Grid, size: int, step: Node, turn: int, stream: np.uint64, trail: Trail) -> np.uint64:
    """One turn of a step's walk, whose moves replace those on the trail. The first grows up to `size`."""
    trail.tally[USED] = 0
    growth = step.growth if turn == 0 else 0
    for added in range(growth):
        stream = stabilise_anywhere(grid, size - growth + added, stream, trail)
    return stir(grid, size, size * (2 + growth), stream, trail)


@jit_without_allocation
def end_step(grid: Grid, size: int, step: Node, deaths: bool, trail: Trail) -> int:
    """Settle, with moves that replace those on the trail. Returns the size."""
    trail.tally[USED] = 0
    return settle(grid, size, deaths, _SUSPECT_PATIENCE if step.is_suspect else PATIENCE, ~step.seed, trail)[
        0
    ]


@jit
def _extended(moves: Trail, more: Trail) -> Trail:
    moves = with_room(moves, more.tally[USED] + 1)  # and a surgery
    for index in range(more.tally[USED]):
        record(moves, more.runs[index, ACTION], more.runs[index, LENGTH])
    return moves


@jit
def retrace(nodes: NDArray[Any], rows: NDArray[np.int8], last: int, deaths: bool) -> tuple[Runs, Grid]:
    """Repeat the steps from the root to a node. Returns their moves, and the last grid."""
    capacity, size = rows.shape[2] + MOST_GROWTH, nodes[0].lines
    grid, trail, moves = new_grid(capacity), trail_to_settle(capacity), trail_to_settle(capacity)
    load(grid, rows[0], size)
    done = 0
    while done != last:
        index = last
        while nodes[index].parent != done:
            index = nodes[index].parent
        step, done = nodes[index], index
        stream, size = step.seed, size + step.growth
        for turn in range(step.turns):
            stream = take_turn(grid, size, step, turn, stream, trail)
            moves = _extended(moves, trail)
        if step.action:
            record(moves, step.action, 1)
            kind, line = kind_and_line(step.action)
            make_surgery(grid, size, kind, line)
        size = end_step(grid, size, step, deaths, trail)
        moves = _extended(moves, trail)
    return moves.runs[: moves.tally[USED]], grid
