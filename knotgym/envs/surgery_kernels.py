"""The surgery games' dynamics. Moves are numbered as in `kinds`, so a surgery is negative."""

import math

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.envs.knot_kernels import Integers
from knotgym.envs.rules import Actions, Flags, Masks, Seeds
from knotgym.grid.actions import allows_surgery, apply_action, fill_mask, is_legal
from knotgym.grid.components import label_components
from knotgym.grid.kinds import CROSS, DEATH, SADDLE, SURGERIES, action_of, kind_and_line
from knotgym.grid.moves import Grid, store
from knotgym.invariants.determinant import fingerprint
from knotgym.invariants.signature import small_signature
from knotgym.search.settle import settle, trail_to_settle
from knotgym.search.slides import USED, Trail, record

Observations = NDArray[np.float32]

SIZE, COMPONENTS, COST, COUNT_FIELDS = range(4)  # of a state's `counts`
MOST_COST_SHOWN = 1000
_PATIENCE = 6  # part of v0's rules, whatever the searches come to prefer


@jit_without_allocation
def play(
    grid: Grid,
    counts: Integers,
    stream: np.uint64,
    move: int,
    simplify: bool,
    labels: Integers,
    trail: Trail,
) -> np.uint64:
    """Make a legal move, and return the advanced stream. All that was done replaces what was on the trail."""
    trail.tally[USED] = 0
    record(trail, move, 1)
    kind, size = kind_and_line(move)[0], apply_action(grid, counts[SIZE], move)
    if kind >= CROSS:
        is_band = kind >= SADDLE
        is_joining = is_band and kind != DEATH and label_components(grid, size, labels) < counts[COMPONENTS]
        counts[COST] += is_joining or not is_band
        if simplify:
            size, stream = settle(grid, size, is_band, _PATIENCE, stream, trail)
        counts[COMPONENTS] = label_components(grid, size, labels)
    counts[SIZE] = size
    return stream


@jit
def play_all(
    grids: Grid,
    counts: Integers,
    streams: Seeds,
    moves: Actions,
    ended: Flags,
    allowed: int,
    simplify: bool,
    illegal: Flags,
) -> None:
    labels, trail = np.empty(grids.shape[3], np.int32), trail_to_settle(grids.shape[3])
    for index, move in enumerate(moves):
        illegal[index] = not (ended[index] or is_legal(grids[index], counts[index, SIZE], move, allowed))
        if not (ended[index] or illegal[index]):
            streams[index] = play(grids[index], counts[index], streams[index], move, simplify, labels, trail)


@jit_without_allocation
def _mask(grid: Grid, counts: Integers, allowed: int, mask: Masks) -> None:
    """A surgery's place is its own number, counted from the end."""
    size, isotopies = counts[SIZE], len(mask) - SURGERIES * grid.shape[2]
    fill_mask(grid, size, allowed, counts[COMPONENTS] > 1, mask[:isotopies])
    for place in range(isotopies, len(mask)):
        mask[np.uintp(place)] = 0
    for kind in range(CROSS, CROSS + SURGERIES):
        if allowed >> kind & 1:
            for line in range(size):
                mask[action_of(kind, line)] = allows_surgery(grid, size, kind, line, allowed)


@jit_without_allocation
def mask_all(grids: Grid, counts: Integers, allowed: int, masks: Masks) -> None:
    for index in range(len(counts)):
        _mask(grids[index], counts[index], allowed, masks[index])


@jit_inline
def _observe(grid: Grid, counts: Integers, observation: Observations) -> None:
    width = 2 * grid.shape[2]
    store(grid, counts[SIZE], observation[:width].reshape(2, -1))  # type: ignore[arg-type]
    observation[width] = min(counts[COST], MOST_COST_SHOWN)


@jit_without_allocation
def observe_all(grids: Grid, counts: Integers, observations: Observations) -> None:
    for index in range(len(counts)):
        _observe(grids[index], counts[index], observations[index])


@jit
def add_invariants(grids: Grid, counts: Integers, observations: Observations) -> None:
    """Fill in the last three columns."""
    for index in range(len(counts)):
        grid, size, components = grids[index], counts[index, SIZE], counts[index, COMPONENTS]
        signature, determinant = small_signature(grid, size)
        # To Goeritz's matrix, a diagram in several pieces can look like their connected sum.
        if components > 1 and determinant > 0 and fingerprint(grid, size) == 0:
            determinant = 0
        observations[index, -3], observations[index, -2] = components, signature
        observations[index, -1] = math.log2(1 + determinant) if determinant >= 0 else -1


@jit
def play_and_observe(
    grids: Grid,
    counts: Integers,
    streams: Seeds,
    move: int,
    ended: bool,
    allowed: int,
    simplify: bool,
    observation: Observations,
    mask: Masks,
) -> bool:
    """A whole step of a batch of one, in one call. Return whether the move was illegal."""
    illegal = np.empty(1, np.bool_)
    play_all(grids, counts, streams, np.array([move]), np.array([ended]), allowed, simplify, illegal)
    _observe(grids[0], counts[0], observation)
    _mask(grids[0], counts[0], allowed, mask)
    return bool(illegal[0])
