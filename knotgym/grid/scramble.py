"""Random-policy rollouts: stabilise up to a size, then exchange.

A `trace` receives the actions made, in order. Pass None to record nothing.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit
from knotgym.compiled.rng import next_below
from knotgym.grid.kinds import EXCHANGE, STABILISATIONS, STABILISE, action_of
from knotgym.grid.moves import (
    Grid,
    Rows,
    can_exchange,
    exchange_if,
    following,
    load,
    new_grid,
    stabilise,
    store,
)
from knotgym.grid.symmetry import SYMMETRIES, is_mirroring, load_random_image

Trace = NDArray[np.int32] | None


@jit
def stabilise_randomly(grid: Grid, size: int, final_size: int, stream: np.uint64, trace: Trace) -> np.uint64:
    for made in range(final_size - size):
        stream, row = next_below(stream, size + made)
        stream, choice = next_below(stream, STABILISATIONS)
        stabilise(grid, size + made, row, choice)
        if trace is not None:
            trace[made] = action_of(STABILISE + choice, row)
    return stream


@jit
def _has_exchange(grid: Grid, size: int, lines: int) -> bool:
    for axis in range(2):
        for line in range(lines):
            if can_exchange(grid, axis, line, following(line, size), False):
                return True
    return False


@jit
def exchange_randomly(
    grid: Grid, size: int, moves: int, external: bool, stream: np.uint64, trace: Trace
) -> np.uint64:
    """Make `moves` exchanges, each uniform among the legal ones, or none if none is legal."""
    lines = size if external else size - 1
    # An exchange can always be undone, so a walk that starts never gets stuck.
    if not _has_exchange(grid, size, lines):
        return stream
    # Drawing two tries ahead keeps the generator's latency out of the loop.
    stream, choice = next_below(stream, 2 * lines)
    stream, next_choice = next_below(stream, 2 * lines)
    other = following(choice >> 1, size)
    made = 0
    while made < moves:
        line, axis = choice >> 1, choice & 1
        legal = can_exchange(grid, axis, line, other, False)
        exchange_if(legal, grid, axis, line, other)
        if trace is not None:
            trace[made] = action_of(EXCHANGE + axis, line)
        made += legal
        choice, other = next_choice, following(next_choice >> 1, size)
        stream, next_choice = next_below(stream, 2 * lines)
    return stream


@jit
def draw_start(
    start_sizes: NDArray[np.int32], min_size: int, max_size: int, stream: np.uint64
) -> tuple[np.uint64, int, int]:
    """The advanced stream, a start's index, and a final size that is no smaller than that start."""
    stream, choice = next_below(stream, len(start_sizes))
    smallest = max(min_size, start_sizes[choice])
    stream, extra = next_below(stream, max_size - smallest + 1)
    return stream, choice, smallest + extra


@jit
def find_mirrored(start_sizes: NDArray[np.int32], seeds: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Which seeds mirror their start, when a random symmetry is the next draw after `draw_start`."""
    mirrored = np.empty(len(seeds), np.bool_)
    for index, seed in enumerate(seeds):
        stream = draw_start(start_sizes, 0, start_sizes[0], seed)[0]
        mirrored[index] = is_mirroring(next_below(stream, SYMMETRIES)[1])
    return mirrored


@jit
def load_random_unmirrored_image(grid: Grid, rows: Rows, size: int, stream: np.uint64) -> np.uint64:
    """`load_random_image`, among the symmetries that keep the knot's chirality."""
    while is_mirroring(next_below(stream, SYMMETRIES)[1]):
        stream = next_below(stream, SYMMETRIES)[0]
    return load_random_image(grid, rows, size, stream)


@jit
def rollout(
    grid: Grid,
    starts: Rows,
    start_sizes: NDArray[np.int32],
    min_size: int,
    max_size: int,
    moves: int,
    external: bool,
    symmetry: bool,
    stream: np.uint64,
    trace: Trace,
) -> tuple[int, int]:
    """Scramble one of `starts` [count, 2, width] into `grid`, and return its index and final size.

    The final size is uniform from `min_size` (or the start's own, if larger) to `max_size`.
    """
    stream, choice, size = draw_start(start_sizes, min_size, max_size, stream)
    start_size = start_sizes[choice]
    if symmetry:
        stream = load_random_image(grid, starts[choice], start_size, stream)
    else:
        load(grid, starts[choice], start_size)
    stream = stabilise_randomly(grid, start_size, size, stream, trace)
    if trace is None:
        exchange_randomly(grid, size, moves, external, stream, None)
    else:
        exchange_randomly(grid, size, moves, external, stream, trace[size - start_size :])
    return choice, size


@jit
def rollouts(
    starts: Rows,
    start_sizes: NDArray[np.int32],
    min_size: int,
    moves: int,
    external: bool,
    symmetry: bool,
    seeds: NDArray[np.uint64],
    diagrams: Rows,
    choices: NDArray[np.int64],
) -> None:
    """One `rollout` for each seed, into `diagrams` [len(seeds), 2, max_size] and `choices`."""
    max_size = diagrams.shape[2]
    grid = new_grid(max_size)
    for index, seed in enumerate(seeds):
        choices[index], size = rollout(
            grid, starts, start_sizes, min_size, max_size, moves, external, symmetry, seed, None
        )
        store(grid, size, diagrams[index])
