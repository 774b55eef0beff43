"""Undo every kink and every pair of crossings that Reidemeister's second move removes, in linear time.

Stored certificates rest on the order in which this goes, and on how it numbers what is left.
"""

import numpy as np

from knotgym.codes.drawn_code import DrawnCode, draw_pd
from knotgym.codes.layout import Darts, turn
from knotgym.codes.pd import MAX_CROSSINGS, label_cycles
from knotgym.codes.planar import grid_darts
from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.components import count_components
from knotgym.grid.crossings import count_crossings
from knotgym.grid.moves import Rows
from knotgym.passes.moves import summands
from knotgym.passes.sequence import Passes, trace

MOST_CROSSINGS = 1_000_000  # of a grid; they take 100 MB
_GONE = -1


@jit_inline
def _dissolve(opposite: Darts, crossing: int, pending: Darts, count: int) -> int:
    """Join up the two strands without their crossing, add their ends to `pending`, and return its count."""
    for dart in (4 * crossing, 4 * crossing + 1):
        one, other = opposite[dart], opposite[dart + 2]
        opposite[one], opposite[other] = other, one
        opposite[dart] = opposite[dart + 2] = _GONE
        pending[count], pending[count + 1] = one, other
        count += 2
    return count


@jit
def tidy(opposite: Darts) -> Darts:
    """The crossings that are left, in their order. A component with none is lost. Spoils `opposite`."""
    pending = np.empty(len(opposite) + 1, np.int32)  # darts whose edge may lie beside such a face
    for first in range(len(opposite)):
        pending[0], count = first, 1
        while count:
            count -= 1
            dart = pending[count]
            other = opposite[dart]
            if other == _GONE:
                continue
            if other == turn(dart, 1):
                count = _dissolve(opposite, dart // 4, pending, count)
            elif dart % 2 == other % 2 and opposite[turn(dart, 1)] == turn(other, 3) and dart ^ other > 3:
                count = _dissolve(
                    opposite, other // 4, pending, _dissolve(opposite, dart // 4, pending, count)
                )
    renumbered, left = pending, 0
    for dart in range(len(opposite)):
        renumbered[dart] = left
        left += opposite[dart] != _GONE
    for dart in range(len(opposite)):
        if opposite[dart] != _GONE:
            opposite[renumbered[dart]] = renumbered[opposite[dart]]
    return opposite[:left]


def _tidy_darts(rows: Rows) -> Darts | None:
    crossings = count_crossings(rows)
    return tidy(grid_darts(rows, crossings)) if crossings <= MOST_CROSSINGS else None


def take_apart(rows: Rows) -> list[Passes] | None:
    """The summands of a knot's tidied grid; None if it has too many crossings.

    The passes count from the first one below that is left, from row 0 on.
    """
    opposite = _tidy_darts(rows)
    if opposite is None:
        return None
    return summands(trace(opposite)) if len(opposite) else []


def tidy_drawing(drawn: DrawnCode, most_left: int = MAX_CROSSINGS) -> DrawnCode | None:
    """A knot's or a link's code, tidied and drawn anew; None if too many crossings are left."""
    opposite = _tidy_darts(drawn.rows)
    if opposite is None or len(opposite) > 4 * most_left:
        return None
    pd = np.minimum(opposite, np.arange(len(opposite))).reshape(-1, 4)
    lost = count_components(drawn.rows) - label_cycles(opposite, 2, np.empty_like(opposite)) // 2
    redrawn = draw_pd(pd, links=True, loops=lost)
    return drawn._replace(rows=redrawn.rows, floor=max(drawn.floor, redrawn.floor))
