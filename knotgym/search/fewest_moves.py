"""Prove how many exchanges an unknot needs, if it may not grow, by trying every way with fewer.

docs/evaluation.md has the argument. Diagrams are compared whole, so no proof rests on a hash.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.compiled.rng import next_bits
from knotgym.grid.kinds import DESTABILISE, EXCHANGE, action_of
from knotgym.grid.moves import (
    MIN_SIZE,
    Grid,
    O,
    X,
    can_destabilise,
    can_exchange,
    destabilise,
    exchange,
    following,
    load,
    store,
)

MAX_SIZE = 127  # places are bytes
IMPOSSIBLE, UNDECIDED = -1, -2
SIZE, LEFT, PARENT, ACTION = range(4)  # of a diagram's notes. LEFT is the exchanges that may still be made
STORED, WAITING = range(2)


class Table(NamedTuple):
    """The diagrams met so far. The row after the last is scratch."""

    rows: NDArray[np.int8]  # [room, 2, width], padded
    words: NDArray[np.uint64]  # the same bytes, [room, width / 4]
    notes: NDArray[np.int32]  # [room, 4]
    slots: NDArray[np.int32]  # an open hash table of indices, or -1
    stack: NDArray[np.int32]
    counts: NDArray[np.int64]


def new_table(size: int, room: int) -> Table:
    room, width = room + 4 * size + 2, -(-size // 4) * 4  # with a last diagram's children
    rows, slots = np.empty((room, 2, width), np.int8), np.empty(2 ** (2 * room).bit_length(), np.int32)
    words, notes = rows.reshape(room, -1).view(np.uint64), np.empty((room, 4), np.int32)
    return Table(rows, words, notes, slots, np.empty(room, np.int32), np.zeros(2, np.int64))


@jit_inline
def _shortest_edge(grid: Grid, size: int) -> int:
    shortest = narrow_size = np.int32(size)
    for axis in range(2):
        for line in range(size):
            length = np.int32(abs(grid[axis, X, line] - grid[axis, O, line]))
            shortest = min(shortest, length, np.int32(narrow_size - length))
    return int(shortest)


@jit_inline
def _index_of(table: Table, new: int) -> int:
    """Of the stored diagram that equals row `new`, which is entered if there is none."""
    key, mask = np.uint64(0), len(table.slots) - 1
    for word in range(table.words.shape[1]):
        key += next_bits(table.words[new, word] + np.uint64(word << 7))[1]
    slot = np.int64(key) & mask
    while table.slots[slot] >= 0:
        old, difference = table.slots[slot], np.uint64(0)
        for word in range(table.words.shape[1]):
            difference |= table.words[new, word] ^ table.words[old, word]
        if difference == 0:
            return old
        slot = (slot + 1) & mask
    table.slots[slot] = new
    return new


@jit_without_allocation
def _meet(table: Table, grid: Grid, size: int, left: int, parent: int, action: int) -> None:
    """Have a diagram expanded, unless it cannot afford a destabilisation, or was met with as much left."""
    if _shortest_edge(grid, size) - 1 > left:
        return
    new = table.counts[STORED]
    store(grid, size, table.rows[new])
    index = _index_of(table, new)
    if index == new:
        table.counts[STORED] += 1
    elif table.notes[index, LEFT] >= left:
        return
    table.notes[index, SIZE], table.notes[index, LEFT] = size, left
    table.notes[index, PARENT], table.notes[index, ACTION] = parent, action
    table.stack[table.counts[WAITING]] = index
    table.counts[WAITING] += 1


@jit_without_allocation
def _expand(table: Table, index: int, grid: Grid) -> None:
    size, left = table.notes[index, SIZE], table.notes[index, LEFT]
    load(grid, table.rows[index], size)
    for axis in range(2 * (left > 0)):
        for line in range(size):
            other = following(line, size)
            if can_exchange(grid, axis, line, other, False):
                exchange(grid, axis, line, other)
                _meet(table, grid, size, left - 1, index, action_of(EXCHANGE + axis, line))
                exchange(grid, axis, line, other)
    for axis in range(2):
        for line in range(size):
            if can_destabilise(grid, size, axis, line):
                destabilise(grid, size, axis, line)
                _meet(table, grid, size - 1, left, index, action_of(DESTABILISE + axis, line))
                load(grid, table.rows[index], size)


@jit
def untie_within(table: Table, start: Grid, size: int, exchanges: int) -> int:
    """The index of a diagram of size 2 that so many exchanges reach, or IMPOSSIBLE, or UNDECIDED if full."""
    table.slots[:], table.counts[:], grid = -1, 0, start.copy()
    _meet(table, grid, size, exchanges, -1, -1)
    while table.counts[WAITING]:
        table.counts[WAITING] -= 1
        index = table.stack[table.counts[WAITING]]
        if table.notes[index, SIZE] == MIN_SIZE:
            return index
        if max(table.counts[STORED], table.counts[WAITING]) + 4 * size + 1 >= len(table.rows):
            return UNDECIDED
        _expand(table, index, grid)
    return IMPOSSIBLE


def has_met_all(table: Table, size: int) -> bool:
    """Whether a search in vain always had exchanges to spare, so that more would meet nothing new."""
    left = table.notes[: table.counts[STORED], LEFT]
    return len(left) > 0 and left.min() > size


def actions_to(table: Table, index: int) -> list[int]:
    actions = []
    while table.notes[index, PARENT] >= 0:
        actions.append(int(table.notes[index, ACTION]))
        index = table.notes[index, PARENT]
    return actions[::-1]
