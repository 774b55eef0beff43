"""The diagrams that a few exchanges reach from a table diagram, and the way back from each.

Diagrams are known by a 64-bit key that translations and symmetries keep. A clash of keys could waste a
walk but never misname a knot, since the name rests on an exact comparison at the end.
"""

import functools
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.grid.crossings import tb_difference
from knotgym.grid.kinds import EXCHANGE, action_of
from knotgym.grid.moves import (
    COLUMNS,
    ROWS,
    Grid,
    O,
    Rows,
    X,
    can_exchange,
    exchange,
    following,
    grid_of,
    load,
    wrap,
)
from knotgym.invariants.determinant import fingerprint_of
from knotgym.search.slides import Trail, record
from knotgym.table.archive import load_arrays
from knotgym.table.small_knots import ARC_INDICES, TABLE, table_rows

FILE = "data/table_neighbours.npz"
LARGEST = 12  # the table's largest diagram; a step along an edge fits in four bits
_KEY, _KNOT, _DISTANCE = range(3)
_FINGERPRINT, _ARC_INDEX, _TB_DIFFERENCE = range(3)
_SLOTS = 2**17
_NEAREST = 500  # diagrams charted for each knot; the search soon meets one of them
_MIXER = np.uint64(0xBF58476D1CE4E5B9)


Slots: TypeAlias = NDArray[np.int64]  # a hash table [slot, field]; a key of 0 marks a free slot
Sums: TypeAlias = tuple[np.uint64, np.uint64, np.uint64, np.uint64]
Traits: TypeAlias = NDArray[np.int64]  # invariants of the table's knots, [knot, field]


class Neighbours(NamedTuple):
    slots: Slots
    traits: Traits


_EMPTY = np.frombuffer(bytes(24), np.int64).reshape(1, 3)  # read-only like the file's, so compiled for once
NO_NEIGHBOURS = Neighbours(_EMPTY, _EMPTY[:0])


@functools.cache
def load_neighbours() -> Neighbours:
    return Neighbours(*load_arrays(FILE, Neighbours._fields))


def survey() -> Neighbours:
    """What `scripts/build_table.py` writes to the file."""
    grids = map(table_rows, range(len(TABLE)))
    traits = [
        (fingerprint_of(rows), rows.shape[1], tb_difference(grid_of(rows), rows.shape[1])) for rows in grids
    ]
    return Neighbours(_chart(TABLE, ARC_INDICES), np.array(traits))


@jit_inline
def _mixed(window: np.uint64) -> np.uint64:
    window = (window ^ (window >> np.uint64(29))) * _MIXER
    return (window ^ (window >> np.uint64(32))) * _MIXER


@jit_inline
def _add_reflections(sums: Sums, window: np.uint64, one_axis: np.uint64, size: int) -> Sums:
    """Add a hash of a window of edge lengths: as it is, and with either axis or both reversed."""
    negated = np.uint64(size * 0x11111111) - window
    differing = (window ^ negated) & one_axis
    return (
        sums[0] + _mixed(window),
        sums[1] + _mixed(negated),
        sums[2] + _mixed(window ^ differing),
        sums[3] + _mixed(negated ^ differing),
    )


@jit_without_allocation
def key_of(grid: Grid, size: int) -> int:
    """Hash every eight consecutive edges, for each way to read the knot; then add up the ways."""
    zero, mask, one_axis = np.uint64(0), np.uint64(0xFFFFFFFF), np.uint64(0x0F0F0F0F)
    forward = backward = zero
    forward_sums = backward_sums = (zero, zero, zero, zero)
    axis, line = ROWS, 0
    for edge in range(2 * size + 7):
        start, stop = grid[axis, O - axis, line], grid[axis, X + axis, line]
        length = np.uint64(wrap(stop - start, size))
        forward = (forward << np.uint64(4) | length) & mask
        backward = backward >> np.uint64(4) | length << np.uint64(28)
        axis, line, one_axis = COLUMNS - axis, stop, one_axis ^ mask
        if edge >= 7:
            forward_sums = _add_reflections(forward_sums, forward, one_axis, size)
            backward_sums = _add_reflections(backward_sums, backward, one_axis, size)
    total = zero
    for way in forward_sums + backward_sums:
        total += _mixed(way)
    return int(np.int64(total >> np.uint64(1))) | 1


