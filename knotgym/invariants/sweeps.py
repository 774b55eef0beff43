"""A diagram as cups, caps and crossings from top to bottom, with few strands under way at once."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.compiled.rng import next_below
from knotgym.grid.crossings import crossing_sign
from knotgym.grid.moves import COLUMNS, ROWS, Grid, Rows, ends, following, grid_of

Integers = NDArray[np.int64]
Darts = NDArray[np.int32]  # as in `knotgym.codes.pd`

MAX_WIDTH = 24  # strands under way at once
MATCHINGS = np.array([math.comb(2 * pairs, pairs) // (pairs + 1) for pairs in range(MAX_WIDTH // 2 + 1)])
CUP, CAP, CROSSING, TURN = range(4)  # a turn takes the last strand round the sphere to be the first
KIND, POSITION, WIDTH, TWIST = range(4)  # of a step; the width is that before it
_MOST_TRIES = 1000


class Sweep(NamedTuple):
    """A diagram as steps. The polynomial is ±q^shift times the weight that they leave."""

    steps: Integers  # none if the grid is too wide
    work: float  # matchings, summed over the steps
    matchings: int  # at the widest
    writhe: int
    shift: int


@jit
def _summed_up(steps: Integers, writhe: int) -> Sweep:
    work, widest, twists = 0.0 if len(steps) else np.inf, 0, 0
    for step in steps:
        work += MATCHINGS[step[WIDTH] // 2]
        widest, twists = max(widest, step[WIDTH]), twists + step[TWIST]
    # The last cap closes the loop that counts as 1.
    return Sweep(steps[:-1], work, MATCHINGS[widest // 2], writhe, -(twists + 3 * writhe) // 2)


@jit
def _widest(grid: Grid, size: int, axis: int) -> int:
    width = widest = 0
    for line in range(size):
        for other in ends(grid, axis, line):
            width += 1 if min(ends(grid, 1 - axis, other)) == line else -1
        widest = max(widest, width)
    return widest


@jit_inline
def _record(steps: Integers, count: int, kind: int, position: int, width: int, twist: int) -> int:
    steps[count, KIND], steps[count, POSITION] = kind, position
    steps[count, WIDTH], steps[count, TWIST] = width, twist
    return count + 1


@jit
def _sweep_along(grid: Grid, size: int, axis: int) -> Sweep:
    """Along either axis: the dual diagram is the same link."""
    widest = _widest(grid, size, axis)
    if widest > MAX_WIDTH:
        return _summed_up(np.empty((0, 4), np.int64), 0)
    steps, under_way = np.empty((size * widest, 4), np.int64), np.empty(widest + 2, np.int64)
    count = width = writhe = 0
    for line in range(size):
        x, o = ends(grid, axis, line)
        left, right = min(x, o), max(x, o)
        opens_left = min(ends(grid, 1 - axis, left)) == line
        opens_right = min(ends(grid, 1 - axis, right)) == line
        first = passed = 0
        for column in under_way[:width]:
            first, passed = first + (column < left), passed + (left < column < right)
        if opens_left and opens_right:
            count = _record(steps, count, CUP, first, width, 0)
            for later in range(width - 1, first - 1, -1):
                under_way[later + 2] = under_way[later]
            under_way[first], first, width = left, first + 1, width + 2
        way = -1 if opens_left and not opens_right else 1  # in which one strand slides under the others
        strand = first if way > 0 else first + passed
        for _ in range(passed):
            count = _record(steps, count, CROSSING, min(strand, strand + way), width, -way)
            under_way[strand] = under_way[strand + way]
            start, stop = ends(grid, 1 - axis, under_way[strand])
            writhe += crossing_sign(x, o, start, stop)
            strand += way
        under_way[strand] = right if way > 0 else left
        if not (opens_left or opens_right):
            count, width = _record(steps, count, CAP, strand, width, 0), width - 2
            for later in range(strand, width):
                under_way[later] = under_way[later + 2]
    return _summed_up(steps[:count], writhe)


@jit
def grid_sweep(rows: Rows) -> Sweep:
    grid, size = grid_of(rows), rows.shape[1]
    down, across = _sweep_along(grid, size, ROWS), _sweep_along(grid, size, COLUMNS)
    return down if down.work <= across.work else across


@jit_inline
def _clockwise(dart: int, slots: int) -> int:
    return dart & ~3 | (dart - slots) & 3


@jit
def _best_strand(heading: Integers, width: int, drawn: Integers, bonus: Integers) -> int:
    """The first of the longest run of strands that head for one new crossing."""
    best, highest = 0, -1
    for first in range(width):
        crossing, run, strand = heading[first] // 4, 1, following(first, width)
        while run < 4 and heading[strand] == _clockwise(heading[first], run):
            run, strand = run + 1, following(strand, width)
        score = run * 2**20 + bonus[crossing]
        if not drawn[crossing] and score > highest:
            best, highest = first, score
    return best


@jit_inline
def _splice(heading: Integers, width: int, position: int, change: int) -> int:
    """Make room for strands at a position, or remove some; return the new width."""
    later = heading[position - min(change, 0) : width].copy()
    for index, dart in enumerate(later):
        heading[position + max(change, 0) + index] = dart
    return width + change


@jit
def _greedy_steps(opposite: Darts, stream: np.uint64) -> Integers:
    """Grow a disk from a random crossing, mostly by those that it reached first; no steps if it gets wide."""
    crossings = len(opposite) // 4
    steps, drawn, bonus = (
        np.empty((8 * crossings, 4), np.int64),
        np.zeros(crossings, np.int64),
        np.zeros(crossings, np.int64),
    )
    heading = np.empty(MAX_WIDTH + 2, np.int64)  # for each strand under way, the dart that it leads to
    stream, start = next_below(stream, crossings)
    stream, noise = next_below(stream, crossings)
    count = width = 0
    for done in range(crossings):
        if not width:
            while drawn[start]:
                start = following(start, crossings)
            count, width = _record(steps, count, CUP, 0, 0, 0), 2
            heading[0], heading[1] = 4 * start, opposite[4 * start]
        strand = _best_strand(heading, width, drawn, bonus)
        dart = heading[strand]
        if heading[following(strand, width)] != _clockwise(dart, 1):
            if width == MAX_WIDTH:
                return steps[:0]
            count, width = (
                _record(steps, count, CUP, strand + 1, width, 0),
                _splice(heading, width, strand + 1, 2),
            )
            heading[strand + 1], heading[strand + 2] = _clockwise(dart, 1), opposite[_clockwise(dart, 1)]
        count, strand = _bring_together(steps, count, heading, width, strand)
        count, drawn[dart // 4] = _record(steps, count, CROSSING, strand, width, 2 * (dart % 2) - 1), 1
        heading[strand], heading[strand + 1] = opposite[_clockwise(dart, 3)], opposite[_clockwise(dart, 2)]
        for slot in range(4):
            reached = opposite[_clockwise(dart, slot)] // 4
            if not bonus[reached]:
                stream, luck = next_below(stream, noise + 1)
                bonus[reached] = crossings - done + luck
        count, width = _cap_all(steps, count, heading, width, opposite, drawn)
    return steps[:count]


@jit
def _bring_together(
    steps: Integers, count: int, heading: Integers, width: int, strand: int
) -> tuple[int, int]:
    """Turn, if a strand is the last and its neighbour the first. Return the count, and its position."""
    if strand < width - 1:
        return count, strand
    _splice(heading, width, 0, 1)
    heading[0] = heading[width]
    return _record(steps, count, TURN, strand, width, 0), 0


@jit
def _cap_all(
    steps: Integers, count: int, heading: Integers, width: int, opposite: Darts, drawn: Integers
) -> tuple[int, int]:
    """Join neighbours that are one edge, between two crossings that are drawn. Return count and width."""
    strand = 0
    while strand < width:
        dart, other = heading[strand], heading[following(strand, width)]
        if other == opposite[dart] and drawn[dart // 4] and drawn[other // 4]:
            count, strand = _bring_together(steps, count, heading, width, strand)
            count, width, strand = (
                _record(steps, count, CAP, strand, width, 0),
                _splice(heading, width, strand, -2),
                0,
            )
        else:
            strand += 1
    return count, width


@jit
def planar_sweep(opposite: Darts, writhe: int) -> Sweep:
    """The best of many orders of the crossings, which is far narrower than a large grid's rows."""
    best, tries = _summed_up(np.empty((0, 4), np.int64), 0), 0
    while tries < min(_MOST_TRIES, best.work / 100):
        sweep, tries = _summed_up(_greedy_steps(opposite, np.uint64(tries)), writhe), tries + 1
        if sweep.work < best.work:
            best = sweep
    return best
