"""What keeps two parallel lines apart.

Lines whose edges interleave cannot pass each other. So the lines `start` and `start + span` can be made
neighbours by exchanges along their own axis just when no chain of interleaving lines leads from one to the
other. The lines on such chains are the blockers. Sets of lines are bits, counted on from a line round the
torus, so nothing here sees further than WINDOW lines.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.moves import Grid, O, X, ends, interleave, share_an_end

WINDOW = 62

Bits = NDArray[np.int64]
Counts = NDArray[np.float32]


@jit_inline
def count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@jit_inline
def has(bits: Bits, line: int, gap: int) -> int:
    return (bits[np.uintp(line)] >> gap) & 1


@jit_inline
def can_link(grid: Grid, axis: int, a: int, b: int) -> bool:
    """Whether two lines start or stop interleaving when an end of one passes an end of the other."""
    (x, o), (other_x, other_o) = ends(grid, axis, a), ends(grid, axis, b)
    return (a != b) & (not share_an_end(x, o, other_x, other_o))


@jit
def find_chains(grid: Grid, size: int, axis: int, links: Bits, reach: Bits) -> None:
    """Fill `links` and `reach` [2 * size], which go twice round the torus.

    Bit `gap` of `links[line]` says that the line interleaves with `line + gap`; of `reach[line]`, that a
    chain leads there.
    """
    x, o = np.empty(2 * size, np.int32), np.empty(2 * size, np.int32)
    for line in range(size):
        x[line] = x[line + size] = grid[axis, X, line]
        o[line] = o[line + size] = grid[axis, O, line]
        links[line], reach[line] = 0, 1
    gaps = min(size, WINDOW + 1)
    for gap in range(1, gaps):
        for line in range(size):
            other = np.uintp(line + gap)
            links[line] |= np.int64(interleave(x[line], o[line], x[other], o[other])) << gap
    for line in range(size):
        links[line + size] = links[line]
    for gap in range(gaps):
        for line in range(size):
            reach[line] |= (links[np.uintp(line + gap)] << gap) * has(reach, line, gap)
    for line in range(size):
        reach[line + size] = reach[line]


@jit_inline
def measure(reach: Bits, start: int, span: int) -> tuple[int, int, int]:
    """The blockers between two lines, the fewest exchanges that clear the other lines out, and which way.

    Bit `gap` of the third result says that exchanging line `start + gap` with the next is one of those
    exchanges. Lines chained to the first line must leave past the second, and the other way round; a free
    line leaves by the side where it has fewer of those to pass.
    """
    behind, ahead = reach[np.uintp(start)], 1 << span  # the lines chained to the first, and to the second
    blockers = ahead_left = 0
    for gap in range(1, span):
        chained = has(reach, start + gap, span - gap)
        ahead |= chained << gap
        blockers += chained & (behind >> gap)
        ahead_left += chained
    cost, behind_seen = span - 1, 0
    must_sink, must_rise = behind & ~ahead | 1, ahead & ~behind | 1 << span
    may_sink, may_rise = must_sink, must_rise
    for gap in range(1, span):
        free = ~(behind | ahead) >> gap & 1
        cost += free * min(behind_seen, ahead_left) + (must_rise >> gap & 1) * behind_seen
        may_rise |= (free & (behind_seen <= ahead_left)) << gap
        may_sink |= (free & (behind_seen >= ahead_left)) << gap
        behind_seen += behind >> gap & 1
        ahead_left -= ahead >> gap & 1
    steps = (must_sink & may_rise >> 1) | (may_sink & must_rise >> 1)
    return blockers, cost, steps & ((1 << span) - 1) if span > 1 else 0


@jit_inline
def count_chains(links: Bits, start: int, span: int, from_first: Counts, to_second: Counts) -> None:
    """For each gap up to `span`, count the chains from `start` to that line, and from it to the last."""
    for gap in range(span + 1):
        from_first[gap], to_second[gap] = gap == 0, gap == span
    for gap in range(span):
        if from_first[gap]:
            for later in range(gap + 1, span + 1):
                from_first[np.uintp(later)] += from_first[gap] * has(links, start + gap, later - gap)
        last = span - gap
        if to_second[last]:
            for earlier in range(last):
                to_second[earlier] += to_second[last] * has(links, start + earlier, last - earlier)
