"""The number theory that obstructs a knot from being slice, or one surgery from the unknot."""

import numpy as np

from knotgym.compiled.jit import jit_without_allocation
from knotgym.invariants.surgery_polynomials import POINTS, Reals

_PRIMES = (3, 5, 7, 11, 13, 17, 19, 23, 29, 31)
_LARGEST = 2.0**50  # of a float that is trusted to be an integer


@jit_without_allocation
def whole(value: float) -> int:
    """The nearest integer, or 0 for one too large to be exact."""
    return int(np.int64(np.rint(value))) if abs(value) < _LARGEST else 0


@jit_without_allocation
def jacobi(top: int, bottom: int) -> int:
    """The Jacobi symbol, for an odd positive `bottom`."""
    top, sign = top % bottom, 1
    while top:
        while top & 1 == 0:
            top, sign = top >> 1, -sign if (bottom & 7) in (3, 5) else sign
        top, bottom, sign = bottom % top, top, -sign if top & bottom & 2 else sign
    return sign * (bottom == 1)


@jit_without_allocation
def may_be_square(value: int, modulus: int) -> tuple[bool, bool]:
    """Whether `value` passes for a square modulo each odd prime of `modulus`, and each of odd multiplicity.

    Large primes are tested together, so only False is certain.
    """
    modulus, every, odd = max(abs(modulus), 1), True, True
    while modulus & 1 == 0:
        modulus >>= 1
    for prime in _PRIMES:
        times = 0
        while modulus % prime == 0:
            modulus, times = modulus // prime, times + 1
        if times and jacobi(value, prime) < 0:
            every, odd = False, odd and times % 2 == 0
    rest = jacobi(value, modulus) >= 0
    return every and rest, odd and rest


@jit_without_allocation
def value_at(coefficients: Reals, z: int) -> int:
    """Of a knot's Alexander polynomial, where t + 1/t is z."""
    value, previous, current = coefficients[0], 2.0, float(z)
    for power in range(1, POINTS):
        value, previous, current = value + coefficients[power] * current, current, z * current - previous
    return whole(value)


@jit_without_allocation
def is_square(value: int) -> bool:
    return value > 0 and whole(np.sqrt(value)) ** 2 == value


@jit_without_allocation
def may_be_slice(coefficients: Reals) -> bool:
    """The test of `knotgym.invariants.fox_milnor`, in 64 bits."""
    if not is_square(value_at(coefficients, -2)):
        return False
    for z in range(-4, 6):
        if not may_be_square(z * z - 4, value_at(coefficients, z))[1]:
            return False
    return True
