"""Whether two planar diagrams of links differ only in how their crossings are numbered."""

import numpy as np

from knotgym.codes.layout import Darts
from knotgym.compiled.jit import jit

_MOST_STEPS = 2**29  # a few seconds, and enough for any two diagrams of 20,000 crossings
_UNMATCHED = -1


@jit
def _match_piece(opposite: Darts, other: Darts, image: Darts, source: Darts, piece: Darts) -> int:
    """Spread the match of crossing `piece[0]` over its connected piece, or undo it. Returns the steps."""
    done, count = 0, 1
    while done < count:
        for slot in range(4):
            here, there = opposite[4 * piece[done] + slot], other[4 * image[piece[done]] + slot]
            if image[here // 4] == _UNMATCHED and source[there // 4] == _UNMATCHED:
                image[here // 4], source[there // 4], piece[count] = there // 4, here // 4, here // 4
                count += 1
            if 4 * image[here // 4] + here % 4 != there:
                for crossing in piece[:count]:
                    source[image[crossing]] = _UNMATCHED
                    image[crossing] = _UNMATCHED
                return count
        done += 1
    return count


@jit
def is_isomorphic(opposite: Darts, other: Darts) -> bool:
    """For diagrams of equally many crossings. Slots must agree, so signs and directions do.

    True is always proved. False may also mean that two huge, nearly periodic diagrams used up the steps.
    """
    crossings = len(opposite) // 4
    image, source = np.full(crossings, _UNMATCHED, np.int32), np.full(crossings, _UNMATCHED, np.int32)
    piece, steps = np.empty(crossings, np.int32), 0
    for first in range(crossings):
        candidate = 0
        while image[first] == _UNMATCHED:
            if candidate == crossings or steps > _MOST_STEPS:
                return False
            if source[candidate] == _UNMATCHED:
                image[first], source[candidate], piece[0] = candidate, first, first
                steps += _match_piece(opposite, other, image, source, piece)
            candidate, steps = candidate + 1, steps + 1
    return True
