"""The Jones polynomial, by carrying Kauffman's bracket down a sweep.

After each step, the strands under way are joined in pairs by the smoothed diagram above. Such a *matching* is
a word of brackets, held as bits with 1 for "(". Words are padded at the top with "()()...", so that those of
each width come first in the order of all. Each has a weight, a Laurent polynomial in q = A² = t^(-1/2).
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.grid.moves import Rows
from knotgym.invariants.sweeps import (
    CAP,
    CUP,
    KIND,
    MATCHINGS,
    MAX_WIDTH,
    POSITION,
    TURN,
    TWIST,
    WIDTH,
    Integers,
    Sweep,
    grid_sweep,
)

_MOST_WORK, _MOST_WEIGHTS = 1e10, 2**24  # about half a minute, and 270 MB
_FINGERPRINT_WORK = 2**24  # about 0.2 s
_MODULUS_BITS = 61

_HALF, _PAIR = MAX_WIDTH // 2, 0b10
_ALL_PAIRS = int("10" * _HALF, 2)

# A fingerprint is the value at this q, and at its inverse, modulo 2^64.
_POINT = 0x9E3779B97F4A7C15
_POWERS = np.array(
    [[pow(_POINT, side * power, 2**64) for side in (1, -1)] for power in range(-2, 3)], np.uint64
)


def _rank_tables() -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A word's place in the order is the sum of an entry for its high half and one for its low half."""
    opens = 2 * (np.arange(2**_HALF)[:, None] >> np.arange(_HALF) & 1) - 1
    from_top, from_bottom = np.cumsum(opens[:, ::-1], axis=1), np.cumsum(-opens, axis=1)
    closes = (from_bottom[:, -1:] == np.arange(_HALF + 1)) & (from_bottom.min(axis=1) >= 0)[:, None]
    endings = np.where(from_top.min(axis=1) >= 0, closes.sum(axis=0)[from_top[:, -1]], 0)
    low = (closes * (np.cumsum(closes, axis=0) - 1)).sum(axis=1)
    return (np.cumsum(endings) - endings).astype(np.int32), low.astype(np.int32)


_HIGH_RANK, _LOW_RANK = _rank_tables()


@jit_inline
def _rank(word: int) -> int:
    return _HIGH_RANK[np.uintp(word >> _HALF)] + _LOW_RANK[np.uintp(word & (2**_HALF - 1))]


