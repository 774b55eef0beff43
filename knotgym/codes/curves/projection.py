"""A polygon's crossings, seen from a direction in which each of them is beyond doubt."""

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.curves.boxes import Boxes, fill, open_node
from knotgym.codes.curves.reduction import MOST_WORK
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
    times,
    upper,
)
from knotgym.codes.embedding import passes_to_pd
from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.moves import following

SEEN, IN_DOUBT, TOO_COMPLEX = range(3)
# Of a pass through a crossing: its edge, how far along that it lies, give or take, and two flags.
_EDGE, _ALONG, _ERROR, _IS_OVER, _IS_POSITIVE, _FIELDS = range(6)

Passes = NDArray[np.float64]  # passes 2k and 2k + 1 are those of one crossing


@jit
def turn_to_view(points: Points, view: int, turned: Points) -> None:
    """Rotate so that z points to the viewer. The views spiral round the sphere, and suit no lattice."""
    height, angle = (0.3 + view * 0.7548776662466927) % 1, 1 + view * 2.399963229728653
    right = (np.cos(angle), np.sin(angle), 0.0)
    towards = minus(times((-right[1], right[0], 0.0), np.sqrt(1 - height**2)), (0.0, 0.0, -height))
    up = cross(towards, right)
    for index in range(len(points)):
        here = point(points, index)
        put(turned, index, (dot(here, right), dot(here, up), dot(here, towards)))


@jit_inline
def _sides(a: Vector, b: Vector, p: Vector, q: Vector) -> tuple[float, float, float]:
    """How far p and q lie to the left of ab in the picture, times its length, and a bound on the error."""
    line, to_p, to_q = minus(b, a), minus(p, a), minus(q, a)
    reach = abs(line[0]) + abs(line[1]) + max(abs(to_p[0]) + abs(to_p[1]), abs(to_q[0]) + abs(to_q[1]))
    return cross(line, to_p)[2], cross(line, to_q)[2], MARGIN * (reach + MARGIN)


@jit_inline
def _meet(points: Points, edge: int, other: int, passes: Passes, count: int) -> int:
    """Add the two passes if these edges cross, and return how many there are now; or -1 if in doubt."""
    a, b = point(points, edge), point(points, following(edge, len(points)))
    p, q = point(points, other), point(points, following(other, len(points)))
    (at_p, at_q, error), (at_a, at_b, other_error) = _sides(a, b, p, q), _sides(p, q, a, b)
    is_sure, other_is_sure = min(abs(at_p), abs(at_q)) > error, min(abs(at_a), abs(at_b)) > other_error
    if (is_sure & ((at_p > 0) == (at_q > 0))) | (other_is_sure & ((at_a > 0) == (at_b > 0))):
        return count
    if not (is_sure and other_is_sure):
        return -1
    along, other_along = at_a / (at_a - at_b), at_p / (at_p - at_q)
    slack, other_slack = other_error / abs(at_a - at_b), error / abs(at_p - at_q)
    rise, other_rise = b[2] - a[2], q[2] - p[2]
    gap = (a[2] + along * rise) - (p[2] + other_along * other_rise)
    if abs(gap) <= MARGIN + slack * abs(rise) + other_slack * abs(other_rise):
        return -1
    is_positive = (gap > 0) == (at_q > 0)
    for index, fields in enumerate(
        ((edge, along, slack, gap > 0), (other, other_along, other_slack, gap < 0))
    ):
        new = passes[count + index]
        new[_EDGE], new[_ALONG], new[_ERROR], new[_IS_OVER] = fields
        new[_IS_POSITIVE] = is_positive
    return count + 2


@jit
def _find_passes(points: Points, boxes: Boxes) -> tuple[int, int, int, Passes]:
    """The outcome, two edges that are in doubt, and the passes."""
    edges, count, work = len(points), 0, 0
    leaves, passes = fill(boxes, points, edges), np.empty((min(edges**2, 2 * MAX_CROSSINGS + 2), _FIELDS))
    for edge in range(edges):
        start, stop = point(points, edge), point(points, following(edge, edges))
        low, high = minus(lower(start, stop), (0.0, 0.0, 4.0)), minus(upper(start, stop), (0.0, 0.0, -4.0))
        waiting = open_node(boxes, -1, 0, low, high)
        while waiting:
            waiting, work = waiting - 1, work + 1
            other = boxes.pending[waiting] - leaves
            if other < 0:
                waiting = open_node(boxes, other + leaves, waiting, low, high)
            elif 1 < other - edge < edges - 1:
                count = _meet(points, edge, other, passes, count)
                if count < 0:
                    return IN_DOUBT, edge, other, passes
                if count > 2 * MAX_CROSSINGS or work > MOST_WORK:
                    return TOO_COMPLEX, 0, 0, passes
    return SEEN, 0, 0, passes[:count]


@jit
def _in_order(passes: Passes, edges: int) -> NDArray[np.int64]:
    """The passes as the knot meets them: counted out by edge, and inserted in order along each."""
    starts, order = np.zeros(edges + 1, np.int64), np.empty(len(passes), np.int64)
    for each in passes:
        starts[int(each[_EDGE]) + 1] += 1
    for edge in range(edges):
        starts[edge + 1] += starts[edge]
    stops = starts.copy()
    for index in range(len(passes)):
        edge = int(passes[index, _EDGE])
        place = stops[edge]
        while place > starts[edge] and passes[order[place - 1], _ALONG] > passes[index, _ALONG]:
            order[place], place = order[place - 1], place - 1
        order[place], stops[edge] = index, stops[edge] + 1
    return order


@jit
def project(points: Points, boxes: Boxes) -> tuple[int, int, int, NDArray[np.int64]]:
    """Seen down the z axis: the outcome, two edges that are in doubt, and the PD code."""
    outcome, edge, other, passes = _find_passes(points, boxes)
    if outcome != SEEN:
        return outcome, edge, other, np.empty((0, 4), np.int64)
    order, count = _in_order(passes, len(points)), len(passes)
    place_of, partner = np.empty(count, np.int64), np.empty(count, np.int64)
    over, positive = np.empty(count, np.bool_), np.empty(count, np.bool_)
    for place in range(count):
        place_of[order[place]] = place
    for place in range(count):
        here, before = passes[order[place]], passes[order[place - 1]]
        is_near = here[_ALONG] - before[_ALONG] <= here[_ERROR] + before[_ERROR]
        if place and here[_EDGE] == before[_EDGE] and is_near:  # three edges may cross at one point
            edge, other = int(passes[order[place] ^ 1, _EDGE]), int(passes[order[place - 1] ^ 1, _EDGE])
            return IN_DOUBT, min(edge, other), max(edge, other), np.empty((0, 4), np.int64)
        partner[place], over[place], positive[place] = (
            place_of[order[place] ^ 1],
            here[_IS_OVER],
            here[_IS_POSITIVE],
        )
    return SEEN, 0, 0, passes_to_pd(partner, over, positive)
