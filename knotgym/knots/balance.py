"""A mixing after which a diagram's counts do not depend on its knot.

Each stabilisation adds 2 to one of a grid's four *charges*, which fix its Thurston–Bennequin and rotation
numbers and its mirror image's. Strict exchanges keep all four. So every knot can be stabilised up to the same
charges. The other counts are then steered to those of a *template*, drawn without regard to the knot.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.compiled.rng import next_below, next_bits
from knotgym.grid.moves import (
    ROWS,
    Grid,
    Rows,
    can_destabilise,
    can_exchange,
    corner_undone,
    destabilise,
    ends,
    exchange,
    exchange_if,
    following,
    is_short,
    load,
    new_grid,
    stabilise,
    store,
    translate,
    wrap,
)
from knotgym.grid.scramble import draw_start, load_random_unmirrored_image
from knotgym.grid.symmetry import load_random_image
from knotgym.knots.counts import (
    CROSSINGS,
    EXCHANGES,
    KINDS,
    LENGTH,
    SHORT_EDGES,
    TURNING,
    WRITHE,
    Counts,
    count_corners,
    counts_of,
    kind_at,
)

ROOM = 6  # stabilisations beyond those that even out the charges, without which the steering has no play
_TRIES_PER_RELOCATION = 50
_ATTEMPTS = 30
_TRIES_PER_LINE, _STEPS_PER_CELL = 20, 4  # an attempt's limits


class Balance(NamedTuple):
    """What the diagrams of a set of knots are made to share."""

    charges: Counts  # the least that every knot can reach
    template: Rows  # the largest start, since a simpler knot can take on its counts
    mirrors: bool  # whether starts are mirrored at random

    @property
    def least_size(self) -> int:
        return int(self.charges.sum()) // 2 + ROOM


@jit
def charges_of(rows: Rows) -> Counts:
    counts = counts_of(rows)
    return counts[:KINDS] + counts[WRITHE] * np.array([-1, 1, 1, -1])


def balance_of(starts: Rows, sizes: NDArray[np.int32], mirrors: bool) -> Balance:
    grids = [rows[:, :size].copy() for rows, size in zip(starts, sizes, strict=True)]
    most = np.max(list(map(charges_of, grids)), axis=0)
    # Turning or reversing a grid can swap opposite kinds of corner, and mirroring swaps neighbouring ones.
    charges = np.full(KINDS, most.max()) if mirrors else np.maximum(most, most[::-1])
    return Balance(charges, grids[sizes.argmax()], mirrors)


@jit_without_allocation
def _stabilise_anywhere(grid: Grid, size: int, kind: int, stream: np.uint64) -> np.uint64:
    stream, place = next_below(stream, 2 * size)
    marker = place & 1
    stabilise(grid, size, place >> 1, KINDS * marker + kind_at(marker, kind))
    return stream


@jit_without_allocation
def _relocate_a_stabilisation(grid: Grid, size: int, stream: np.uint64) -> np.uint64:
    stream, first = next_below(stream, 2 * size)
    for choice in range(first, first + 2 * size):
        axis, line = choice & 1, (choice >> 1) % size
        if can_destabilise(grid, size, axis, line):
            kind = corner_undone(grid, size, axis, line)
            destabilise(grid, size, axis, line)
            return _stabilise_anywhere(grid, size - 1, kind, stream)
    return stream


@jit_without_allocation
def _mix(grid: Grid, size: int, tries: int, stream: np.uint64) -> np.uint64:
    """A random walk that keeps the charges."""
    for tried in range(1, tries + 1):
        stream, choice = next_below(stream, 2 * size)
        axis, line = choice & 1, choice >> 1
        other = following(line, size)
        exchange_if(can_exchange(grid, axis, line, other, True), grid, axis, line, other)
        if tried % _TRIES_PER_RELOCATION == 0:
            stream = _relocate_a_stabilisation(grid, size, stream)
    return stream


@jit
def _grown(start: Rows, charges: Counts, mirrors: bool, stream: np.uint64) -> tuple[Grid, np.uint64]:
    """A random image of `start`, stabilised up to `charges`, in a grid with no room to spare."""
    grid, size = new_grid(charges.sum() // 2), start.shape[1]
    if mirrors:
        stream = load_random_image(grid, start, size, stream)
    else:
        stream = load_random_unmirrored_image(grid, start, size, stream)
    missing = (charges - charges_of(grid[ROWS, :, :size].copy())) // 2
    while size < grid.shape[2]:
        stream, chosen = next_below(stream, grid.shape[2] - size)
        kind = 0
        while chosen >= missing[kind]:
            chosen, kind = chosen - missing[kind], kind + 1
        stream = _stabilise_anywhere(grid, size, kind, stream)
        missing[kind], size = missing[kind] - 1, size + 1
    return grid, stream


@jit
def _steer_corners(grid: Grid, wanted: Counts, stream: np.uint64) -> tuple[bool, np.uint64]:
    """Translate and relocate where that does no harm. The corners and the charges fix the writhe."""
    size, corners = grid.shape[2], np.empty(TURNING + 1, np.int64)
    best, least = grid.copy(), 4 * size
    for tried in range(_TRIES_PER_LINE * size):
        count_corners(grid, size, corners)
        distance = abs(corners[0] - wanted[0]) + abs(corners[TURNING] - wanted[TURNING]) // 4
        if distance == 0:
            return True, stream
        if distance <= least:
            load(best, grid[ROWS], size)
            least = distance
        else:
            load(grid, best[ROWS], size)
        if tried & 1:
            stream = _relocate_a_stabilisation(grid, size, stream)
        else:
            stream, shift = next_below(stream, 2 * size)
            translate(grid, size, shift & 1, shift >> 1)
    return False, stream


@jit_inline
def _add_counts_near(grid: Grid, size: int, axis: int, line: int, sign: int, counts: Counts) -> None:
    """Add the terms of `counts_of` that a strict exchange of `line` and the next can change."""
    crossings = length = short_edges = exchanges = 0
    for own, other in (line, line + 1), (line + 1, line):
        x, o = ends(grid, axis, other)
        exchanges += can_exchange(grid, axis, own, wrap(2 * own - other, size), False)
        for marker in range(2):
            across = grid[axis, marker, own]
            far_end = grid[1 - axis, 1 - marker, across]
            crossings += ((x < across) != (o < across)) & ((own < other) == (own < far_end))
            length += abs(far_end - own)
            short_edges += is_short(grid, size, 1 - axis, across, True)
            exchanges += can_exchange(grid, 1 - axis, across, following(across, size), False)
    counts[CROSSINGS] += sign * crossings
    counts[LENGTH] += sign * length
    counts[SHORT_EDGES] += sign * short_edges
    counts[EXCHANGES] += sign * exchanges


@jit_without_allocation
def _exchange_and_count(grid: Grid, size: int, axis: int, line: int, counts: Counts) -> None:
    _add_counts_near(grid, size, axis, line, -1, counts)
    exchange(grid, axis, line, line + 1)
    _add_counts_near(grid, size, axis, line, 1, counts)


@jit_inline
def _distance(excess: Counts) -> int:
    rare = abs(excess[SHORT_EDGES]) + abs(excess[EXCHANGES])
    return abs(excess[CROSSINGS]) + abs(excess[LENGTH]) // 2 + 2 * rare


@jit
def _steer_edges(grid: Grid, wanted: Counts, stream: np.uint64) -> tuple[bool, np.uint64]:
    """Metropolis steps towards the other counts, by strict internal exchanges, which keep the corners."""
    size, excess = grid.shape[2], counts_of(grid[ROWS]) - wanted
    for _ in range(_STEPS_PER_CELL * size**2):
        distance = _distance(excess)
        if distance == 0:
            return True, stream
        stream, choice = next_below(stream, 2 * (size - 1))
        axis, line = choice & 1, choice >> 1
        if can_exchange(grid, axis, line, line + 1, True):
            _exchange_and_count(grid, size, axis, line, excess)
            stream, luck = next_below(stream, 1 << max(_distance(excess) - distance, 0))
            if luck:
                _exchange_and_count(grid, size, axis, line, excess)
    return False, stream


@jit
def _draw_counts(balance: Balance, size: int, tries: int, stream: np.uint64) -> tuple[Counts, Counts]:
    """Charges, and the counts of a diagram of the template's knot that has them."""
    charges = balance.charges.copy()
    for _ in range(size - charges.sum() // 2):
        stream, kind = next_below(stream, KINDS)
        charges[kind] += 2
    grid, stream = _grown(balance.template, charges, balance.mirrors, stream)
    _mix(grid, size, tries + 2 * size**2, stream)  # few knots could reach the short edges of a new diagram
    return charges, counts_of(grid[ROWS])


@jit
def _steer(grid: Grid, wanted: Counts, stream: np.uint64) -> None:
    """About one diagram in a hundred, at the least size, ends only near the wanted counts."""
    for attempt in range(_ATTEMPTS):
        if attempt:
            stream = _mix(grid, grid.shape[2], grid.shape[2] ** 2, stream)
        found, stream = _steer_corners(grid, wanted, stream)
        if found:
            found, stream = _steer_edges(grid, wanted, stream)
        if found:
            return


@jit
def balanced_rollouts(
    starts: Rows,
    start_sizes: NDArray[np.int32],
    min_size: int,
    tries: int,
    balance: Balance,
    seeds: NDArray[np.uint64],
    diagrams: Rows,
    choices: NDArray[np.int64],
) -> None:
    """As `scramble.rollouts`. `min_size` must leave ROOM above the charges."""
    for index, seed in enumerate(seeds):
        stream, choice, size = draw_start(start_sizes, min_size, diagrams.shape[2], seed)
        charges, wanted = _draw_counts(balance, size, tries, next_bits(~seed)[1])
        grid, stream = _grown(
            starts[choice, :, : start_sizes[choice]].copy(), charges, balance.mirrors, stream
        )
        _steer(grid, wanted, _mix(grid, size, tries, stream))
        store(grid, size, diagrams[index])
        choices[index] = choice