@jit_inline
def _next_word(word: int) -> int:
    """By Neri's formula (arXiv:1602.06426)."""
    lowest = word & -word
    run = ((word ^ (word + lowest)) // lowest >> 2) + 1
    return (run * run - 1) & _ALL_PAIRS | (word + lowest)


@jit_inline
def _partner(word: int, position: int) -> int:
    depth = 2 * (word >> position & 1) - 1
    way = -depth
    while depth:
        position += way
        depth += 2 * (word >> position & 1) - 1
    return position


@jit_inline
def _rejoined(word: int, position: int) -> int:
    """Two neighbours that are no pair become one, and so do their partners."""
    bits = word >> position & 3
    if bits != 0b01:
        word ^= 1 << _partner(word, position + (not bits))
    return word & ~(3 << position) | _PAIR << position


@jit_inline
def _add(new: Integers, target: int, old: Integers, source: int, sign: int, power: int, modulus: int) -> None:
    """Add ±q^power times a weight: its coefficients or, with no modulus, its two fingerprints."""
    into, out_of = np.uintp(target), np.uintp(source)
    if not modulus:
        for side in range(2):
            term = np.uint64(sign) * _POWERS[power + 2, side] * np.uint64(old[out_of, side])
            new[into, side] = np.uint64(new[into, side]) + term
        return
    for lane in range(2, new.shape[1] - 2):
        term = old[out_of, np.uintp(lane - power)]
        total = new[into, lane] + (term - modulus if sign > 0 else -term)
        new[into, lane] = total + (modulus if total < 0 else 0)


@jit_without_allocation
def _take_step(step: Integers, words: Integers, old: Integers, new: Integers, modulus: int) -> None:
    kind, position, twist, pairs = step[KIND], step[POSITION], step[TWIST], step[WIDTH] // 2
    below = (1 << position) - 1
    for matching in range(MATCHINGS[pairs + (kind == CUP) - (kind == CAP)]):
        for lane in range(new.shape[1]):
            new[matching, lane] = 0
    for matching in range(MATCHINGS[pairs]):
        word = words[matching]
        is_pair = word >> position & 3 == _PAIR
        if kind in (CUP, TURN):
            if kind == CUP:
                word = ((word & ~below) << 2 | _PAIR << position | word & below) & (2**MAX_WIDTH - 1)
            else:
                word = word & ~(2 * below + 1) | (word & below | 1 << _partner(word, position)) << 1
            _add(new, _rank(word), old, matching, 1, 0, modulus)
            continue
        word = word if is_pair else _rejoined(word, position)
        if kind == CAP:
            word = _PAIR << (MAX_WIDTH - 2) | word >> 2 & ~below | word & below
        # A loop is -q - 1/q. A crossing is 1 + q^twist times a cap and a cup, so a kink is -q^(2 twist).
        _add(new, _rank(word), old, matching, -1 if is_pair else 1, twist + is_pair * (twist or 1), modulus)
        if is_pair == (kind == CAP):
            target, sign, power = (_rank(word), -1, -1) if is_pair else (matching, 1, 0)
            _add(new, target, old, matching, sign, power, modulus)


@jit
def _carry_down(steps: Integers, matchings: int, weight: Integers, modulus: int) -> None:
    """Multiply `weight` by the bracket."""
    words = np.empty(matchings, np.int64)
    for matching in range(matchings):
        words[matching] = _next_word(words[matching - 1]) if matching else _ALL_PAIRS
    old, new = np.empty((matchings, len(weight)), np.int64), np.empty((matchings, len(weight)), np.int64)
    for lane in range(len(weight)):
        old[0, lane] = weight[lane]
    for step in steps:
        _take_step(step, words, old, new, modulus)
        old, new = new, old
    for lane in range(len(weight)):
        weight[lane] = old[0, lane]


@jit
def jones_fingerprints(rows: Rows) -> tuple[int, int]:
    """A value of a knot's polynomial, and the same for its mirror image; 0, 0 if they are not cheap.

    The unknot has 1, 1. Knots whose fingerprints differ, neither being 0, are different. Stored certificates
    rest on the point, and on the limits never falling.
    """
    sweep = grid_sweep(rows)
    if sweep.work > _FINGERPRINT_WORK:
        return 0, 0
    values = np.empty(2, np.int64)
    for side in range(2):
        values[side] = 1 - 2 * (sweep.writhe % 2)
        for _ in range(abs(sweep.shift)):
            values[side] = np.uint64(values[side]) * _POWERS[3 if sweep.shift > 0 else 1, side]
    _carry_down(sweep.steps, sweep.matchings, values, 0)
    return values[0], values[1]


def jones_shows_knotted(rows: Rows) -> bool:
    """True only if the knot is not the unknot. It takes at most about 0.2 s."""
    return jones_fingerprints(rows) not in ((0, 0), (1, 1))


def _moduli(bits: int) -> Iterator[int]:
    """Coprime numbers whose product has more than `bits` bits."""
    product, candidate = 1, 2**_MODULUS_BITS
    while product.bit_length() <= bits:
        if math.gcd(product, candidate) == 1:
            product *= candidate
            yield candidate
        candidate += 1


@jit
def _extent(steps: Integers) -> tuple[int, int, int]:
    """Bounds on the powers of q, with two to spare, and on the bits of a coefficient with its sign."""
    lowest, highest, bits = -2, 2, 2
    for step in steps:
        lowest += min(2 * step[TWIST], 0) - (step[KIND] == CAP)
        highest += max(2 * step[TWIST], 0) + (step[KIND] == CAP)
        bits += step[KIND] not in (CUP, TURN)
    return lowest, highest, bits


def jones_cost(sweep: Sweep) -> float:
    """The additions that `jones` would make, roughly."""
    lowest, highest, bits = _extent(sweep.steps)
    if sweep.matchings * (highest - lowest) > _MOST_WEIGHTS:
        return math.inf
    return sweep.work * (highest - lowest) * math.ceil(bits / _MODULUS_BITS)


def jones(rows: Rows) -> dict[float, int]:
    """Each power of t with its exact coefficient. An even number of components gives half-integer powers."""
    return jones_along(grid_sweep(rows))


def jones_along(sweep: Sweep) -> dict[float, int]:
    if jones_cost(sweep) > _MOST_WORK:
        raise ValueError(
            "the knot is too complex for its Jones polynomial: the limit is about 200 crossings after "
            "simplifying, or more for a thin knot"
        )
    lowest, highest, bits = _extent(sweep.steps)
    found, product = dict[int, int](), 1
    for modulus in _moduli(bits):
        weight = np.zeros(highest - lowest + 1, np.int64)
        weight[-lowest] = 1
        _carry_down(sweep.steps, sweep.matchings, weight, modulus)
        inverse = pow(product, -1, modulus)
        for lane in {*weight.nonzero()[0].tolist(), *found}:
            known = found.get(lane, 0)
            found[lane] = known + (weight.item(lane) - known) * inverse % modulus * product
        product *= modulus
    sign, polynomial = 1 - 2 * (sweep.writhe % 2), dict[float, int]()
    for lane, residue in sorted(found.items(), reverse=True):
        twice = -(lane + lowest + sweep.shift)
        polynomial[twice / 2 if twice % 2 else twice // 2] = sign * (
            residue - product * (2 * residue > product)
        )
    return polynomial
