"""A tree of boxes round a polygon's edges. Edges that are near along the curve share a box."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.curves.vectors import MARGIN, Points, Vector, point
from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.grid.moves import following

_FAN = 32  # node k has the children from _FAN * (k + 1) on, and the first _FAN nodes have no parent
_DEPTH = 5
_BIT_OF = np.zeros(37, np.int64)  # powers of two differ modulo 37
_BIT_OF[2 ** np.arange(_FAN) % 37] = np.arange(_FAN)


class Boxes(NamedTuple):
    # [family, side, child], so that the children are compared at once. Sides 3 to 5 are minus the highest.
    lowest: NDArray[np.float64]
    pending: NDArray[np.int64]  # the nodes that a search has yet to open


@jit_inline
def _first_leaf(edges: int) -> int:
    first, leaves = 0, _FAN
    while leaves < edges:
        first, leaves = first + leaves, leaves * _FAN
    return first


@jit
def new_boxes(edges: int) -> Boxes:
    families = (_first_leaf(edges) + edges) // _FAN + 1
    return Boxes(np.empty((families, 6, _FAN)), np.empty(_FAN * _DEPTH, np.int64))


@jit_inline
def _set(boxes: Boxes, node: int, side: int, value: float) -> None:
    boxes.lowest[np.uintp(node) // _FAN, side, np.uintp(node) % _FAN] = value


@jit_inline
def _set_edge(boxes: Boxes, leaf: int, start: Vector, stop: Vector) -> None:
    for axis in range(3):
        _set(boxes, leaf, axis, min(start[axis], stop[axis]))
        _set(boxes, leaf, axis + 3, -max(start[axis], stop[axis]))


@jit_inline
def merge(boxes: Boxes, leaf: int, other: int, start: Vector, stop: Vector) -> None:
    """Two leaves' edges become one, in the first leaf."""
    _set_edge(boxes, leaf, start, stop)
    _set(boxes, other, 0, np.inf)
    while leaf // _FAN != other // _FAN:
        leaf, other = leaf // _FAN - 1, other // _FAN - 1
        for axis in range(3):
            for side, value in ((axis, stop[axis]), (axis + 3, -stop[axis])):
                _set(boxes, leaf, side, min(boxes.lowest[leaf // _FAN, side, leaf % _FAN], value))


@jit_without_allocation
def fill(boxes: Boxes, points: Points, edges: int) -> int:
    """Return the first edge's leaf."""
    first = _first_leaf(edges)
    families = (first + edges - 1) // _FAN + 1
    for family in range(families):
        for side in range(6):
            for child in range(_FAN):
                boxes.lowest[family, side, child] = np.inf
    for edge in range(edges):
        _set_edge(boxes, first + edge, point(points, edge), point(points, following(edge, edges)))
    for family in range(families - 1, 0, -1):
        for side in range(6):
            least = np.inf
            for child in range(_FAN):
                least = min(least, boxes.lowest[family, side, child])
            _set(boxes, family - 1, side, least)
    return first


@jit_inline
def open_node(boxes: Boxes, node: int, waiting: int, low: Vector, high: Vector) -> int:
    """Add the children that come near a box to the `waiting` nodes, and count them anew. The root is -1."""
    family, near = np.uintp(node + 1), 0
    for child in range(boxes.lowest.shape[2]):  # a loop of known length would be unrolled, not vectorised
        is_near = True
        for axis in range(3):
            is_near &= boxes.lowest[family, axis, child] <= MARGIN + high[axis]
            is_near &= boxes.lowest[family, axis + 3, child] <= MARGIN - low[axis]
        near |= (1 if is_near else 0) << child
    while near:
        boxes.pending[np.uintp(waiting)] = (
            _FAN * (node + 1) + _BIT_OF[np.uint32(near & -near) % np.uint32(37)]
        )
        near, waiting = near & (near - 1), waiting + 1
    return waiting
