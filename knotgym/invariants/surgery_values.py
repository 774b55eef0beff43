"""A value of the Alexander polynomial after each crossing change or saddle of a grid, from one inverse.

Manolescu, Ozsváth and Sarkar's matrix holds t to the winding number at each lattice point. A surgery on two
neighbouring lines changes only the *level* of points between them, so the new determinant is the new level
times its cofactors. Values are residues up to sign, as `fingerprint`'s are. They guide, and prove nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_step, jit_without_allocation
from knotgym.grid.moves import COLUMNS, ROWS, Grid, ends, following
from knotgym.invariants.determinant import LARGEST_PRIME, Residues, modulo

_PRIME = float(LARGEST_PRIME)


class Cofactors(NamedTuple):
    """What `prepare` leaves for `value_after`, and its scratch."""

    powers: Residues  # t^k at [len(powers) // 2 + k]
    winding: NDArray[np.int32]  # [axis, level, position]
    corners: NDArray[np.int32]  # [axis, line]: the winding numbers round its markers; their sum at [axis, -1]
    cofactors: Residues  # [axis, level, position], over (1 - t)^(size - 1)
    matrix: Residues
    line: Residues  # scratch
    pivot_columns: NDArray[np.int32]


@jit_without_allocation
def _raised(base: float, exponent: int) -> float:
    result = 1.0
    while exponent:
        result = modulo(result * base, _PRIME) if exponent & 1 else result
        base, exponent = modulo(base * base, _PRIME), exponent >> 1
    return result


@jit
def new_cofactors(capacity: int, point: int) -> Cofactors:
    """For grids up to a size, at t = `point`, which is from 2 to the prime less 2."""
    middle, t = capacity * (capacity + 4) // 2, modulo(float(point), _PRIME)
    powers = np.empty(2 * middle + 1)
    powers[0] = _raised(t, LARGEST_PRIME - 1 - middle)
    for index in range(2 * middle):
        powers[index + 1] = modulo(powers[index] * t, _PRIME)
    return Cofactors(
        powers,
        np.zeros((2, capacity, capacity), np.int32),
        np.empty((2, capacity + 1), np.int32),
        np.empty((2, capacity, capacity)),
        np.empty((capacity, capacity)),
        np.empty(capacity),
        np.empty(capacity, np.int32),
    )


@jit_inline
def _power(work: Cofactors, exponent: int) -> float:
    return work.powers[np.uintp(len(work.powers) // 2 + exponent)]


@jit_inline
def _winding_below(grid: Grid, axis: int, line: int, position: int, work: Cofactors) -> int:
    x, o = ends(grid, axis, line)
    return work.winding[np.uintp(axis), np.uintp(line), np.uintp(position)] + (x < position) - (o < position)


@jit_inline
def _beside_markers(grid: Grid, size: int, axis: int, line: int, level: int, work: Cofactors) -> int:
    """The sum of the winding numbers on both sides of a line's markers, on one level."""
    total, winding = 0, work.winding[np.uintp(axis), np.uintp(level)]
    for position in ends(grid, axis, line):
        total += winding[np.uintp(position)] + winding[np.uintp(following(position, size))]
    return total


@jit_inline
def _round_markers(grid: Grid, size: int, axis: int, line: int, work: Cofactors) -> int:
    """Going down a line's level changes the winding number beside each of its markers on one side only."""
    x, o = ends(grid, axis, line)
    return 2 * _beside_markers(grid, size, axis, line, line, work) + (2 if x < o else -2)


@jit_step
def _fill_matrix(grid: Grid, size: int, work: Cofactors) -> None:
    for level in range(size):
        for position in range(size):
            winding = _winding_below(grid, ROWS, level - 1, position, work) if level else 0
            work.winding[ROWS, level, position] = work.winding[COLUMNS, position, level] = winding
            work.matrix[level, position] = _power(work, winding)
    for axis in range(2):
        work.corners[axis, -1] = 0
        for line in range(size):
            work.corners[axis, line] = _round_markers(grid, size, axis, line, work)
            work.corners[axis, -1] += work.corners[axis, line]


@jit_step
def _exchange_step(size: int, row: int, column: int, scale: float, work: Cofactors) -> None:
    """Gauss and Jordan's step in place, with no division: `scale` times the true entries are held."""
    matrix, pivot_row, pivot = work.matrix, work.line, work.matrix[row, column]
    for position in range(size):
        pivot_row[position] = matrix[row, position]
    for other in range(size):
        entries = matrix[other]
        factor = entries[np.uintp(column)]
        kept, taken = (scale, 0.0) if other == row else (pivot, factor)
        for position in range(size):
            entries[position] = modulo(kept * entries[position] - taken * pivot_row[position], _PRIME)
        entries[np.uintp(column)] = modulo(scale * (scale if other == row else -factor), _PRIME)


@jit_without_allocation
def prepare(grid: Grid, size: int, work: Cofactors) -> int:
    """Return the matrix's nullity. If that is 0, `value_after` then answers for this grid."""
    _fill_matrix(grid, size, work)
    columns, nullity, scale, scales = work.pivot_columns, 0, 1.0, 1.0
    for position in range(size):
        columns[position] = position
    for row in range(size):
        used = choice = row - nullity
        while choice < size and work.matrix[row, columns[choice]] == 0:
            choice += 1
        if choice == size:
            nullity += 1
            continue
        columns[used], columns[choice] = columns[choice], columns[used]
        pivot = work.matrix[row, columns[used]]
        _exchange_step(size, row, columns[used], scale, work)
        scale, scales = modulo(scale * pivot, _PRIME), modulo(scales * scale, _PRIME)
    # The determinant is scale / scales, and the inverse is the entries over scale.
    divisor = modulo(scales * _raised(1 - _power(work, 1), size - 1), _PRIME)
    factor = _raised(divisor, LARGEST_PRIME - 2)
    for row in range(size):
        for level in range(size):
            cofactor = modulo(work.matrix[row, np.uintp(columns[level])] * factor, _PRIME)
            column = np.uintp(columns[row])
            work.cofactors[ROWS, level, column] = work.cofactors[COLUMNS, column, level] = cofactor
    return nullity


@jit_without_allocation
def value_after(grid: Grid, size: int, axis: int, line: int, work: Cofactors) -> int:
    """For a grid that differs from the prepared one only in `line` and the next: 1 for the unknot."""
    level, total = following(line, size), 0.0
    for position in range(size):
        winding = _winding_below(grid, axis, line, position, work)
        total += modulo(_power(work, winding) * work.cofactors[axis, level, position], _PRIME)
    # The second line's share is read from the level beyond it, which has not changed.
    x, o = ends(grid, axis, level)
    second = 2 * _beside_markers(grid, size, axis, level, following(level, size), work) - (2 if x < o else -2)
    corners = work.corners[axis, -1] - work.corners[axis, line] - work.corners[axis, level]
    corners += _round_markers(grid, size, axis, line, work) + second
    shift = (corners - 4 * (size - 1)) // 8
    return int(abs(modulo(modulo(total, _PRIME) * _power(work, -shift), _PRIME)))
