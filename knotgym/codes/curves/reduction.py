"""Shorten a polygon by cutting each corner whose triangle nothing else meets.

This is the reduction of Koniaris and Muthukumar, and of Taylor. It keeps the knot type. It also keeps any two
edges that touch, since neither one's triangles are clear.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.curves.boxes import Boxes, fill, merge, open_node
from knotgym.codes.curves.vectors import (
    MARGIN,
    Points,
    Vector,
    cross,
    dot,
    lower,
    minus,
    point,
    put,
    taxicab,
    times,
    upper,
)
from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.grid.moves import following

NEVER_KNOTTED = 5  # edges
MOST_WORK = 200_000_000  # boxes opened and edges tested: several seconds

Indices = NDArray[np.int64]


@jit_inline
def _separates(axis: Vector, b: Vector, c: Vector, p: Vector, q: Vector) -> bool:
    """Whether the triangle 0bc and the edge pq lie apart along an axis. A badly rounded axis is as good."""
    at_b, at_c, at_p, at_q = dot(axis, b), dot(axis, c), dot(axis, p), dot(axis, q)
    gap = max(min(at_p, at_q) - max(0.0, at_b, at_c), min(0.0, at_b, at_c) - max(at_p, at_q))
    return gap > MARGIN * taxicab(axis) + 1e-300  # past which products underflow


@jit_inline
def _share(along: float, whole: float) -> float:
    return min(max(along / whole, 0.0), 1.0) if whole > 0 else 0.0


@jit
def _shortest_way(a: Vector, b: Vector, p: Vector, q: Vector) -> Vector:
    """From the edge ab to the edge pq."""
    u, v, w = minus(b, a), minus(q, p), minus(p, a)
    uu, uv, vv, uw, vw = dot(u, u), dot(u, v), dot(v, v), dot(u, w), dot(v, w)
    along_v = _share(_share(uw * vv - vw * uv, uu * vv - uv * uv) * uv - vw, vv)
    return minus(minus(w, times(v, -along_v)), times(u, _share(uw + along_v * uv, uu)))


@jit
def _is_apart(a: Vector, b: Vector, c: Vector, p: Vector, q: Vector) -> bool:
    """True only if the edge pq misses the triangle abc, which may be flat."""
    a, b, c, p, q = (0.0, 0.0, 0.0), minus(b, a), minus(c, a), minus(p, a), minus(q, a)
    edge = minus(q, p)
    if (
        _separates(cross(b, c), b, c, p, q)
        | _separates(cross(b, edge), b, c, p, q)
        | _separates(cross(c, edge), b, c, p, q)
        | _separates(cross(minus(c, b), edge), b, c, p, q)
    ):
        return True
    for start, stop in ((a, b), (b, c), (c, a)):  # for an edge in the triangle's plane, as on a lattice
        if _separates(_shortest_way(start, stop, p, q), b, c, p, q):
            return True
    return False


@jit_inline
def _can_cut(points: Points, after: Indices, before: int, boxes: Boxes, leaves: int) -> tuple[bool, int]:
    """Whether the triangle of the two edges after the edge `before` is clear, and the work of telling."""
    first = after[before]
    second = after[first]
    last = after[second]
    a, b, c = point(points, first), point(points, second), point(points, last)
    low, high = lower(lower(a, b), c), upper(upper(a, b), c)
    waiting, work = open_node(boxes, -1, 0, low, high), 1
    while waiting:
        waiting, work = waiting - 1, work + 1
        edge = boxes.pending[np.uintp(waiting)] - leaves
        if edge < 0:
            waiting = open_node(boxes, edge + leaves, waiting, low, high)
        elif not ((edge == before) | (edge == first) | (edge == second) | (edge == last)) and not _is_apart(
            a, b, c, point(points, edge), point(points, after[np.uintp(edge)])
        ):
            return False, work
    # An edge that enters from a corner either meets the far side, or leaves the next edge inside.
    start, stop = point(points, before), point(points, after[last])
    return _is_apart(b, c, c, start, a) and _is_apart(a, b, b, c, stop), work


@jit_without_allocation
def reduce_polygon(points: Points, numbers: Indices, after: Indices, boxes: Boxes) -> int:
    """Move the points that stay to the front, each with its number, and count them. `after` is scratch."""
    count, work, is_done = len(points), 0, False
    while count > NEVER_KNOTTED and not is_done and work < MOST_WORK:
        leaves, left = fill(boxes, points, count), count
        for index in range(count):
            after[index] = following(index, count)
        before, first = count - 1, 0
        while first < count and left > NEVER_KNOTTED and work < MOST_WORK:
            second = after[first]
            is_clear, cost = _can_cut(points, after, before, boxes, leaves)
            if is_clear:
                after[first], after[second], left = after[second], -1, left - 1
                merge(
                    boxes, leaves + first, leaves + second, point(points, first), point(points, after[first])
                )
            before, first, work = first, first + 1 + is_clear, work + cost
        kept = 0
        for index in range(count):
            if after[index] >= 0:
                put(points, kept, point(points, index))
                numbers[kept], kept = numbers[index], kept + 1
        count, is_done = kept, kept == count
    return count
