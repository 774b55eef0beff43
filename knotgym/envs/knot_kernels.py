"""The knot environment's dynamics, on `grids` [envs, 2, 2, max_size] with their `sizes` and `targets`."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.grid.actions import allows_isotopy, fill_mask, make_isotopy
from knotgym.grid.kinds import kind_and_line
from knotgym.grid.moves import Grid, Rows, load, store

Integers = NDArray[np.int32]
Flags = NDArray[np.bool_]

# A reward is the sum of these three weights, each times what the step did.
PER_STEP, PER_LINE_REMOVED, PER_SUCCESS = range(3)
Weights = tuple[float, float, float]


@jit
def load_all(diagrams: Rows, sizes: Integers, capacity: int) -> Grid:
    grids = np.zeros((len(sizes), 2, 2, capacity), np.int32)
    for env in range(len(sizes)):
        load(grids[env], diagrams[env], sizes[env])
    return grids


@jit_inline
def _play(
    grid: Grid, size: int, target: int, action: int, allowed: int, weights: Weights
) -> tuple[int, float, bool]:
    """Return the new size, the reward, and whether the action was refused."""
    if size <= target:
        return size, weights[PER_SUCCESS], False
    kind, line = kind_and_line(action)
    legal = allows_isotopy(grid, size, kind, line, allowed)
    new_size = make_isotopy(grid, size, kind, line) if legal else size
    reward = weights[PER_STEP] + weights[PER_LINE_REMOVED] * (size - new_size)
    return new_size, reward + weights[PER_SUCCESS] * (new_size <= target), not legal


@jit_without_allocation
def play_all(
    grids: Grid,
    sizes: Integers,
    targets: Integers,
    actions: NDArray[np.int64],
    allowed: int,
    weights: Weights,
    rewards: NDArray[np.float64],
    illegal: Flags,
) -> None:
    for env in range(len(sizes)):
        sizes[env], rewards[env], illegal[env] = _play(
            grids[env], sizes[env], targets[env], actions[env], allowed, weights
        )


@jit_without_allocation
def observe_all(grids: Grid, sizes: Integers, allowed: int, rows: Rows, masks: NDArray[np.int8]) -> None:
    for env in range(len(sizes)):
        store(grids[env], sizes[env], rows[env])
        fill_mask(grids[env], sizes[env], allowed, False, masks[env])


@jit
def play_and_observe_first(
    grids: Grid,
    sizes: Integers,
    targets: Integers,
    action: int,
    allowed: int,
    per_step: float,
    per_line_removed: float,
    per_success: float,
    observation: Rows,
    mask: NDArray[np.int8],
) -> tuple[int, int, float, bool]:
    """A single env's whole step in one call. The weights come apart because tuples are slow to pass."""
    weights = per_step, per_line_removed, per_success
    size, reward, illegal = _play(grids[0], sizes[0], targets[0], action, allowed, weights)
    sizes[0] = size
    store(grids[0], size, observation.reshape(2, -1))
    fill_mask(grids[0], size, allowed, False, mask)
    return size, targets[0], reward, illegal
