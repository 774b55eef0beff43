"""The two moves on passes: reroute a strand, and take a sum apart.

Stored certificates rest on how each numbers its results.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.grid.moves import wrap
from knotgym.passes.sequence import FLAGS, OVER, POSITIVE, Passes, Sides, partner_of

# A proof's steps are SPLIT, DONE, or a rerouting: its first pass, its passes, its new crossings, their sides.
SPLIT, DONE = -1, -2
REROUTING_FIELDS = 3
MOST_PASSES = 10_000  # of a summand that moves are made on, since each takes time in proportion
FEWEST_KNOTTED_PASSES = 6
_GONE = -1


@jit_inline
def is_on_strand(edge: int, first: int, count: int, length: int) -> bool:
    """Whether an edge touches one of the `count` passes from `first`, of `length` in all."""
    return wrap(edge - first, length) <= count


@jit_without_allocation
def reroute(passes: Passes, first: int, count: int, route: Sides, into: Passes, scratch: Passes) -> int:
    """Lift off a strand that lies all on top, or all below, and lay it down across the sides of `route`.

    What stays is an arc in the sphere, and every way to close it from above gives the same knot.
    Writes the result and returns its length. `scratch` is [2, len(passes)] or wider.
    """
    length, level = len(passes), passes[first] & OVER
    moved_to, crossed_at = scratch[0], scratch[1]
    for here in range(length):
        moved_to[here], crossed_at[here] = 0, _GONE
    for step in range(count):
        here = wrap(first + step, length)
        moved_to[here] = moved_to[partner_of(passes, here)] = _GONE
    for side in route:
        crossed_at[side >> 1] = 0
    written = new_first = 0
    for here in range(length):
        if crossed_at[here] != _GONE:
            crossed_at[here], written = written, written + 1
        if here == first:
            new_first, written = written, written + len(route)
        if moved_to[here] != _GONE:
            moved_to[here], written = written, written + 1
    for here in range(length):
        if moved_to[here] != _GONE:
            into[moved_to[here]] = 4 * moved_to[partner_of(passes, here)] + (passes[here] & FLAGS)
    for step, side in enumerate(route):
        own, other, sign = new_first + step, crossed_at[side >> 1], POSITIVE * (level ^ side & 1)
        into[own], into[other] = 4 * other + sign + level, 4 * own + sign + OVER - level
    return written


@jit
def separate(passes: Passes) -> tuple[Passes, NDArray[np.int32]]:
    """The summands of 3 crossings or more, end to end in the order of their last passes, and their ends.

    A summand is a group of crossings whose passes interleave. The groups still open form a stack.
    """
    length = len(passes)
    flat, ends = np.empty(length, np.int32), np.empty(length // FEWEST_KNOTTED_PASSES, np.int32)
    scratch = np.empty((4, length), np.int32)
    held, place_of, group_start, group_last = scratch[0], scratch[1], scratch[2], scratch[3]
    holding = groups = written = count = 0
    for here in range(length):
        other = partner_of(passes, here)
        held[holding], place_of[here] = here, holding
        holding += 1
        if other > here:
            group_start[groups], group_last[groups] = place_of[here], other
            groups += 1
            continue
        while group_start[groups - 1] > place_of[other]:
            groups -= 1
            group_last[groups - 1] = max(group_last[groups - 1], group_last[groups])
        if group_last[groups - 1] == here:
            groups -= 1
            start = group_start[groups]
            if holding - start >= FEWEST_KNOTTED_PASSES:
                for member in held[start:holding]:
                    flat[written] = 4 * (place_of[partner_of(passes, member)] - start) + (
                        passes[member] & FLAGS
                    )
                    written += 1
                ends[count], count = written, count + 1
            holding = start
    return flat, ends[:count]


def summands(passes: Passes) -> list[Passes]:
    """The diagram's prime pieces, without those too small to be knotted."""
    flat, ends = separate(passes)
    stops = ends.tolist()
    return [flat[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]
