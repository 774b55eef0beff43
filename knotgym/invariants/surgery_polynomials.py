"""The Alexander polynomial after each crossing change or saddle of a grid, from one inverse.

This is `surgery_values` in floating point, at `POINTS` points of the unit circle at once. *Values* are those
of Conway's normalisation, over i where the components are even in number, so they are real. They determine a
polynomial with no power above `POINTS - 1/2`. They guide, and prove nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_step, jit_without_allocation
from knotgym.grid.moves import COLUMNS, ROWS, Grid, X, ends, following, wrap

Reals = NDArray[np.float64]

POINTS = 12
# Few links' polynomials vanish at these. The last is a hair short of t = -1, where many do.
ANGLES = np.pi * np.arange(1, 2 * POINTS, 2) / (2 * POINTS - 1) - 1e-5
_NEGLIGIBLE = 1e-14  # a pivot's squares, summed over the points
_REAL, _IMAGINARY = 0, 1


def bases_at(angles: Reals) -> Reals:
    """[is_even, angle, k]: the values of 1 and t^k + t^-k, or of t^(k + 1/2) - t^-(k + 1/2)."""
    k = np.arange(POINTS)
    return np.array([np.cos(np.outer(angles, k)) * (2 - (k == 0)), 2 * np.sin(np.outer(angles, k + 0.5))])


_INTERPOLATION = np.linalg.inv(bases_at(ANGLES))


class Circle(NamedTuple):
    """What `invert` leaves for `values_after`, and its scratch. The last axis is always the points'."""

    half_powers: NDArray[np.complex128]  # t^(k / 2) at [len(half_powers) // 2 + k]
    winding: NDArray[np.int32]  # [level, position]
    terms: NDArray[np.complex128]  # [level, position]: entry times cofactor. Each line sums to the values
    # Entry (row, row + shift) is at [shift, part, POINTS * row], so an elimination runs along whole arrays.
    diagonals: Reals
    pivot_row: Reals  # [part, :], twice over
    factors: Reals  # [part, :]
    determinant: NDArray[np.complex128]
    reciprocal: NDArray[np.complex128]  # of the pivot
    pivot_columns: NDArray[np.int32]


@jit
def new_circle(capacity: int) -> Circle:
    """For grids up to a size."""
    middle = 2 * capacity + 16
    half_powers = np.empty((2 * middle + 1, POINTS), np.complex128)
    for index in range(len(half_powers)):
        for point in range(POINTS):
            half_powers[index, point] = np.exp(0.5j * (index - middle) * ANGLES[point])
    return Circle(
        half_powers,
        np.zeros((capacity, capacity), np.int32),
        np.empty((capacity, capacity, POINTS), np.complex128),
        np.empty((capacity, 2, capacity * POINTS)),
        np.empty((2, 2 * capacity * POINTS)),
        np.empty((2, capacity * POINTS)),
        np.empty(POINTS, np.complex128),
        np.empty(POINTS, np.complex128),
        np.empty(capacity, np.int32),
    )


