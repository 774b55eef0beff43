"""The Alexander polynomial's values modulo a prime, at many points at once.

The matrix has a row for each *level* between two rows of the grid, and a column for each of the grid's
columns but the last. Where a column passes a level, the entry is t to the lower of the winding numbers on
its two sides. This is the winding-number matrix of Manolescu, Ozsváth and Sarkar with (1 - t)^(size - 1)
divided out. Each column is one run of entries, and elimination never lengthens a run.

Residues are doubles, which multiply exactly below 2**26 and which every CPU vectorises.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.moves import COLUMNS, ROWS, Grid, Rows, ends, grid_of

Residues: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int32]

LARGEST_PRIME = 2**26 - 5
_FINGERPRINT_POINT = 31_415_926.0
_FINGERPRINT_ENTRIES, _FINGERPRINT_WORK = 2**23, 2**31  # about 100 MB and a second


@jit_inline
def modulo(value: float, prime: float) -> float:
    """The residue nearest to zero."""
    return value - np.rint(value * (1.0 / prime)) * prime


@jit
def power(bases: Residues, exponent: int, prime: float) -> Residues:
    """Each base to any integer power. Zero stays zero, or becomes one."""
    exponent %= int(prime) - 1
    result, squares = np.empty(len(bases)), np.empty(len(bases))
    for lane in range(len(bases)):
        result[lane], squares[lane] = 1.0, bases[lane]
    while exponent:
        for lane in range(len(bases)):
            result[lane] = modulo(result[lane] * (squares[lane] if exponent & 1 else 1.0), prime)
            squares[lane] = modulo(squares[lane] * squares[lane], prime)
        exponent >>= 1
    return result


@jit
def entry_count(grid: Grid, size: int, axis: int) -> int:
    """The total length of the lines of `axis`."""
    total = 0
    for line in range(size):
        x, o = ends(grid, axis, line)
        total += abs(x - o)
    return total


@jit
def winding_matrix(grid: Grid, size: int) -> tuple[Integers, Integers, int]:
    """Exponents and offsets, with (level, column) at `exponents[offsets[column] + level]`, and the k
    for which the determinant is ±t^k times the symmetric polynomial.
    """
    exponents = np.zeros(entry_count(grid, size, COLUMNS), np.int32)
    offsets = np.zeros(size, np.int32)
    winding = np.zeros(size + 1, np.int32)  # [level + 1], just left of the current column
    filled = corners = 0
    for column in range(size):
        x, o = ends(grid, COLUMNS, column)
        step = 1 if x < o else -1
        corners += 2 * (winding[x] + winding[x + 1] + winding[o] + winding[o + 1] + step)
        offsets[column] = filled - min(x, o)
        for level in range(min(x, o), max(x, o)):
            exponents[filled] = winding[level + 1] + min(step, 0)
            winding[level + 1] += step
            filled += 1
    return exponents, offsets, (corners - 4 * (size - 1)) // 8


@jit_inline
def _is_zero(entries: Residues, index: int) -> bool:
    zero = True
    for lane in range(entries.shape[1]):
        zero &= entries[index, lane] == 0.0
    return zero


@jit
def _evaluate(exponents: Integers, points: Residues, prime: float) -> tuple[Residues, int]:
    """The entries [entry, lane], each divided by t to the lowest exponent, and that exponent."""
    lowest = highest = 0
    for exponent in exponents:
        lowest, highest = min(lowest, exponent), max(highest, exponent)
    powers = np.empty((highest - lowest + 1, len(points)))
    entries = np.empty((len(exponents), len(points)))
    for exponent in range(len(powers)):
        for lane in range(len(points)):
            powers[exponent, lane] = (
                modulo(powers[exponent - 1, lane] * points[lane], prime) if exponent else 1
            )
    for index, exponent in enumerate(exponents):
        for lane in range(len(points)):
            entries[index, lane] = powers[exponent - lowest, lane]
    return entries, lowest


@jit
def alexander_values(grid: Grid, size: int, points: Residues, prime: float) -> Residues:
    """The polynomial at each point, times a sign that only the grid decides; 0 where a pivot vanished."""
    exponents, offsets, shift = winding_matrix(grid, size)
    entries, lowest = _evaluate(exponents, points, prime)
    lanes = len(points)
    values = power(points, lowest * (size - 1) - shift, prime)
    factors = np.empty(lanes)
    bottoms, waiting = np.zeros(size, np.int32), np.zeros(size, np.int32)
    count = swaps = 0  # `waiting[level:count]` are the columns that have begun and are no pivots yet
    for level in range(size - 1):
        for column in ends(grid, ROWS, level):
            bottoms[column] = max(ends(grid, COLUMNS, column))
            if bottoms[column] > level and column < size - 1:
                waiting[count] = column
                count += 1
        best = -1
        for index in range(level, count):
            column = waiting[index]
            if bottoms[column] <= level:
                best = -1
                break
            if (best < 0 or bottoms[column] < bottoms[waiting[best]]) and not _is_zero(
                entries, offsets[column] + level
            ):
                best = index
        if best < 0:
            return np.zeros(lanes)
        pivot = waiting[best]
        waiting[best] = waiting[level]
        swaps += best != level
        source = offsets[pivot] + level
        for lane in range(lanes):
            values[lane] = modulo(values[lane] * entries[source, lane], prime)
        if count == level + 1 or bottoms[pivot] == level + 1:
            continue
        inverses = power(entries[source], -1, prime)
        for index in range(level + 1, count):
            target = offsets[waiting[index]] + level
            if _is_zero(entries, target):
                continue
            for lane in range(lanes):
                factors[lane] = modulo(entries[target, lane] * inverses[lane], prime)
            for below in range(1, bottoms[pivot] - level):
                into, out_of = np.uintp(target + below), np.uintp(source + below)
                for lane in range(lanes):
                    entries[into, lane] = modulo(
                        entries[into, lane] - factors[lane] * entries[out_of, lane], prime
                    )
    for lane in range(lanes):
        values[lane] *= 1 - 2 * (swaps % 2)
    return values


@jit
def fingerprint(grid: Grid, size: int) -> int:
    """The polynomial at one fixed point, up to sign: 1 for the unknot, and 0 if it is not to be had cheaply.

    A split link has 0. Knots with different fingerprints, neither 0, are different. Stored certificates
    rest on the point and the prime, and on the limits never falling.
    """
    entries = entry_count(grid, size, COLUMNS)
    if entries > _FINGERPRINT_ENTRIES or entries**2 > _FINGERPRINT_WORK * size:
        return 0
    points = np.empty(1)
    points[0] = _FINGERPRINT_POINT
    value = int(alexander_values(grid, size, points, float(LARGEST_PRIME))[0]) % LARGEST_PRIME
    return min(value, LARGEST_PRIME - value)


def fingerprint_of(rows: Rows) -> int:
    """`fingerprint`, by whichever axis is cheap enough."""
    grid, size = grid_of(rows), rows.shape[1]
    return fingerprint(grid, size) or fingerprint(grid[[COLUMNS, ROWS]], size)
