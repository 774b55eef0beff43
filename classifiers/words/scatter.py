"""The first layer on a CPU: a 3×3 convolution of a sparse image, ReLU and 2×2 max-pooling, in one pass.

Each non-zero adds its channel's weights to the nine outputs that see it. Only four rows of outputs exist
at a time, in a ring that stays in the cache. A ring's row has two spare cells at each end, so the three
outputs in it that an input cell reaches are one stretch, which starts at the input's column.
"""

import numpy as np
from numpy.typing import NDArray

from classifiers.words.inputs import Image
from knotgym.compiled.jit import jit, jit_inline

FILTERS, TAPS = 32, 3
STRETCH = TAPS * FILTERS
RING_ROWS, SPARE = 4, TAPS - 1
NO_WINNER = 4  # beside the four corners of a pooling window: ReLU gave zero

Floats = NDArray[np.float32]
Winners = NDArray[np.uint8]
index = np.uint64  # numba checks a signed index for wrapping round, which stops loops from vectorising


@jit_inline
def _scatter_row(image: Image, side: int, row: int, ring: Floats, weights: Floats, forward: bool) -> None:
    """For each non-zero of an input row, add its weights to its outputs; or, backward, the other way."""
    offsets, channels, values = image.offsets[row * side :], image.channels, image.values
    for column in range(index(side)):
        reached = column * index(FILTERS)
        for entry in range(index(offsets[column]), index(offsets[column + index(1)])):
            value, channel = values[entry], index(channels[entry])
            for tap in range(TAPS):
                output_row = index((row - tap) % RING_ROWS)
                for k in range(index(STRETCH)):
                    if forward:
                        ring[output_row, reached + k] += value * weights[channel, tap, k]
                    else:
                        weights[channel, tap, k] += value * ring[output_row, reached + k]


@jit
def _pool_row(ring: Floats, row: int, bias: Floats, pooled: Floats, winners: Winners) -> None:
    upper, lower = ring[row % RING_ROWS], ring[(row + 1) % RING_ROWS]
    for column in range(len(pooled)):
        left = index((SPARE + 2 * column) * FILTERS)
        right = left + index(FILTERS)
        for f in range(index(FILTERS)):
            corners = upper[left + f], upper[right + f], lower[left + f], lower[right + f]
            best, winner = -bias[f], NO_WINNER
            for corner in range(4):
                winner = corner if corners[corner] > best else winner
                best = max(best, corners[corner])
            pooled[column, f], winners[column, f] = best + bias[f], winner


@jit
def _unpool_row(ring: Floats, row: int, gradient: Floats, winners: Winners, for_bias: Floats) -> None:
    for column in range(len(gradient)):
        for f in range(index(FILTERS)):
            for_bias[f] += gradient[column, f] * np.float32(winners[column, f] != NO_WINNER)
    for corner in range(4):
        outputs = ring[(row + corner // 2) % RING_ROWS]
        for column in range(len(gradient)):
            cell = index((SPARE + 2 * column + corner % 2) * FILTERS)
            for f in range(index(FILTERS)):
                outputs[cell + f] = gradient[column, f] * np.float32(winners[column, f] == corner)


@jit
def convolve_and_pool(
    image: Image, weights: Floats, bias: Floats, ring: Floats, pooled: Floats, winners: Winners
) -> None:
    """Fill `pooled` and `winners` [rows, columns, FILTERS].

    `weights` is [channel, tap row, STRETCH], with the tap columns reversed, and `ring` starts as zeros.
    """
    side = 2 * len(pooled) + SPARE
    for row in range(side):
        _scatter_row(image, side, row, ring, weights, forward=True)
        if row % 2:
            done = row - TAPS
            if done >= 0:
                _pool_row(ring, done, bias, pooled[done // 2], winners[done // 2])
            ring[done % RING_ROWS] = 0
            ring[(done + 1) % RING_ROWS] = 0


@jit
def add_gradients(
    image: Image, gradient: Floats, winners: Winners, ring: Floats, for_weights: Floats, for_bias: Floats
) -> None:
    """Add up what `gradient`, of the pooled outputs, passes back to the weights and to the bias."""
    side = 2 * len(gradient) + SPARE
    for row in range(side):
        if row == side - SPARE:
            ring[row % RING_ROWS] = 0
            ring[(row + 1) % RING_ROWS] = 0
        elif row % 2 == 0:
            _unpool_row(ring, row, gradient[row // 2], winners[row // 2], for_bias)
        _scatter_row(image, side, row, ring, for_weights, forward=False)
