"""Fewer crossings at the same size. The search works on the torus, and pays them no heed."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.kinds import TRANSLATE, action_of
from knotgym.grid.moves import Grid, ends, translate
from knotgym.search.slides import USED, Trail, reach, record, slide

_LARGEST = 4000  # the work grows with the square of the size


@jit_inline
def _best_cut(grid: Grid, size: int, axis: int, changes: NDArray[np.int32]) -> int:
    """The line of `axis` that leaves the fewest crossings if it comes first.

    An edge across the cut goes the other way round, and so meets the lines that it missed.
    """
    for line in range(size + 1):
        changes[line] = 0
    for across in range(size):
        first, last = min(ends(grid, 1 - axis, across)), max(ends(grid, 1 - axis, across))
        change = 0
        for line in range(size):
            x, o = ends(grid, axis, line)
            spans = (min(x, o) < across) & (across < max(x, o))
            change += spans * (1 - 2 * ((first < line) & (line < last)))
        changes[first + 1] += change
        changes[last + 1] -= change
    best = lowest = total = 0
    for line in range(size):
        total += changes[line]
        if total < lowest:
            best, lowest = line, total
    return best


@jit_inline
def _heading(grid: Grid, axis: int, line: int, other: int, step: int, passed: int) -> int:
    """Of a line's ends within the other's span: those whose edges run beyond `passed`, less the rest."""
    low, high = min(ends(grid, axis, other)), max(ends(grid, axis, other))
    balance = 0
    for across in ends(grid, axis, line):
        if low < across < high:
            x, o = ends(grid, 1 - axis, across)
            balance += 1 if (x + o - line - passed) * step > 0 else -1
    return balance


@jit_inline
def _best_distance(grid: Grid, size: int, axis: int, line: int, step: int) -> int:
    """How far to slide a line, short of the border, for the fewest crossings."""
    best = lowest = total = 0
    for distance in range(1, 1 + reach(grid, size, axis, line, step, size - 1 - line if step > 0 else line)):
        other = line + step * distance
        total += _heading(grid, axis, other, line, step, other) - _heading(
            grid, axis, line, other, step, other
        )
        if total < lowest:
            best, lowest = distance, total
    return best


@jit
def remove_crossings(grid: Grid, size: int, may_exchange: bool, most_runs: int, trail: Trail) -> None:
    """Make translations, and exchanges if allowed, while they remove crossings and the trail has room."""
    changes = np.empty(size + 1, np.int32)
    axis = idle = 0
    while idle < 2 and size <= _LARGEST and trail.tally[USED] + 3 * size <= most_runs:
        before = trail.tally[USED]
        cut = _best_cut(grid, size, axis, changes)
        backwards = 2 * cut <= size
        translate(grid, size, axis, -cut)
        for _ in range(cut if backwards else size - cut):
            record(trail, action_of(TRANSLATE + 2 * axis + (not backwards), 0), 1)
        for choice in range(2 * size * may_exchange):
            line, step = choice // 2, 2 * (choice % 2) - 1
            slide(grid, size, axis, line, step, _best_distance(grid, size, axis, line, step), trail)
        axis, idle = 1 - axis, idle + 1 if trail.tally[USED] == before else 0
