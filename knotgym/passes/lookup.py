"""Find a diagram among the table's, by a code that spells it out in full."""

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.pd import is_knot_code
from knotgym.compiled.jit import jit, jit_without_allocation
from knotgym.grid.moves import wrap
from knotgym.passes.sequence import OVER, POSITIVE, Passes, partner_of, trace
from knotgym.table.minimal_diagrams import Codes, Images

MOST_TABLE_PASSES = 26
UNKNOWN = -1
_LEVEL_BITS = 12


@jit_without_allocation
def canonical_code(passes: Passes) -> tuple[np.uint64, bool]:
    """The least of a planar diagram's DT codes, and whether the crossing that it starts from is positive.

    This is no hash. For every second pass, four bits say how far on its partner is; the last 12 bits say
    which of those passes are on another level than the first. A prime diagram has no more to it than that
    sign, but for its direction and the side of the sphere that it is seen from.
    """
    length, crossings = len(passes), len(passes) // 2
    all_gaps, all_levels, top = (1 << 4 * crossings) - 1, (1 << crossings) - 1, crossings - 1
    least, start = ~np.uint64(0), 0
    for reading in range(4):
        here, way = reading & 1, 1 - (reading & 2)
        gaps = levels = 0
        for _ in range(crossings):
            gaps = gaps << 4 | (wrap(way * (partner_of(passes, here) - here), length) + 1) >> 1
            levels = levels << 1 | passes[here] & OVER
            here = wrap(here + 2 * way, length)
        for _ in range(crossings):
            code = np.uint64(gaps) << np.uint64(_LEVEL_BITS) | np.uint64(
                levels ^ all_levels * (levels >> top)
            )
            if code < least:
                least, start = code, here
            gaps, levels = (
                (gaps << 4 | gaps >> 4 * top) & all_gaps,
                (levels << 1 | levels >> top) & all_levels,
            )
            here = wrap(here + 2 * way, length)
    return least, passes[start] & POSITIVE > 0


def dt_code(code: int) -> list[int]:
    """The DT code that a `canonical_code` spells."""
    gaps = f"{code >> _LEVEL_BITS:x}"
    levels = f"{code % 2**_LEVEL_BITS:0{len(gaps)}b}"
    return [
        (2 * ((index + int(gap, 16) - 1) % len(gaps)) + 2) * (1 - 2 * int(level))
        for index, (gap, level) in enumerate(zip(gaps, levels, strict=True))
    ]


@jit_without_allocation
def look_up(passes: Passes, codes: Codes, images: Images) -> int:
    """2 * the table's knot + 1 if a planar diagram is of its mirror image; or UNKNOWN."""
    if not 0 < len(passes) <= MOST_TABLE_PASSES:
        return UNKNOWN
    code, is_positive = canonical_code(passes)
    low, count = 0, len(codes)
    while count > 1:  # np.searchsorted takes a second to compile
        half = count // 2
        low, count = low + half * (codes[np.uintp(low + half)] <= code), count - half
    return images[low] ^ (not is_positive) if codes[low] == code else UNKNOWN


@jit
def look_up_pds(pds: NDArray[np.int64], codes: Codes, images: Images) -> NDArray[np.int32]:
    """`look_up` for PD codes [count, 4 * crossings], which may be anything."""
    found, opposite = np.empty(len(pds), np.int32), np.empty(pds.shape[1], np.int32)
    for index in range(len(pds)):
        is_knot = is_knot_code(pds[index], opposite)
        found[index] = look_up(trace(opposite), codes, images) if is_knot else UNKNOWN
    return found
