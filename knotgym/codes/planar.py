"""A grid as a planar diagram: its PD code, and what can be read from its crossings."""

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.isomorphism import is_isomorphic
from knotgym.codes.layout import Darts
from knotgym.codes.pd import MAX_CROSSINGS, label_cycles, pair_up
from knotgym.compiled.jit import jit
from knotgym.grid.components import count_components
from knotgym.grid.crossings import count_crossings
from knotgym.grid.moves import COLUMNS, MIN_SIZE, ROWS, O, Rows, X, ends, load, new_grid

MAX_PD_CROSSINGS = 5_000_000  # a grid can have a crossing in most of its cells
_BLOCK = 128


def grid_to_pd(rows: Rows) -> NDArray[np.int64]:
    """The PD code [crossings, 4], anticlockwise from the incoming under-strand.

    Labels, from 1, and crossings, by their under-passes, run along each component from its first row.
    A component that passes under nothing gets a kink, without which the code would lose it or its direction.
    """
    rows = np.ascontiguousarray(rows, np.int32)
    crossings = count_crossings(rows)
    if crossings > MAX_PD_CROSSINGS:
        raise ValueError(f"the grid has {crossings:,} crossings; a PD code may have {MAX_PD_CROSSINGS:,}")
    return _label_crossings(rows, crossings, True)


