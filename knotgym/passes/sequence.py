"""A knot's diagram on the sphere as one array, with an entry for each pass through a crossing, in order.

An entry is 4 * the other pass through that crossing + POSITIVE if the crossing is + OVER if this pass is on
top. Edge e leads into pass e. Its *sides* are numbered 2e on the left and 2e + 1 on the right.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.embedding import passes_to_pd
from knotgym.codes.layout import Darts
from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.grid.moves import following

Passes: TypeAlias = NDArray[np.int32]
Sides: TypeAlias = NDArray[np.int32]

OVER, POSITIVE, FLAGS = 1, 2, 3


@jit_inline
def partner_of(passes: Passes, here: int) -> int:
    return passes[np.uintp(here)] >> 2


@jit
def trace(opposite: Darts) -> Passes:
    """The passes of a knot, from the one that arrives at dart 0."""
    passes = np.empty(len(opposite) // 2, np.int32)
    pass_at = np.empty(len(opposite), np.int32)  # -1 at the darts by which the knot leaves
    dart = 0
    for here in range(len(passes)):
        pass_at[dart], pass_at[dart ^ 2] = here, -1
        dart = opposite[dart ^ 2]
    for first in range(0, len(opposite), 4):
        under, over = max(pass_at[first], pass_at[first + 2]), max(pass_at[first + 1], pass_at[first + 3])
        sign = POSITIVE * ((pass_at[first] < 0) == (pass_at[first + 3] < 0))
        passes[under], passes[over] = 4 * over + sign, 4 * under + sign + OVER
    return passes


def to_pd(passes: Passes) -> NDArray[np.int64]:
    """With labels from 1 along the knot."""
    return 1 + passes_to_pd((passes >> 2).astype(np.int64), passes & OVER > 0, passes & POSITIVE > 0)


def joined(summands: Sequence[Passes]) -> Passes:
    """The connected sum."""
    lengths = np.array([len(passes) for passes in summands], np.int32)
    offsets = np.repeat(np.cumsum(lengths, dtype=np.int32) - lengths, lengths)
    return np.concatenate([np.empty(0, np.int32), *summands]) + 4 * offsets


@jit_without_allocation
def link_sides(passes: Passes, next_side: Sides) -> None:
    """Fill in the side that follows each one anticlockwise round its face."""
    for here in range(len(passes)):
        other = partner_of(passes, here)
        onwards, back = 2 * following(other, len(passes)), 2 * other + 1
        crosses_leftwards = passes[here] & FLAGS in (0, OVER | POSITIVE)
        next_side[2 * here] = onwards if crosses_leftwards else back
        next_side[2 * following(here, len(passes)) + 1] = back if crosses_leftwards else onwards


@jit
def is_planar(passes: Passes) -> bool:
    """By Euler's formula, there must be 2 faces more than crossings."""
    next_side, faces = np.empty(2 * len(passes), np.int32), 0
    link_sides(passes, next_side)
    for side in range(len(next_side)):
        faces += next_side[side] >= 0
        while next_side[side] >= 0:
            after = next_side[side]
            next_side[side], side = -1, after
    return len(passes) == 0 or faces == len(passes) // 2 + 2


@jit_without_allocation
def is_alternating(passes: Passes) -> bool:
    for here in range(1, len(passes)):
        if not (passes[here] ^ passes[here - 1]) & OVER:
            return False
    return True
