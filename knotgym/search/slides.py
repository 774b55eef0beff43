"""The search's long moves, each a series of Dynnikov's that is written to a trail as it is made.

A `step` is +1 or -1: towards later or earlier lines, round the torus. The moves allocate nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.compiled.rng import next_below
from knotgym.grid.kinds import DESTABILISE, EXCHANGE, STABILISATIONS, STABILISE, action_of
from knotgym.grid.moves import (
    MIN_SIZE,
    Grid,
    O,
    X,
    destabilise,
    ends,
    interleave,
    is_side_of_rectangle,
    place,
    stabilise,
    wrap,
)
from knotgym.grid.packed_moves import ACTION, LENGTH, Runs

# The fields of a tally. WORK counts lines looked at. Another thread may lower LIMIT to end a search.
USED, WORK, LIMIT, TALLY_FIELDS = range(4)
# A line on its way to a merge may push this many others ahead of it. More finds little and costs much.
MAX_PUSHED = 3
_LONGEST_SWEEP = 256  # keeps a sweep linear in the size
_OFFSET = 2  # beside X and O in `pushed`


class Trail(NamedTuple):
    runs: Runs  # the first `tally[USED]` have been made
    tally: NDArray[np.int64]
    pushed: NDArray[np.int32]  # scratch, [MAX_PUSHED + 1, 3]


def new_tally(limit: int) -> NDArray[np.int64]:
    tally = np.zeros(TALLY_FIELDS, np.int64)
    tally[LIMIT] = limit
    return tally


@jit
def new_trail(room: int, tally: NDArray[np.int64]) -> Trail:
    return Trail(np.empty((room, 2), np.int32), tally, np.empty((MAX_PUSHED + 1, 3), np.int32))


@jit
def with_room(trail: Trail, more: int) -> Trail:
    """The trail, or a copy of it, with room for `more` runs."""
    used = trail.tally[USED]
    if used + more <= len(trail.runs):
        return trail
    runs = np.empty((2 * used + more, 2), np.int32)
    for index in range(used):
        runs[index, ACTION], runs[index, LENGTH] = trail.runs[index, ACTION], trail.runs[index, LENGTH]
    return Trail(runs, trail.tally, trail.pushed)


@jit_inline
def record(trail: Trail, action: int, length: int) -> None:
    used = np.uintp(trail.tally[USED])
    trail.runs[used, ACTION], trail.runs[used, LENGTH] = action, length
    trail.tally[USED] += 1


@jit_inline
def reach(grid: Grid, size: int, axis: int, line: int, step: int, most: int) -> int:
    """How many lines, up to `most`, a line can pass."""
    x, o = ends(grid, axis, line)
    for passed in range(most):
        line = wrap(line + step, size)
        other_x, other_o = ends(grid, axis, line)
        if interleave(x, o, other_x, other_o):
            return passed
    return most


@jit_without_allocation
def slide(grid: Grid, size: int, axis: int, line: int, step: int, distance: int, trail: Trail) -> None:
    """Carry a line past `distance` others, all within its reach."""
    if distance == 0:
        return
    record(trail, action_of(EXCHANGE + axis, line if step > 0 else wrap(line - 1, size)), step * distance)
    trail.tally[WORK] += distance
    x, o = ends(grid, axis, line)
    for _ in range(distance):
        other = wrap(line + step, size)
        other_x, other_o = ends(grid, axis, other)
        place(grid, axis, X, line, other_x)
        place(grid, axis, O, line, other_o)
        line = other
    place(grid, axis, X, line, x)
    place(grid, axis, O, line, o)


@jit_without_allocation
def sweep(grid: Grid, size: int, axis: int, line: int, step: int, trail: Trail) -> None:
    """Slide each line in turn as far as it goes, into the room that the ones before it left.

    Whole bundles of strands flow round the torus this way, where random exchanges would only jostle them.
    """
    most = min(size - 2, _LONGEST_SWEEP)
    for _ in range(size):
        slide(grid, size, axis, line, step, reach(grid, size, axis, line, step, most), trail)
        line = wrap(line - step, size)
        if trail.tally[WORK] > trail.tally[LIMIT]:
            return


@jit_without_allocation
def sweep_from_anywhere(grid: Grid, size: int, axis: int, stream: np.uint64, trail: Trail) -> np.uint64:
    stream, choice = next_below(stream, 2 * size)
    sweep(grid, size, axis, choice // 2, 2 * (choice % 2) - 1, trail)
    return stream


@jit_without_allocation
def stabilise_anywhere(grid: Grid, size: int, stream: np.uint64, trail: Trail) -> np.uint64:
    stream, row = next_below(stream, size)
    stream, choice = next_below(stream, STABILISATIONS)
    record(trail, action_of(STABILISE + choice, row), 1)
    stabilise(grid, size, row, choice)
    return stream


@jit_inline
def _bring_together(grid: Grid, size: int, axis: int, line: int, partner: int, trail: Trail) -> bool:
    """Slide a line next to its partner, the short way round, if what blocks it can be pushed past both."""
    step, gap = 1, wrap(partner - line, size) - 1
    if 2 * gap > size - 2:
        step, gap = -1, size - 2 - gap
    pushed, count, other = trail.pushed, 1, line
    pushed[0, X], pushed[0, O] = ends(grid, axis, line)
    partner_x, partner_o = ends(grid, axis, partner)
    for offset in range(1, gap + 1):
        other = wrap(other + step, size)
        x, o = ends(grid, axis, other)
        blocks = False
        for index in range(count):
            blocks |= interleave(pushed[index, X], pushed[index, O], x, o)
        if blocks:
            if count > MAX_PUSHED or interleave(partner_x, partner_o, x, o):
                trail.tally[WORK] += offset
                return False
            pushed[count, X], pushed[count, O], pushed[count, _OFFSET] = x, o, offset
            count += 1
    for ahead in range(count - 1):
        offset = pushed[count - 1 - ahead, _OFFSET]
        slide(grid, size, axis, wrap(line + step * offset, size), step, gap + 1 - offset - ahead, trail)
    slide(grid, size, axis, line, step, gap + 1 - count, trail)
    return True


@jit_without_allocation
def merge_all(grid: Grid, size: int, axis: int, line: int, trail: Trail) -> int:
    """Remove each edge of `axis`, from `line` backwards, whose ends can meet. Return the size."""
    for _ in range(size):
        if size == MIN_SIZE or trail.tally[WORK] > trail.tally[LIMIT]:
            break
        x, o = ends(grid, axis, line)
        if _bring_together(grid, size, 1 - axis, x, o, trail) and not is_side_of_rectangle(grid, axis, line):
            record(trail, action_of(DESTABILISE + axis, line), 1)
            destabilise(grid, size, axis, line)
            size -= 1
        line = wrap(line - 1, size)
    return size
