"""The grids at which a proof makes its surgeries, and a form of them that other programs can check."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.planar import grid_to_pd
from knotgym.grid.kinds import CROSS, kind_and_line
from knotgym.grid.move import Move
from knotgym.grid.moves import ROWS, O, X, load, new_grid
from knotgym.grid.packed_moves import ACTION, Runs, kinds_of, replay
from knotgym.proofs.claims import Claim
from knotgym.proofs.history import History

Rows = NDArray[np.int32]
Witness = list[tuple[list[list[int]], int]]


class Stage(NamedTuple):
    rows: Rows  # just before the surgery
    surgery: Move


def stages(start: Rows, runs: Runs, claim: Claim) -> Iterator[Stage]:
    """For moves that are known to be legal."""
    size, done = start.shape[1], 0
    grid = new_grid(History(runs, size).largest_size)
    load(grid, start, size)
    for run in np.flatnonzero(kinds_of(runs) >= CROSS).tolist():
        size, done = replay(grid, size, runs[done:run], claim.moves.bits)[0], run
        yield Stage(grid[ROWS, :, :size].copy(), Move.from_action(runs[run, ACTION]))


def crossing_to_change(stage: Stage) -> tuple[list[list[int]], int]:
    """A PD code of the knot before a crossing change, and the index of that crossing in it."""
    kind, line = kind_and_line(stage.surgery.action)
    rows = stage.rows if kind == CROSS + ROWS else np.argsort(stage.rows, axis=1)  # the dual is the same knot
    rows = np.roll(rows, -line, axis=1)
    # With the two rows on top, one column always passes the lower. Changing that crossing swaps them.
    return grid_to_pd(rows).tolist(), _index_of_crossing_in_second_row(rows)


def _index_of_crossing_in_second_row(rows: NDArray[np.integer]) -> int:
    """`grid_to_pd` lists crossings as the knot passes under them, from row 0."""
    tops, bottoms = np.sort(np.argsort(rows, axis=1), axis=0)
    row_of_o, row, index = np.argsort(rows[O]), 0, 0
    while row != 1:
        between = slice(rows[:, row].min(), rows[:, row].max())
        index += int(np.count_nonzero((tops[between] < row) & (row < bottoms[between])))
        row = row_of_o[rows[X, row]]
    return index
