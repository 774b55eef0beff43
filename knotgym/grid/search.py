"""The simplifier: merge what can be merged, sweep, and when nothing yields for a while, stabilise.

A round tries to remove every edge of one axis, then sweeps the lines of the other. The trail is cut back
to the smallest diagram met, so a fruitless ending leaves no moves behind.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.actions import KINDS_PER_LINE, STABILISE, line_action
from knotgym.grid.atlas import LARGEST, Slots, Traits, naming_patience, walk_to_table
from knotgym.grid.determinant import fingerprint
from knotgym.grid.jit import jit, jit_inline
from knotgym.grid.moves import MIN_SIZE, ROWS, Grid, Rows, load, new_grid, stabilise
from knotgym.grid.rng import next_below
from knotgym.grid.runs import ACTION, LENGTH, MAX_RUNS, Runs
from knotgym.grid.slides import (
    LIMIT,
    MAX_PUSHED,
    USED,
    WORK,
    Trail,
    merge_all,
    record,
    sweep,
)
from knotgym.grid.tidy import tidy

# Options, as bits: whether the grid may grow, and whether a table diagram is wanted for its own sake.
STABILISING, NAMING = 1, 2
# A job's fields: its diagram's size, and a size below which it is proved that no diagram exists.
SIZE, FLOOR = 0, 1
# An outcome's fields. KNOT is the table diagram reached, or -1.
KNOT, FINGERPRINT, FIRST_RUN, RUN_COUNT, FINISHED, OUTCOME_FIELDS = range(1, 7)

# Patience at effort 1, counted from the last gain: in rounds, and in work for large diagrams.
_ROUNDS, _ROUNDS_PER_LINE, _WORK = 200, 4, 20_000_000
_UNKNOT_PATIENCE = 50.0  # times as much, where the fingerprint is the unknot's
_PROBE_ROUND, _PROBE_SIZE = 4, 300  # when the fingerprint is worth its cost
_MONOTONE_ROUNDS = 2000  # by Dynnikov's theorem an unknot needs no stabilisation, so it is tried without
_KICK_PERIOD, _KICK_SWEEPS, _KICK_HEIGHTS = 4, 5, 3
_RESTART_ROUNDS = 128
_LARGE = 256  # past this size, a sweep waits until neither axis has a merge left
_RUNS_PER_LINE = MAX_PUSHED + 2 + _KICK_SWEEPS  # the most that a round can add
_SPARE_RUNS = 1024


@jit
def _with_room(trail: Trail, more: int) -> Trail:
    used = trail.tally[USED]
    if used + more <= len(trail.runs):
        return trail
    runs = np.empty((2 * used + more, 2), np.int32)
    for index in range(used):
        runs[index, ACTION], runs[index, LENGTH] = trail.runs[index, ACTION], trail.runs[index, LENGTH]
    return Trail(runs, trail.tally, trail.pushed)


@jit_inline
def _save(grid: Grid, size: int, rows: Rows) -> None:
    for marker in range(2):
        for row in range(size):
            rows[marker, row] = grid[ROWS, marker, row]


@jit_inline
def _kick(grid: Grid, size: int, best: int, stream: np.uint64, trail: Trail) -> tuple[int, np.uint64]:
    """Stabilise at random to a little above the best size: usually by one line."""
    stream, luck = next_below(stream, 8 * _KICK_HEIGHTS)
    while size <= best + (luck if luck < _KICK_HEIGHTS else 0):
        stream, row = next_below(stream, size)
        stream, corner = next_below(stream, KINDS_PER_LINE - STABILISE)
        record(trail, line_action(STABILISE + corner, row), 1)
        stabilise(grid, size, row, corner // 4, corner // 2 % 2, corner % 2)
        size += 1
    return size, stream


@jit
def _search(
    rows: Rows,
    floor: int,
    stream: np.uint64,
    effort: float,
    options: int,
    slots: Slots,
    traits: Traits,
    trail: Trail,
) -> tuple[int, int, Trail]:
    """Leave the smallest diagram in `rows`; return its size, its table knot or -1, and the trail."""
    size = best = rows.shape[1]
    grid = new_grid(size + _KICK_HEIGHTS)
    load(grid, rows, size)
    tally = trail.tally
    first_run = kept = tally[USED]
    most_runs = min(effort * (2**19 + 64 * size), MAX_RUNS - _RUNS_PER_LINE * size - _SPARE_RUNS)
    axis = stall = work_at_gain = restart = value = 0
    patience = 1.0
    while tally[WORK] <= tally[LIMIT]:
        trail = _with_room(trail, _RUNS_PER_LINE * size + _SPARE_RUNS)
        stream, line = next_below(stream, size)
        size = merge_all(grid, size, axis, line, trail)
        axis, stall = 1 - axis, stall + 1
        tally[WORK] += 4 * size
        knot = walk_to_table(grid, size, slots, trail) if size <= min(best, LARGEST) else -1
        is_falling = 16 * (best - size) > size
        if size < best or knot >= 0:
            best, kept, stall, restart, work_at_gain = size, tally[USED], 0, 0, tally[WORK]
            _save(grid, size, rows)
        if knot >= 0:
            return size, knot, trail

        if stall == _PROBE_ROUND and size <= _PROBE_SIZE:
            value = value or fingerprint(grid, size)
            patience = _UNKNOT_PATIENCE if value == 1 else 1.0
            if options & NAMING:
                patience = max(patience, naming_patience(grid, size, value, traits))
        may_yet_be_named = patience > 1 or (options & NAMING and size <= LARGEST and stall < _PROBE_ROUND)
        if best <= floor and not may_yet_be_named:
            break
        if stall > _PROBE_ROUND + effort * patience * (_ROUNDS + _ROUNDS_PER_LINE * best):
            break
        if tally[WORK] - work_at_gain > effort * patience * _WORK or kept - first_run > 0.9 * most_runs:
            break

        if is_falling or (size > _LARGE and stall < 2):
            continue  # sweeping pays only once the easy merges are over

        # A small diagram mixes quickly, so going back to the best one loses little and keeps proofs short.
        is_small = best <= LARGEST and value != 1
        if tally[USED] - first_run > most_runs or (
            is_small and stall - restart > _RESTART_ROUNDS + stall // 8
        ):
            size, tally[USED], restart = best, kept, stall
            load(grid, rows, size)
        is_stuck = stall >= (_MONOTONE_ROUNDS if value == 1 else _PROBE_ROUND) and options & STABILISING
        kicked = is_stuck and (stall % _KICK_PERIOD == 0 or (is_small and size == best))
        if kicked:
            size, stream = _kick(grid, size, best, stream, trail)
        for turn in range(_KICK_SWEEPS if kicked else 1):
            stream, choice = next_below(stream, 2 * size)
            sweep(grid, size, (axis + turn) % 2, choice // 2, 2 * (choice % 2) - 1, trail)
    tally[USED] = kept
    return best, -1, trail


@jit
def search_all(
    rows: NDArray[np.int32],
    jobs: NDArray[np.int64],
    seed: np.uint64,
    effort: float,
    options: int,
    slots: Slots,
    traits: Traits,
    tally: NDArray[np.int64],
) -> tuple[NDArray[np.int64], Runs]:
    """Simplify diagrams that lie end to end in the flat `rows`, each as [2, size], in place.

    Each has the same seed, and `tally[LIMIT]` of work. Returns outcomes [job, field] and all the runs.
    """
    outcomes = np.zeros((len(jobs), OUTCOME_FIELDS), np.int64)
    trail = Trail(np.empty((4 * _SPARE_RUNS, 2), np.int32), tally, np.empty((MAX_PUSHED + 1, 3), np.int32))
    start = 0
    for job in range(len(jobs)):
        width, outcome = jobs[job, SIZE], outcomes[job]
        diagram = rows[start : start + 2 * width].reshape(2, width)
        start += 2 * width
        outcome[FIRST_RUN], tally[WORK] = tally[USED], 0
        size, knot, trail = _search(diagram, jobs[job, FLOOR], seed, effort, options, slots, traits, trail)
        finished = knot >= 0 or tally[WORK] <= tally[LIMIT]
        if size > MIN_SIZE and (finished or size <= _PROBE_SIZE):
            grid = new_grid(size)
            load(grid, diagram, size)
            room = min(_RUNS_PER_LINE * size + _SPARE_RUNS, MAX_RUNS - tally[USED] + outcome[FIRST_RUN])
            trail = _with_room(trail, room)
            tidy(grid, size, knot < 0, tally[USED] + room, trail)
            _save(grid, size, diagram)
            outcome[FINGERPRINT] = fingerprint(grid, size) if knot < 0 else 0
        outcome[SIZE], outcome[KNOT], outcome[FINISHED] = size, knot, finished
        outcome[RUN_COUNT] = tally[USED] - outcome[FIRST_RUN]
    return outcomes, trail.runs