@jit
def _find_crossings(rows: Rows, crossings: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """[crossing, axis, (its line, crossings before it on that line)], and the totals [axis, line]."""
    size = rows.shape[1]
    found, totals = np.zeros((crossings, 2, 2), np.int32), np.zeros((2, size), np.int32)
    # Whether each column passes the current row, and how many of each block do, so that gaps are skipped.
    under_way, in_block = np.zeros(size, np.int32), np.zeros(size // _BLOCK + 1, np.int32)
    crossing = 0
    for row in range(size):
        left, right = min(rows[X, row], rows[O, row]), max(rows[X, row], rows[O, row])
        for block in range(left // _BLOCK, right // _BLOCK + 1):
            if in_block[block]:
                for column in range(max(left + 1, _BLOCK * block), min(right, _BLOCK * (block + 1))):
                    if under_way[column]:
                        for axis, line in ((ROWS, row), (COLUMNS, column)):
                            found[crossing, axis, 0], found[crossing, axis, 1] = line, totals[axis, line]
                            totals[axis, line] += 1
                        crossing += 1
        for end in (left, right):
            in_block[end // _BLOCK] += 1 - 2 * under_way[end]
            under_way[end] ^= 1
    return found, totals


@jit
def _label_crossings(rows: Rows, crossings: int, kinks: bool) -> NDArray[np.int64]:
    size = rows.shape[1]
    grid = new_grid(size)
    load(grid, rows, size)
    found, totals = _find_crossings(rows, crossings)
    passes_before, crossings_before = np.zeros((2, size), np.int32), np.zeros(size, np.int32)
    crossings_before[:] = -1
    pd = np.empty((crossings + size // 2, 4), np.int64)
    label_after = np.arange(2, 2 * len(pd) + 2)  # each pass, which label `pass + 1` enters
    passes = unders = 0
    for first_row in range(size):
        row, first_pass, first_under = first_row, passes, unders
        if crossings_before[row] >= 0:
            continue
        while crossings_before[row] < 0:
            column = grid[ROWS, X, row]
            passes_before[ROWS, row], passes_before[COLUMNS, column] = passes, passes + totals[ROWS, row]
            crossings_before[row] = unders
            passes, unders = passes + totals[ROWS, row] + totals[COLUMNS, column], unders + totals[ROWS, row]
            row = grid[COLUMNS, O, column]
        if kinks and unders == first_under:
            pd[unders, 0], pd[unders, 1] = passes + 1, first_pass + 1
            pd[unders, 2] = pd[unders, 3] = passes + 2
            passes, unders = passes + 2, unders + 1
        if passes > first_pass:
            label_after[passes - 1] = first_pass + 1
    for crossing in range(crossings):
        row, column = found[crossing, ROWS, 0], found[crossing, COLUMNS, 0]
        along, down = found[crossing, ROWS, 1], found[crossing, COLUMNS, 1]
        (row_x, row_o), (column_x, column_o) = ends(grid, ROWS, row), ends(grid, COLUMNS, column)
        rightwards, downwards = row_o < row_x, column_x < column_o
        along = along if rightwards else totals[ROWS, row] - 1 - along
        down = down if downwards else totals[COLUMNS, column] - 1 - down
        under, over = passes_before[ROWS, row] + along, passes_before[COLUMNS, column] + down
        index, over_in = crossings_before[row] + along, 3 if rightwards == downwards else 1
        pd[index, 0], pd[index, 2] = under + 1, label_after[under]
        pd[index, over_in], pd[index, 4 - over_in] = over + 1, label_after[over]
    return pd[:unders]


@jit
def grid_darts(rows: Rows, crossings: int) -> Darts:
    """`opposite` for the grid's own crossings."""
    opposite = np.empty(4 * crossings, np.int32)
    pair_up(_label_crossings(rows, crossings, False).reshape(-1), opposite)
    return opposite


@jit
def size_floor(opposite: Darts) -> int:
    """A size that no grid of this knot or link is below.

    For a reduced alternating diagram it is the crossings plus 2 (Thistlethwaite; Morton and Beltrami).
    That holds for a split one too, since each piece needs its own rows.
    """
    for dart in range(len(opposite)):
        if dart % 2 == opposite[dart] % 2:
            return MIN_SIZE
    face_of = np.empty(len(opposite), np.int32)
    label_cycles(opposite, 1, face_of)
    for dart in range(len(opposite)):
        if face_of[dart] == face_of[dart ^ 2]:
            return MIN_SIZE
    return len(opposite) // 4 + 2


@jit
def grid_floor(rows: NDArray[np.int32]) -> int:
    """`size_floor` of a grid's diagram, and at least 2 for each component."""
    crossings, floor = count_crossings(rows), MIN_SIZE * count_components(rows)
    if crossings + 2 > rows.shape[1]:
        return floor
    return max(floor, size_floor(grid_darts(rows, crossings)))


def _gauss_word(pd: NDArray[np.int64], backwards: bool, chiral: bool) -> NDArray[np.int64]:
    """For each pass of a `grid_to_pd` code: how far on its partner is, its sign, and in bit 0 "is over"."""
    passes = 2 * len(pd)
    positive = pd[:, 1] == pd[:, 3] % passes + 1
    under, over = pd[:, 0] - 1, np.where(positive, pd[:, 3], pd[:, 1]) - 1
    if backwards:
        under, over = passes - 1 - under, passes - 1 - over
    word = np.empty(passes, np.int64)
    word[under], word[over] = (over - under) % passes * 4, (under - over) % passes * 4 + 1
    word[under] += 2 * chiral * positive
    return word


def is_same_diagram(rows: Rows, other: Rows, chiral: bool) -> bool:
    """Whether two grids draw one diagram on the sphere, however it is laid out and directed.

    A link's components may turn back only all together, and its split pieces may lie anywhere.
    Unless `chiral`, only two knots' unsigned Gauss codes need agree, with over and under perhaps swapped.
    """
    if np.array_equal(rows, other):
        return True
    crossings, components = count_crossings(rows), count_components(rows)
    if (crossings, components) != (
        count_crossings(other),
        count_components(other),
    ) or crossings > MAX_CROSSINGS:
        return False
    if components > 1:
        darts, other_darts = grid_darts(rows, crossings), grid_darts(other, crossings)
        turned_back = other_darts[np.arange(len(darts)) ^ 2] ^ 2
        return is_isomorphic(darts, other_darts) or is_isomorphic(darts, turned_back)
    if crossings < 2:
        return True  # a loop, or a loop with one kink
    pd, other_pd = grid_to_pd(rows), grid_to_pd(other)

    def spell(word: NDArray[np.int64]) -> str:
        return "".join(f",{letter};" for letter in word.tolist())

    twice_round = 2 * spell(_gauss_word(pd, False, chiral))
    return any(
        spell(_gauss_word(other_pd, backwards, chiral) ^ swap) in twice_round
        for backwards in (False, True)
        for swap in range(1 if chiral else 2)
    )
