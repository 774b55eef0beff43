"""A grid as a graph of its lines, for policies that share their weights between lines.

Token r is row r, and token `max_size + c` is column c. A row stabilises at its X, a column at its O.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.kinds import (
    CORNERS,
    DESTABILISE,
    EXCHANGE,
    STABILISE,
    TRANSLATE,
    TRANSLATIONS,
    action_count,
    action_of,
)
from knotgym.grid.moves import ROWS, Grid, O, Rows, ends, following, interleave, load, new_grid, wrap
from knotgym.grid.validity import checked_sizes

FEATURE_NAMES = ("present", "is_column", "place", "x_place", "o_place", "span", "is_short", "blocks_next")
NEIGHBOUR_NAMES = ("previous", "next", "at_x", "at_o")
MOVE_NAMES = ("exchange", "destabilise", *(f"stabilise_{corner}" for corner in CORNERS))
_CORNERS, _MOVES = len(CORNERS), len(MOVE_NAMES)


class Tokens(NamedTuple):
    features: NDArray[np.float32]  # [count, 2 * max_size, FEATURE_NAMES], from 0 to 1; all 0 for padding
    neighbours: NDArray[np.int64]  # [count, 2 * max_size, NEIGHBOUR_NAMES]; padding is its own neighbour
    actions: NDArray[np.int64]  # [count, actions]: the env's numbers of the translations, then each token's


@jit_inline
def _write_features(grid: Grid, size: int, axis: int, line: int, features: NDArray[np.float32]) -> None:
    (x, o), (next_x, next_o) = ends(grid, axis, line), ends(grid, axis, following(line, size))
    span = wrap(x - o, size)
    features[0], features[1], features[2], features[3] = 1, axis, line / size, x / size
    features[4], features[5], features[6] = o / size, span / size, span == 1 or span == size - 1
    features[7] = interleave(x, o, next_x, next_o)


@jit_inline
def _write_neighbours(
    grid: Grid, size: int, axis: int, line: int, max_size: int, neighbours: NDArray[np.int64]
) -> None:
    along, across = axis * max_size, (1 - axis) * max_size
    x, o = ends(grid, axis, line)
    neighbours[0], neighbours[1] = along + wrap(line - 1, size), along + following(line, size)
    neighbours[2], neighbours[3] = across + x, across + o


@jit_inline
def _write_actions(grid: Grid, size: int, axis: int, line: int, actions: NDArray[np.int64]) -> None:
    actions[0], actions[1] = action_of(EXCHANGE + axis, line), action_of(DESTABILISE + axis, line)
    row = line if axis == ROWS or line >= size else ends(grid, axis, line)[O]
    for corner in range(_CORNERS):
        actions[2 + corner] = action_of(STABILISE + _CORNERS * axis + corner, row)


@jit
def _write_tokens(
    diagrams: Rows,
    sizes: NDArray[np.int32],
    features: NDArray[np.float32],
    neighbours: NDArray[np.int64],
    actions: NDArray[np.int64],
) -> None:
    max_size = diagrams.shape[2]
    grid = new_grid(max_size)
    for index, size in enumerate(sizes):
        load(grid, diagrams[index], size)
        for way in range(TRANSLATIONS):
            actions[index, way] = action_of(TRANSLATE + way, 0)
        for axis in range(2):
            for line in range(max_size):
                token = axis * max_size + line
                _write_actions(grid, size, axis, line, actions[index, TRANSLATIONS + _MOVES * token :])
                if line < size:
                    _write_features(grid, size, axis, line, features[index, token])
                    _write_neighbours(grid, size, axis, line, max_size, neighbours[index, token])
                else:
                    neighbours[index, token] = token


def tokens(observations: ArrayLike) -> Tokens:
    """From a knot game's observations [count, 2 * max_size]. Each row of `actions` is a permutation."""
    given: NDArray[Any] = np.asarray(observations)
    if given.ndim != 2 or given.shape[1] % 2:
        raise ValueError(f"expected observations [count, 2 * max_size], not {list(given.shape)}")
    (count, width), diagrams = given.shape, given.astype(np.int32, order="C")
    if (diagrams != given).any():
        raise ValueError("tokens are made from a knot env's own observations, which are whole numbers")
    diagrams = diagrams.reshape(count, 2, width // 2)
    made = Tokens(
        np.zeros((count, width, len(FEATURE_NAMES)), np.float32),
        np.empty((count, width, len(NEIGHBOUR_NAMES)), np.int64),
        np.empty((count, action_count(width // 2)), np.int64),
    )
    _write_tokens(diagrams, checked_sizes(diagrams, links=True), *made)
    return made
