"""Lay a Gauss sequence out in the plane, in close to linear time.

The knot meets its crossings in `passes` 0, 1, 2, ...; `partner[p]` is the other pass through the crossing of
pass p, and `over[p]` says whether p is on top. Edge p leads into pass p.

The method is Dehn's. Smooth every crossing so that one simple closed curve is left. Each crossing is then a
chord of that curve, inside or outside it, and chords that interleave must lie on opposite sides. A chord's
side gives its crossing's sign. Each group of interleaving chords is a summand, and can be flipped alone.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_NONE = -1


@jit
def _root(parent: Integers, item: int) -> int:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@jit
def unite(parent: Integers, item: int, other: int) -> bool:
    """Join two sets, and say whether they were apart."""
    item, other = _root(parent, item), _root(parent, other)
    parent[max(item, other)] = min(item, other)
    return item != other


@jit
def _smooth(partner: Integers) -> tuple[Integers, Flags]:
    """The pass by which the simple curve enters at each step, and the passes at which it turns back."""
    passes = len(partner)
    circle = np.arange(passes)
    for edge in range(passes):
        unite(circle, edge, (partner[edge] + 1) % passes)
    # Smoothing against the orientation fuses two Seifert circles.
    turns_back = np.empty(passes, np.bool_)
    for here in range(passes):
        if here < partner[here]:
            turns_back[here] = turns_back[partner[here]] = unite(circle, here, partner[here])
    tour = np.empty(passes, np.int64)
    here, direction = 0, 1
    for step in range(passes):
        tour[step] = here
        direction = -direction if turns_back[here] else direction
        here = (partner[here] + direction) % passes
    return tour, turns_back


@jit
def _assign_sides(tour: Integers, partner: Integers, sides: Integers) -> bool:
    """Unite the claims 2 * chord + side that must hold together; False if no planar layout exists.

    A chord is named by the pass that enters it. Open chords form a stack of runs, each all on one side.
    """
    passes = len(tour)
    top, bottom = np.empty(passes, np.int64), np.empty(passes, np.int64)  # of each run
    below = np.empty(passes, np.int64)  # the next chord of the same run
    visits = np.zeros(passes, np.int64)
    runs = 0
    for chord in tour:
        if visits[partner[chord]]:
            return False  # the strands would touch here without crossing
        visits[chord] += 1
        if visits[chord] == 1:
            top[runs], bottom[runs], below[chord] = chord, chord, _NONE
            runs += 1
            continue
        # Every open chord above this one interleaves with it, so they all become one run on the other side.
        new_top, new_bottom = top[runs - 1], _NONE
        while top[runs - 1] != chord:
            runs -= 1
            unite(sides, 2 * chord, 2 * top[runs] + 1)
            unite(sides, 2 * chord + 1, 2 * top[runs])
            if runs == 0 or _root(sides, 2 * chord) == _root(sides, 2 * chord + 1):
                return False
            if new_bottom != _NONE:
                below[new_bottom] = top[runs]
            new_bottom = bottom[runs]
        top[runs - 1] = below[chord]
        runs -= below[chord] == _NONE
        if new_bottom != _NONE:
            top[runs], bottom[runs] = new_top, new_bottom
            runs += 1
    return True


@jit
def embed(partner: Integers, over: Flags, positive: Flags, summand: Integers) -> bool:
    """Fill in each pass's crossing sign and the first pass of its summand; False if there is no layout.

    Of a summand's two mirror images, this takes the one whose first crossing is positive if entered below.
    """
    passes = len(partner)
    tour, turns_back = _smooth(partner)
    sides = np.arange(2 * passes)
    if not _assign_sides(tour, partner, sides):
        return False
    for chord in tour:
        inside, outside = _root(sides, 2 * chord), _root(sides, 2 * chord + 1)
        sign = (inside < outside) ^ turns_back[chord] ^ over[chord]
        positive[chord] = positive[partner[chord]] = sign
        summand[chord] = summand[partner[chord]] = inside // 2
    first, flipped = np.empty(passes, np.int64), np.empty(passes, np.bool_)
    first[:] = _NONE
    for here in range(passes):
        group = summand[here]
        if first[group] == _NONE:
            first[group], flipped[group] = here, positive[here] == over[here]
        summand[here], positive[here] = first[group], positive[here] ^ flipped[group]
    return True


@jit
def passes_to_pd(partner: Integers, over: Flags, positive: Flags) -> Integers:
    passes = len(partner)
    pd = np.empty((passes // 2, 4), np.int64)
    crossing = 0
    for under in range(passes):
        if not over[under]:
            over_in = 3 if positive[under] else 1
            pd[crossing, 0], pd[crossing, 2] = under, (under + 1) % passes
            pd[crossing, over_in], pd[crossing, 4 - over_in] = partner[under], (partner[under] + 1) % passes
            crossing += 1
    return pd
