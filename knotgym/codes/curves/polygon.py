"""Users' points, checked and closed, to a PD code."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.curves.boxes import new_boxes
from knotgym.codes.curves.projection import IN_DOUBT, SEEN, TOO_COMPLEX, project, turn_to_view
from knotgym.codes.curves.reduction import NEVER_KNOTTED, reduce_polygon
from knotgym.codes.curves.vectors import MARGIN, Points, cross, dot, minus, point, put, taxicab, times
from knotgym.codes.integers import is_list
from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.compiled.jit import jit

MAX_POINTS = 1_000_000
LOOKS_OPEN = "the curve looks open, since its ends are further apart than other neighbouring points"

_NOT_FINITE, _TOO_FEW, _OPEN = range(TOO_COMPLEX + 1, TOO_COMPLEX + 4)
_VIEWS = 8  # edges that are in doubt from so many directions touch
_EVEN_STEP, _EVEN_SHARE = 0.1, 0.9  # how near a step is to the one before; and how many must be
_CLOSING_DISTANCE = 100  # from a chain's centre, in its radii


class OpenChainError(ValueError):
    """An open chain stands where a closed curve was expected."""


def looks_like_points(code: Any) -> bool:
    """Three triples are more likely a mistyped PD code than a triangle."""
    if isinstance(code, np.ndarray) and code.dtype != object:
        return code.ndim == 2 and code.shape[1] == 3 and len(code) > 3
    return is_list(code) and len(code) > 3 and all(is_list(row) and len(row) == 3 for row in code)


def as_points(points: Any) -> Points:
    if hasattr(points, "__len__") and len(points) > MAX_POINTS:
        raise ValueError(f"the curve has {len(points):,} points, over the limit of {MAX_POINTS:,}")
    try:
        array = np.asarray(points)
    except ValueError:
        raise ValueError(
            "a curve is an array of numbers [points, 3], but these rows differ in length"
        ) from None
    if array.dtype.kind not in "iuf" or array.shape[1:] != (3,):
        raise ValueError(f"a curve is an array of numbers [points, 3], not {array.dtype} {list(array.shape)}")
    return np.require(array, np.float64, ["C", "W", "E"])


@jit
def _scaled(points: Points) -> tuple[Points, NDArray[np.int64], int]:
    """The points, at most 1 and without repeats; their numbers; and the first that is not finite, or -1."""
    scaled, numbers, largest = np.empty((len(points), 3)), np.empty(len(points), np.int64), 1e-300
    for index in range(len(points)):
        for value in point(points, index):
            if not abs(value) < np.inf:
                return scaled, numbers, index
            largest = max(largest, abs(value))
    factor, count = math.ldexp(1.0, -math.frexp(largest)[1]), 0
    for index in range(len(points)):
        here = times(point(points, index), factor)
        if not count or taxicab(minus(here, point(scaled, count - 1))) > MARGIN:
            put(scaled, count, here)
            numbers[count], count = index, count + 1
    return scaled[:count], numbers[:count], -1


@jit
def _distance(points: Points, one: int, other: int) -> float:
    step = minus(point(points, one), point(points, other))
    return math.sqrt(dot(step, step))


@jit
def _looks_closed(points: Points) -> bool:
    """Whether the step from the last point to the first is like the others, given how much those vary.

    Where most steps are even, the others are gaps, such as a protein's missing residues, and do not count.
    """
    shortest, longest = shortest_even, longest_even = np.inf, 0.0
    previous, even = 0.0, 0
    for index in range(1, len(points)):
        step = _distance(points, index - 1, index)
        shortest, longest = min(shortest, step), max(longest, step)
        if abs(step - previous) <= _EVEN_STEP * step:
            shortest_even, longest_even, even = min(shortest_even, step), max(longest_even, step), even + 1
        previous = step
    if even >= _EVEN_SHARE * len(points):
        shortest, longest = shortest_even, longest_even
    beside = max(_distance(points, 0, 1), previous)
    return _distance(points, 0, len(points) - 1) <= max(2.1 * longest - shortest, (1 + _EVEN_STEP) * beside)


@jit
def _diagram_of(given: Points, closed: bool) -> tuple[int, int, int, NDArray[np.int64]]:
    """The outcome, the numbers of two points at fault, and the PD code."""
    pd = np.empty((0, 4), np.int64)
    points, numbers, faulty = _scaled(given)
    if faulty >= 0:
        return _NOT_FINITE, faulty, 0, pd
    count = len(points)
    if count and taxicab(minus(point(points, 0), point(points, count - 1))) <= MARGIN:
        count, closed = count - 1, True
    if count < 3:
        return _TOO_FEW, count, 0, pd
    if count == 3:  # all of its edges are neighbours, so only a flat triangle touches itself
        sides = minus(point(points, 1), point(points, 0)), minus(point(points, 2), point(points, 0))
        if taxicab(cross(*sides)) <= MARGIN * (taxicab(sides[0]) + taxicab(sides[1])):
            return IN_DOUBT, numbers[0], numbers[2], pd
    if not (closed or _looks_closed(points)):
        return _OPEN, 0, 0, pd
    boxes = new_boxes(count)
    count = reduce_polygon(points[:count], numbers, np.empty(count, np.int64), boxes)
    turned, edge, other = np.empty((count, 3)), 0, 0
    for view in range(_VIEWS):
        turn_to_view(points[:count], view, turned)
        outcome, edge, other, seen = project(turned, boxes)
        if outcome != IN_DOUBT:
            return outcome, 0, 0, seen if count > NEVER_KNOTTED else pd
    return IN_DOUBT, numbers[edge], numbers[other], pd


def curve_to_pd(points: Any, closed: bool = False) -> NDArray[np.int64]:
    """A PD code [crossings, 4] of a polygon's knot, with labels from 0. Axes are right-handed.

    Unless `closed`, a polygon whose ends are further apart than its other points is refused.
    """
    outcome, first, second, pd = _diagram_of(as_points(points), bool(closed))
    if outcome == SEEN:
        return pd
    if outcome == _OPEN:
        raise OpenChainError(
            f"{LOOKS_OPEN}: repeat the first point to close it, or use closure_shares for an open chain"
        )
    raise ValueError(
        {
            IN_DOUBT: f"the curve touches itself, or all but: see the edges that leave points {first + 1:,} "
            f"and {second + 1:,}, counted from 1",
            TOO_COMPLEX: f"the curve is too tangled: the limit is about {MAX_CROSSINGS:,} crossings",
            _NOT_FINITE: f"point {first + 1:,} has a coordinate that is not a finite number",
            _TOO_FEW: f"a closed curve needs at least 3 different points, not {first}",
        }[outcome]
    )


def random_closures(chain: Any, count: int, random: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    """PD codes of an open chain whose two ends are joined to a uniform point of a far sphere round it."""
    points = as_points(chain)
    if len(points) < 2 or not np.isfinite(points).all():
        raise ValueError("an open chain needs at least 2 points, and finite coordinates")
    if np.array_equal(points[0], points[-1]):
        raise ValueError("the chain's last point is its first, so it is closed already: identify it as it is")
    centre = points.mean(axis=0)
    distance = _CLOSING_DISTANCE * np.linalg.norm(points - centre, axis=1).max()
    polygon = np.vstack([points, centre])
    for _ in range(count):
        direction = random.normal(size=3)
        polygon[-1] = centre + distance / np.linalg.norm(direction) * direction
        yield curve_to_pd(polygon, closed=True)