@jit_inline
def slot_of(slots: Slots, key: int) -> int:
    """The slot that holds a key, or the free one where it would go."""
    slot = (key >> 32) & (len(slots) - 1)
    while slots[slot, _KEY] != key and slots[slot, _KEY] != 0:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@jit
def _chart(table: Rows, sizes: NDArray[np.int32]) -> Slots:
    """The slots, filled by a breadth-first search from each of the table's diagrams."""
    slots = np.zeros((_SLOTS, 3), np.int64)
    queue = np.zeros((_NEAREST + 2 * LARGEST, 2, LARGEST), np.int32)
    distances = np.zeros(len(queue), np.int32)
    grid = np.zeros((2, 2, LARGEST), np.int32)
    for knot in range(len(table)):
        size, done, count = sizes[knot], -1, 0
        while done < count < _NEAREST:
            load(grid, table[knot] if done < 0 else queue[done], size)
            for choice in range(1 if done < 0 else 2 * size):
                line, axis = choice >> 1, choice & 1
                other = line if done < 0 else following(line, size)  # the first swap changes nothing
                if done >= 0 and not can_exchange(grid, axis, line, other, False):
                    continue
                exchange(grid, axis, line, other)
                key = key_of(grid, size)
                slot = slot_of(slots, key)
                if slots[slot, _KEY] == 0:
                    distances[count] = 0 if done < 0 else distances[done] + 1
                    slots[slot, _KEY], slots[slot, _KNOT], slots[slot, _DISTANCE] = (
                        key,
                        knot,
                        distances[count],
                    )
                    for row in range(size):
                        queue[count, X, row], queue[count, O, row] = grid[ROWS, X, row], grid[ROWS, O, row]
                    count += 1
                exchange(grid, axis, line, other)
            done += 1
    return slots


@jit_without_allocation
def walk_to_table(grid: Grid, size: int, slots: Slots, trail: Trail) -> int:
    """If the diagram is charted, exchange it into a table diagram's image and return the knot; else -1."""
    here = slot_of(slots, key_of(grid, size))
    if slots[here, _KEY] == 0:
        return -1
    choice = 0
    while slots[here, _DISTANCE] > 0 and choice < 2 * size:
        line, axis = choice >> 1, choice & 1
        other = following(line, size)
        choice += 1
        if can_exchange(grid, axis, line, other, False):
            exchange(grid, axis, line, other)
            there = slot_of(slots, key_of(grid, size))
            if slots[there, _KEY] != 0 and slots[there, _DISTANCE] < slots[here, _DISTANCE]:
                record(trail, action_of(EXCHANGE + axis, line), 1)
                here, choice = there, 0
            else:
                exchange(grid, axis, line, other)
    return slots[here, _KNOT]


@jit_without_allocation
def naming_patience(grid: Grid, size: int, fingerprint: int, traits: Traits) -> float:
    """How many times the usual patience it may take to reach a table diagram, if this is a table knot."""
    patience = 1.0
    for knot in range(len(traits)):
        if traits[knot, _FINGERPRINT] != fingerprint or traits[knot, _ARC_INDEX] > size:
            continue
        if traits[knot, _ARC_INDEX] < size:
            patience = max(patience, 10.0)
        elif traits[knot, _TB_DIFFERENCE] == tb_difference(grid, size):
            # The minimal diagrams of a knot fall into several times more classes with each line.
            patience = max(patience, 8.0 * 4.0 ** max(0, size - 9))
    return patience
