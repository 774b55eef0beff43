"""The signature, by Gordon and Litherland's formula: that of a Goeritz matrix, less a count of crossings."""

import inspect
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_step
from knotgym.grid.crossings import crossing_sign
from knotgym.grid.moves import COLUMNS, ROWS, Grid, Rows, ends, grid_of

MAX_SIZE, MAX_REGIONS = 2_000, 500  # about a minute
_FITS_SQUARED = 2**31  # entries below this multiply within 64 bits
_NO_REGION = -1
_FIRST, _SECOND, _TWIST = range(3)  # of a crossing: the two regions that meet there, and how

Integers = NDArray[np.int64]


@jit_step
def _find_regions(grid: Grid, size: int, crossings: Integers, joined_to: Integers) -> tuple[int, int, int]:
    """Sweep down the rows, numbering the regions of odd winding number. Fills the last two arguments.

    Returns how many crossings and region numbers there are, and the correction to the signature.
    """
    region_at = np.empty(size + 1, np.int64)  # for each gap between columns, just under the last row
    for gap in range(size + 1):
        region_at[gap] = _NO_REGION
    count = regions = correction = 0
    for row in range(size):
        x, o = ends(grid, ROWS, row)
        left, right = min(x, o) + 1, max(x, o)
        above_left = _NO_REGION
        for gap in range(left, right + 1):
            above, region_at[gap] = region_at[gap], _NO_REGION
            if above == _NO_REGION:
                region_at[gap] = region_at[gap - 1]
                if region_at[gap] == _NO_REGION:
                    region_at[gap] = joined_to[regions] = regions
                    regions += 1
            if gap > left and (above == _NO_REGION) != (above_left == _NO_REGION):
                start, stop = ends(grid, COLUMNS, gap - 1)
                twist, sign = -1 if above == _NO_REGION else 1, crossing_sign(x, o, start, stop)
                crossings[count, _FIRST] = max(above, above_left)
                crossings[count, _SECOND] = max(region_at[gap], region_at[gap - 1])
                crossings[count, _TWIST] = twist
                correction += twist * (twist == sign)
                count += 1
            above_left = above
        if min(region_at[right], region_at[right + 1]) != _NO_REGION:
            first, second = _first_of(joined_to, region_at[right]), _first_of(joined_to, region_at[right + 1])
            joined_to[max(first, second)] = min(first, second)
    return count, regions, correction


@jit
def _first_of(joined_to: Integers, region: int) -> int:
    while joined_to[region] != region:
        region = joined_to[region]
    return region


@jit
def goeritz_form(grid: Grid, size: int) -> tuple[Integers, int]:
    """A Goeritz matrix of the grid, and the correction. Past MAX_REGIONS the matrix is [0, 1]."""
    crossings, place = np.empty((size * size, 3), np.int64), np.empty(size * size, np.int64)
    count, numbers, correction = _find_regions(grid, size, crossings, place)
    regions = 0
    for number in range(numbers):  # each is joined to an earlier one, which has its place by then
        is_first = place[number] == number
        place[number] = regions if is_first else place[place[number]]
        regions += is_first
    if regions > MAX_REGIONS:
        return np.zeros((0, 1), np.int64), 0
    matrix = np.zeros((regions, regions), np.int64)
    for index in range(count):
        first, second = place[crossings[index, _FIRST]], place[crossings[index, _SECOND]]
        for one, other in (first, second), (second, first):
            matrix[one, one] += crossings[index, _TWIST]
            matrix[one, other] -= crossings[index, _TWIST]
    return matrix, correction


@jit
def diagonalise(matrix: NDArray[Any], largest: float) -> tuple[int, int]:
    """The signature and |determinant| of a symmetric matrix without its first row and column.

    Bareiss's elimination keeps every entry an integer. The determinant is -1 if one passed `largest`.
    """
    size, signature, previous, is_singular = len(matrix), 0, 1, False
    for step in range(1, size):
        other = step
        while other < size and matrix[step, other] == 0:
            other += 1
        if other == size:
            is_singular = True
            continue
        if other > step:  # add or subtract that row and column, to make a pivot
            sign = -1 if 2 * matrix[step, other] + matrix[other, other] == 0 else 1
            matrix[step, step] = 2 * sign * matrix[step, other] + matrix[other, other]
            for column in range(step + 1, size):
                matrix[step, column] += sign * matrix[min(other, column), max(other, column)]
        pivot = matrix[step, step]
        for row in range(step + 1, size):
            for column in range(row, size):
                entry = (pivot * matrix[row, column] - matrix[step, row] * matrix[step, column]) // previous
                if abs(entry) > largest:
                    return 0, -1
                matrix[row, column] = entry
        signature += 1 if (pivot > 0) == (previous > 0) else -1
        previous = pivot
    return signature, 0 if is_singular else abs(previous)


@jit
def small_signature(grid: Grid, size: int) -> tuple[int, int]:
    """The signature and determinant, or 0 and -1 where 64 bits will not do."""
    matrix, correction = goeritz_form(grid, size)
    signature, determinant = diagonalise(matrix, _FITS_SQUARED / 4)
    return (signature - correction, determinant) if len(matrix) and determinant >= 0 else (0, -1)


def signature(rows: Rows) -> int:
    """Exact, with KnotInfo's sign: -2 for the right-handed trefoil."""
    size = rows.shape[1]
    if size <= MAX_SIZE:
        grid = grid_of(rows)
        found, determinant = small_signature(grid, size)
        if determinant >= 0:
            return found
        matrix, correction = goeritz_form(grid, size)
        if len(matrix):
            return inspect.unwrap(diagonalise)(matrix.astype(object), math.inf)[0] - correction
    raise ValueError(
        f"the knot is too complex for its signature: it simplifies to size {size:,}, and the limits are "
        f"size {MAX_SIZE:,} and about {2 * MAX_REGIONS:,} crossings"
    )