@jit_inline
def _half_power(work: Circle, halves: int, point: int) -> complex:
    return work.half_powers[np.uintp(len(work.half_powers) // 2 + halves), np.uintp(point)]


@jit_inline
def _entry(work: Circle, size: int, row: int, column: int, point: int) -> complex:
    shift, place = np.uintp(wrap(column - row, size)), np.uintp(POINTS * row + point)
    return complex(work.diagonals[shift, _REAL, place], work.diagonals[shift, _IMAGINARY, place])


@jit_inline
def _put(parts: Reals, place: int, value: complex) -> None:
    parts[_REAL, np.uintp(place)], parts[_IMAGINARY, np.uintp(place)] = value.real, value.imag


@jit_inline
def _set_entry(work: Circle, size: int, row: int, column: int, point: int, value: complex) -> None:
    _put(work.diagonals[np.uintp(wrap(column - row, size))], POINTS * row + point, value)


@jit_inline
def _rise(start: int, stop: int, position: int) -> int:
    """The change in the winding number across an edge."""
    return int(start < position) - int(stop < position)


@jit_step
def _fill_matrix(grid: Grid, size: int, work: Circle) -> int:
    """Returns the sum of the winding numbers round all markers."""
    corners = 0
    for level in range(size):
        x, o = ends(grid, ROWS, level)
        for position in range(size):
            winding = work.winding[level, position]
            if level + 1 < size:
                work.winding[level + 1, position] = winding + _rise(x, o, position)
            for point in range(POINTS):
                _set_entry(work, size, level, position, point, _half_power(work, 2 * winding, point))
        for position in x, o:
            corners += 2 * (work.winding[level, position] + work.winding[level, following(position, size)])
        corners += 2 if x < o else -2
    return corners


@jit_step
def _best_pivot(size: int, row: int, work: Circle) -> int:
    """The place in `pivot_columns` of the entry whose least value is the largest; -1 if all vanish."""
    best, largest = -1, -1.0
    for choice in range(row, size):
        least, total = np.inf, 0.0
        for point in range(POINTS):
            entry = _entry(work, size, row, work.pivot_columns[choice], point)
            square = entry.real**2 + entry.imag**2
            least, total = min(least, square), total + square
        if least > largest and total > _NEGLIGIBLE:
            best, largest = choice, least
    return best


@jit_without_allocation
def _subtract_products(entries: Reals, factors: Reals, pivot_row: Reals, offset: int, length: int) -> None:
    real, imaginary = entries[_REAL], entries[_IMAGINARY]
    a, b, c, d = (
        factors[_REAL],
        factors[_IMAGINARY],
        pivot_row[_REAL, offset:],
        pivot_row[_IMAGINARY, offset:],
    )
    for place in range(length):
        first, second = a[place] * c[place] - b[place] * d[place], a[place] * d[place] + b[place] * c[place]
        real[place] -= first
        imaginary[place] -= second


@jit_step
def _exchange_step(size: int, row: int, column: int, work: Circle) -> None:
    """Gauss and Jordan's step in place, as one update of rank one."""
    for point in range(POINTS):
        pivot = _entry(work, size, row, column, point)
        work.determinant[point] *= pivot
        work.reciprocal[point] = pivot.conjugate() * (1 / (pivot.real**2 + pivot.imag**2))
        _set_entry(work, size, row, column, point, 1 + 0j)
    for line in range(size):
        for point in range(POINTS):
            entry = _entry(work, size, row, line, point) * work.reciprocal[point]
            _put(work.pivot_row, POINTS * line + point, entry)
            _put(work.pivot_row, POINTS * (size + line) + point, entry)
            _set_entry(work, size, row, line, point, entry)
    for line in range(size):
        for point in range(POINTS):
            _put(work.factors, POINTS * line + point, _entry(work, size, line, column, point) * (line != row))
            if line != row:
                _set_entry(work, size, line, column, point, 0j)
    for shift in range(size):
        _subtract_products(work.diagonals[shift], work.factors, work.pivot_row, POINTS * shift, POINTS * size)


@jit_step
def _inversions(permutation: NDArray[np.int32], size: int) -> int:
    count = 0
    for later in range(size):
        for earlier in range(later):
            count += permutation[earlier] > permutation[later]
    return count


@jit_without_allocation
def invert(grid: Grid, size: int, values: Reals, work: Circle) -> bool:
    """Fill in the grid's own values. Unless the polynomial is 0, return True: `values_after` then answers."""
    corners, columns = _fill_matrix(grid, size, work), work.pivot_columns
    for position in range(size):
        columns[position] = position
    work.determinant[:], values[:] = 1, 0
    for row in range(size):
        choice = _best_pivot(size, row, work)
        if choice < 0:
            return False
        columns[row], columns[choice] = columns[choice], columns[row]
        _exchange_step(size, row, columns[row], work)
    sign = 1 - 2 * ((_inversions(columns, size) + _inversions(grid[ROWS, X], size)) % 2)
    for point in range(POINTS):
        turn = np.exp(-1j * (corners / 8 * ANGLES[point] + (size - 1) * np.pi / 2))
        work.determinant[point] *= sign * turn / (2 * np.sin(ANGLES[point] / 2)) ** (size - 1)
        values[point] = work.determinant[point].real + work.determinant[point].imag
    for row in range(size):
        for level in range(size):
            column = np.uintp(columns[row])
            for point in range(POINTS):
                cofactor = _entry(work, size, row, columns[level], point) * work.determinant[point]
                entry = _half_power(work, 2 * work.winding[level, column], point)
                work.terms[level, column, point] = cofactor * entry
    return True


@jit_without_allocation
def values_after(
    grid: Grid, size: int, axis: int, line: int, is_saddle: bool, values: Reals, work: Circle
) -> None:
    """Fill in the values that a legal surgery on `line` and the next would give. The grid stays as it is."""
    level = following(line, size)
    (x, o), (next_x, next_o) = ends(grid, axis, line), ends(grid, axis, level)
    new_o = o if is_saddle else next_o
    corners = 0  # the change in the winding numbers round the markers
    for marker, moved in (x, 1), (next_x, -1), (o, int(not is_saddle)), (next_o, -int(not is_saddle)):
        for position in int(np.int64(marker)), following(marker, size):
            corners += _rise(next_x, new_o, position) - _rise(x, o, position)
            corners += moved * (_rise(x, o, position) + _rise(next_x, next_o, position))
    values[:] = 0
    for position in range(size):
        halves = 2 * (_rise(next_x, new_o, position) - _rise(x, o, position)) - corners // 4
        terms = work.terms[position, level] if axis == COLUMNS else work.terms[level, position]
        for point in range(POINTS):
            term = terms[point] * _half_power(work, halves, point)
            values[point] -= term.real + term.imag  # one of the two sums is 0


@jit_without_allocation
def interpolate(values: Reals, is_even: bool, coefficients: Reals) -> None:
    """Fill in the coefficients of t^k, or for an even number of components those of t^(k + 1/2)."""
    for power in range(POINTS):
        total = 0.0
        for point in range(POINTS):
            total += _INTERPOLATION[int(is_even), power, point] * values[point]
        coefficients[power] = np.rint(total)
