"""SplitMix64 (Steele, Lea and Flood, 2014): a random stream whose whole state is one integer.

Each diagram owns a stream, so results do not depend on batching, threads or the device.
"""

import operator
import secrets

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@jit_inline
def next_bits(stream: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Return the advanced stream and 64 random bits."""
    stream = np.uint64(stream) + _GOLDEN_GAMMA
    bits = (stream ^ (stream >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return stream, bits ^ (bits >> np.uint64(31))


@jit_inline
def next_below(stream: np.uint64, bound: int) -> tuple[np.uint64, int]:
    """Return the advanced stream and a uniform integer in range(bound), for a bound below 2**32."""
    stream, bits = next_bits(stream)
    return stream, int(np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@jit
def draw_seeds(streams: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Advance every stream in place, and return one seed from each."""
    seeds = np.empty_like(streams)
    for index in range(len(streams)):
        streams[index], seeds[index] = next_bits(streams[index])
    return seeds


def as_stream(seed: int | None) -> np.uint64:
    """The stream of a user's seed; fresh entropy for None."""
    if seed is None:
        return np.uint64(secrets.randbits(64))
    if not isinstance(seed, int | np.integer) or not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"seed must be an integer from 0 to 2**64 - 1, not {seed!r}")
    return np.uint64(seed)


def spawn_seeds(seed: int | None, count: int) -> NDArray[np.uint64]:
    """`count` unrelated seeds. Asking for more keeps the first ones."""
    root = draw_seeds(np.array([as_stream(seed)]))
    return draw_seeds(root + np.arange(count, dtype=np.uint64) * _GOLDEN_GAMMA)
