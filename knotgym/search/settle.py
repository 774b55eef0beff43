"""What comes before and after a surgery: stir a small diagram, and shrink it again in microseconds.

Neither allocates. Both write to a `trail_to_settle`, from where it stands.
"""

import numpy as np

from knotgym.compiled.jit import jit, jit_without_allocation
from knotgym.compiled.rng import next_below
from knotgym.grid.kinds import DEATH, GROWTH, action_of
from knotgym.grid.moves import MIN_SIZE, Grid
from knotgym.grid.surgeries import can_die, die
from knotgym.search.slides import (
    LIMIT,
    MAX_PUSHED,
    TALLY_FIELDS,
    USED,
    Trail,
    merge_all,
    new_trail,
    reach,
    record,
    slide,
    sweep_from_anywhere,
)

PATIENCE = 6  # rounds without a gain, after which few small diagrams shrink further
_RUNS_PER_LINE = MAX_PUSHED + 4  # the most that a round can add
_ROUNDS_OF_ROOM = 32


@jit
def trail_to_settle(capacity: int) -> Trail:
    """With no limit on its work, and room to stir or to settle a grid of up to this size."""
    tally = np.zeros(TALLY_FIELDS, np.int64)
    tally[LIMIT] = 2**62
    return new_trail(_ROUNDS_OF_ROOM * _RUNS_PER_LINE * capacity, tally)


@jit_without_allocation
def stir(grid: Grid, size: int, slides: int, stream: np.uint64, trail: Trail) -> np.uint64:
    """Slide random lines as far as they go. Each leaves one run at most."""
    for _ in range(slides):
        stream, choice = next_below(stream, 4 * size)
        line, axis, step = choice >> 2, choice & 1, (choice & 2) - 1
        slide(grid, size, axis, line, step, reach(grid, size, axis, line, step, size - 2), trail)
    return stream


@jit_without_allocation
def remove_split_unknots(grid: Grid, size: int, trail: Trail) -> int:
    """Make each death that is legal as its row comes up, and return the size."""
    for row in range(size - 1, 0, -1):
        if row < size and can_die(grid, size, row):
            record(trail, action_of(DEATH, row), 1)
            die(grid, size, row)
            size += GROWTH[DEATH]
    return size


@jit_without_allocation
def settle(
    grid: Grid, size: int, deaths: bool, patience: int, stream: np.uint64, trail: Trail
) -> tuple[int, np.uint64]:
    """Merge and sweep until `patience` rounds bring nothing, or the trail is full. The grid never grows."""
    axis = idle = 0
    while size > MIN_SIZE and trail.tally[USED] + _RUNS_PER_LINE * size <= len(trail.runs):
        stream, line = next_below(stream, size)
        before, size = size, merge_all(grid, size, axis, line, trail)
        if deaths:
            size = remove_split_unknots(grid, size, trail)
        axis, idle = 1 - axis, idle + 1 if size == before else 0
        if idle >= patience:
            break
        if idle:
            stream = sweep_from_anywhere(grid, size, axis, stream, trail)
    return size, stream
