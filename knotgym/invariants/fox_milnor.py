"""A slice knot's Alexander polynomial is f(t) f(1/t) (Fox and Milnor). This refutes that without factoring.

Where t + 1/t is an integer z, f(t) f(1/t) is a norm from the quadratic field of t. So a prime that stays
prime in that field divides it an even number of times. At t = -1 it is a square.
"""

import math
from collections.abc import Sequence

_PRIMES = (3, 5, 7, 11, 13, 17, 19, 23)
_INERT_PRIMES = {z: [p for p in _PRIMES if pow(z * z - 4, p // 2, p) == p - 1] for z in range(-9, 10)}


def _value_at(half: Sequence[int], z: int) -> int:
    """Of half[0] + the sum of half[k] (t^k + t^-k)."""
    value, previous, current = half[0], 2, z
    for coefficient in half[1:]:
        value, previous, current = value + coefficient * current, current, z * current - previous
    return value


def _divides_oddly(prime: int, value: int) -> bool:
    while value and value % prime**2 == 0:
        value //= prime**2
    return value != 0 and value % prime == 0


def forbids_slice(alexander: Sequence[int]) -> bool:
    """True only if the knot is not slice. `alexander` holds the symmetric coefficients."""
    half = alexander[len(alexander) // 2 :]
    determinant = abs(_value_at(half, -2))
    if math.isqrt(determinant) ** 2 != determinant:
        return True
    values = ((_value_at(half, z), primes) for z, primes in _INERT_PRIMES.items())
    return any(value % p == 0 and _divides_oddly(p, value) for value, primes in values for p in primes)
