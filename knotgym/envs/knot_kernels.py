"""The knot games' dynamics, on `grids` [count, 2, 2, max_size] with their `sizes`."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit_inline, jit_instant, jit_without_allocation
from knotgym.envs.rules import Actions, Flags, Masks
from knotgym.grid.actions import allows_isotopy, fill_mask, make_isotopy
from knotgym.grid.kinds import kind_and_line
from knotgym.grid.move_sets import ALL_ISOTOPIES, NAMED
from knotgym.grid.moves import Grid, Rows, load, store

Integers = NDArray[np.int32]
REFUSED = 0  # in place of a size
_NO_STABILISATION = NAMED["no_stabilisation"].bits


@jit_without_allocation
def load_all(grids: Grid, diagrams: Rows, sizes: Integers) -> None:
    for index in range(len(sizes)):
        load(grids[index], diagrams[index], sizes[index])


@jit_inline
def _play(grid: Grid, size: int, action: int, allowed: int) -> int:
    """Return the new size, or REFUSED."""
    kind, line = kind_and_line(action)
    return (
        make_isotopy(grid, size, kind, line) if allows_isotopy(grid, size, kind, line, allowed) else REFUSED
    )


@jit_without_allocation
def play_all(
    grids: Grid,
    sizes: Integers,
    actions: Actions,
    ended: Flags,
    allowed: int,
    removed: Integers,
    illegal: Flags,
) -> None:
    for index in range(len(sizes)):
        size = sizes[index] if ended[index] else _play(grids[index], sizes[index], actions[index], allowed)
        illegal[index] = size == REFUSED
        removed[index] = 0 if size == REFUSED else sizes[index] - size
        sizes[index] -= removed[index]


@jit_without_allocation
def store_all(grids: Grid, sizes: Integers, flat: Rows) -> None:
    diagrams = flat.reshape(len(sizes), 2, grids.shape[3])
    for index in range(len(sizes)):
        store(grids[index], sizes[index], diagrams[index])


@jit_without_allocation
def _mask(grid: Grid, size: int, allowed: int, mask: Masks) -> None:
    """The ids' own move sets are compiled in as constants, which saves a quarter of the time."""
    if allowed == ALL_ISOTOPIES:
        fill_mask(grid, size, ALL_ISOTOPIES, False, mask)
    elif allowed == _NO_STABILISATION:
        fill_mask(grid, size, _NO_STABILISATION, False, mask)
    else:
        fill_mask(grid, size, allowed, False, mask)


@jit_without_allocation
def mask_all(grids: Grid, sizes: Integers, allowed: int, masks: Masks) -> None:
    for index in range(len(sizes)):
        _mask(grids[index], sizes[index], allowed, masks[index])


@jit_instant
def play_and_observe(flat: Grid, size: int, action: int, allowed: int, observation: Rows, mask: Masks) -> int:
    """The three above for one grid, in one call. Return the new size, or REFUSED."""
    grid = flat.reshape(2, 2, -1)
    played = _play(grid, size, action, allowed)
    size = size if played == REFUSED else played
    store(grid, size, observation.reshape(2, -1))
    _mask(grid, size, allowed, mask)
    return played
