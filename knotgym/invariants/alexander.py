"""The exact Alexander polynomial, from its values modulo enough primes at enough points."""

import functools
import math

import numpy as np

from knotgym.compiled.jit import jit
from knotgym.grid.crossings import count_crossings
from knotgym.grid.moves import COLUMNS, ROWS, Grid, Rows, ends, grid_of
from knotgym.invariants.determinant import (
    LARGEST_PRIME,
    Residues,
    alexander_values,
    entry_count,
    modulo,
    power,
    winding_matrix,
)

_LANES = 64
_ENTRIES_AT_ONCE, _MOST_ENTRIES = 2**22, 2**24
_PRIME_BITS, _MOST_WORK = 25, 1e13  # a few minutes


def alexander(rows: Rows) -> tuple[int, ...]:
    """The coefficients of a knot's Alexander polynomial: symmetric, and summing to 1."""
    rows = np.ascontiguousarray(rows, np.int32)
    grid, size = grid_of(rows), rows.shape[1]
    if entry_count(grid, size, ROWS) < entry_count(grid, size, COLUMNS):
        grid = grid[::-1].copy()
    entries = entry_count(grid, size, COLUMNS)
    degree, bits = _bounds(grid, size, count_crossings(rows)) if entries <= _MOST_ENTRIES else (0, math.inf)
    if (degree + 1) * bits / _PRIME_BITS * (entries**2 / size + degree) > _MOST_WORK:
        raise ValueError(
            f"the knot is too complex for its Alexander polynomial: it simplifies to size {size:,}"
        )
    lanes = max(1, min(_LANES, degree + 1, _ENTRIES_AT_ONCE // entries))
    half, modulus, prime = [0] * (degree + 1), 1, LARGEST_PRIME + 2
    while modulus.bit_length() <= bits + 2:
        prime = _prime_below(prime)
        residues = _half_modulo(grid, size, degree, lanes, prime)
        inverse = pow(modulus, -1, prime)
        half = [c + (r - c) * inverse % prime * modulus for c, r in zip(half, residues, strict=True)]
        modulus *= prime
    half = [c - modulus if 2 * c > modulus else c for c in half]
    while not half[-1]:
        half.pop()
    sign = 2 * sum(half) - half[0]
    return tuple(sign * c for c in half[:0:-1] + half)


@functools.cache
def _prime_below(odd: int) -> int:
    divisors = np.arange(3, math.isqrt(odd) + 1, 2)
    return next(number for number in range(odd - 2, 2, -2) if (number % divisors).all())


def _half_modulo(grid: Grid, size: int, degree: int, lanes: int, prime: int) -> list[int]:
    """The coefficients of t^0 to t^degree, modulo a prime."""
    nodes, values = np.empty(degree + 1), np.empty(degree + 1)
    found, point = 0, 2
    while found <= degree:
        found = _add_samples(grid, size, point, lanes, float(prime), nodes, values, found)
        point += lanes
    return _interpolate(nodes, values, float(prime)).astype(np.int64).tolist()


@jit
def _bounds(grid: Grid, size: int, crossings: int) -> tuple[int, float]:
    """Proved bounds on the highest power of t and on the bits of a coefficient."""
    exponents, offsets, shift = winding_matrix(grid, size)
    degree, hadamard = crossings // 2, 0.0
    slack = np.zeros(size, np.int32)
    for sign in (1, -1):
        # No term of the determinant beats each column's best entry, less each level's least shortfall.
        bound, hadamard = -sign * shift, 0.0
        for level in range(size - 1):
            slack[level] = 2 * size
        for column in range(size - 1):
            top, bottom = min(ends(grid, COLUMNS, column)), max(ends(grid, COLUMNS, column))
            best = -size
            for level in range(top, bottom):
                best = max(best, sign * exponents[offsets[column] + level])
            for level in range(top, bottom):
                slack[level] = min(slack[level], best - sign * exponents[offsets[column] + level])
            bound += best
            hadamard += math.log2(bottom - top) / 2
        for level in range(size - 1):
            bound -= slack[level]
        degree = min(degree, bound)
    return degree, min(hadamard, crossings)  # a diagram has at most 2^crossings Kauffman states


@jit
def _add_samples(
    grid: Grid, size: int, first: int, lanes: int, prime: float, nodes: Residues, values: Residues, found: int
) -> int:
    """Append pairs of t + 1/t and the polynomial's value, for t from `first` on; return the new count."""
    points = np.empty(lanes)
    for lane in range(lanes):
        points[lane] = first + lane
    inverses = power(points, -1, prime)
    for lane, value in enumerate(alexander_values(grid, size, points, prime)):
        repeats_a_node = 0 < inverses[lane] < points[lane]
        if value != 0 and not repeats_a_node and found < len(nodes):
            nodes[found], values[found] = modulo(points[lane] + inverses[lane], prime), value
            found += 1
    return found


@jit
def _interpolate(nodes: Residues, values: Residues, prime: float) -> Residues:
    """Newton's interpolation in z = t + 1/t, multiplied out into the coefficients of t^0, t^1, ..."""
    count = len(nodes)
    basis = np.empty(count)  # the next basis polynomial, at each node
    for node in range(count):
        basis[node] = 1.0
    for done in range(count):
        inverse = power(basis[done : done + 1], -1, prime)[0]
        values[done] = weight = modulo(values[done] * inverse, prime)
        root = nodes[done]
        for node in range(np.uintp(done + 1), np.uintp(count)):
            values[node] = modulo(values[node] - weight * basis[node], prime)
            basis[node] = modulo(basis[node] * (nodes[node] - root), prime)
    half, before = np.zeros(count + 1), np.zeros(count + 1)
    for done in range(count - 1, -1, -1):
        half, before, root = before, half, nodes[done]
        half[0] = modulo(2 * before[1] - root * before[0] + values[done], prime)
        for lower in range(count - done - 1):
            half[lower + 1] = modulo(before[lower] + before[lower + 2] - root * before[lower + 1], prime)
    return half[:count]
