"""A tree of boxes round a polygon's edges. Edges that are near along the curve share a box."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.curves.vectors import MARGIN, Points, Vector, lower, point, put, upper
from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.grid.moves import following

_FAN = 8  # node k has the children from _FAN * (k + 1) on, and the first _FAN nodes have no parent
_DEPTH = 8
_NOWHERE, _EVERYWHERE = (np.inf, np.inf, np.inf), (-np.inf, -np.inf, -np.inf)


class Boxes(NamedTuple):
    lows: Points
    highs: Points
    pending: NDArray[np.int64]  # the nodes that a search has yet to open


@jit_inline
def first_leaf(edges: int) -> int:
    first, leaves = 0, _FAN
    while leaves < edges:
        first, leaves = first + leaves, leaves * _FAN
    return first


@jit
def new_boxes(edges: int) -> Boxes:
    nodes = first_leaf(edges) + edges + _FAN
    return Boxes(np.empty((nodes, 3)), np.empty((nodes, 3)), np.empty(_FAN * _DEPTH, np.int64))


@jit_inline
def empty(boxes: Boxes, node: int) -> None:
    put(boxes.lows, node, _NOWHERE)
    put(boxes.highs, node, _EVERYWHERE)


@jit_inline
def _widen(boxes: Boxes, node: int, low: Vector, high: Vector) -> None:
    put(boxes.lows, node, lower(point(boxes.lows, node), low))
    put(boxes.highs, node, upper(point(boxes.highs, node), high))


@jit_inline
def enclose(boxes: Boxes, leaf: int, start: Vector, stop: Vector) -> None:
    """Put an edge in a leaf."""
    empty(boxes, leaf)
    while leaf >= 0:
        _widen(boxes, leaf, lower(start, stop), upper(start, stop))
        leaf = leaf // _FAN - 1


@jit_without_allocation
def fill(boxes: Boxes, points: Points, edges: int) -> int:
    """Return the first edge's leaf."""
    first = first_leaf(edges)
    for node in range(first + edges + _FAN):
        empty(boxes, node)
    for edge in range(edges):
        start, stop = point(points, edge), point(points, following(edge, edges))
        _widen(boxes, first + edge, lower(start, stop), upper(start, stop))
    for node in range(first + edges - 1, _FAN - 1, -1):
        _widen(boxes, node // _FAN - 1, point(boxes.lows, node), point(boxes.highs, node))
    return first


@jit_inline
def open_node(boxes: Boxes, node: int, waiting: int, low: Vector, high: Vector) -> int:
    """Add the children that come near a box to the `waiting` nodes, and count them anew. The root is -1."""
    for child in range(_FAN * (node + 1), _FAN * (node + 2)):
        least, most = point(boxes.lows, child), point(boxes.highs, child)
        is_near = True
        for axis in range(3):
            is_near &= (least[axis] <= high[axis] + MARGIN) & (low[axis] - MARGIN <= most[axis])
        boxes.pending[np.uintp(waiting)] = child
        waiting += is_near
    return waiting
