"""Grids as other programs list them: two permutations, or unmarked corner points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.integers import flat_integers, is_list
from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.grid.moves import PADDING, O, X
from knotgym.grid.validity import check_grid

MAX_GRID_SIZE = 3 * MAX_CROSSINGS + 1  # what a code of nothing but kinks can need


def grid_to_rows(code: Any, links: bool = False) -> NDArray[np.int64]:
    """`rows` from [x, o], perhaps padded, or from [row, column] points; counted from 0 or from 1."""
    if not (is_list(code) and len(code) >= 2 and all(map(is_list, code))):
        raise ValueError("a grid is two permutations, X and O, or a list of [row, column] points")
    if len(code) > 2:
        return _from_points(code, links)
    x, o = (flat_integers(columns, marker, MAX_GRID_SIZE) for marker, columns in zip("XO", code, strict=True))
    if len(x) != len(o):
        raise ValueError(f"X has {len(x)} rows, but O has {len(o)}")
    rows = np.array([x, o])
    rows = rows[:, : np.count_nonzero((rows != PADDING).any(axis=0))]
    first = int(rows.all())
    check_grid(rows - first, first, links)
    return rows - first


def _from_points(points: Any, links: bool) -> NDArray[np.int64]:
    """Mark the corners O and X in turn along the knot."""
    if set(map(len, points)) != {2}:
        raise ValueError("each point of a grid is a pair [row, column]")
    numbers = [number for point in points for number in point]
    corners = flat_integers(numbers, "the grid", 4 * MAX_GRID_SIZE).reshape(-1, 2)
    first, size = int(corners.all()), (len(corners) + 1) // 2
    corners -= first
    other_ends = []  # for each axis, the corner at the other end of each corner's edge
    for name, lines in zip(("row", "column"), corners.T, strict=True):
        counts = np.bincount(lines[(lines >= 0) & (lines < size)], minlength=size)
        if (faulty := np.flatnonzero(counts != 2)).size:
            raise ValueError(
                f"a grid has 2 points in each {name}, but {name} {faulty[0] + first} has {counts[faulty[0]]}"
            )
        pairs = np.argsort(lines).reshape(-1, 2)
        other_end = np.empty(len(lines), np.int64)
        other_end[pairs] = pairs[:, ::-1]
        other_ends.append(other_end.tolist())
    along_row, along_column = other_ends
    markers: list[int | None] = [None] * len(corners)
    for corner in range(len(corners)):
        while markers[corner] is None:
            markers[corner], markers[along_row[corner]] = O, X
            corner = along_column[along_row[corner]]
    rows = np.empty((2, size), np.int64)
    rows[np.array(markers), corners[:, 0]] = corners[:, 1]
    check_grid(rows, first, links)
    return rows
