"""The simplifier: merge what can be merged, sweep, and when nothing yields for a while, stabilise.

A round tries to remove every edge of one axis, then sweeps the lines of the other. The trail is cut back
to the smallest diagram met, so a fruitless ending leaves no moves behind.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_step
from knotgym.compiled.records import Record, record_type
from knotgym.compiled.rng import next_below
from knotgym.grid.components import count_components
from knotgym.grid.moves import MIN_SIZE, Grid, Rows, load, new_grid, store
from knotgym.grid.packed_moves import MAX_RUNS, Runs
from knotgym.invariants.determinant import fingerprint
from knotgym.search.fewer_crossings import remove_crossings
from knotgym.search.slides import (
    LIMIT,
    MAX_PUSHED,
    USED,
    WORK,
    Trail,
    merge_all,
    new_trail,
    stabilise_anywhere,
    sweep_from_anywhere,
    with_room,
)
from knotgym.search.table_neighbours import LARGEST, Slots, Traits, naming_patience, walk_to_table

# Options, as bits: whether the grid may grow, and whether a table diagram is wanted for its own sake.
STABILISING, NAMING = 1, 2
# A job's fields: its diagram's size, and a size below which it is proved that no diagram exists.
SIZE, FLOOR = 0, 1
# An outcome's fields. KNOT is the table diagram reached, or -1.
KNOT, FINGERPRINT, FIRST_RUN, RUN_COUNT, FINISHED, OUTCOME_FIELDS = range(1, 7)

# Patience at effort 1, counted from the last gain: in rounds, and in work for large diagrams.
_ROUNDS, _ROUNDS_PER_LINE, _WORK = 200, 4, 20_000_000
_TRIVIAL_PATIENCE = 50.0  # times as much, where the fingerprint is the unknot's or the unlink's
_PROBE_ROUND, _PROBE_SIZE = 4, 300  # when the fingerprint is worth its cost
_MONOTONE_ROUNDS = 2000  # by Dynnikov's theorem an unknot needs no stabilisation, so it is tried without
_KICK_PERIOD, _KICK_SWEEPS, _KICK_HEIGHTS = 4, 5, 3
_RESTART_ROUNDS, _RESTART_SLOWING = 128, 8  # a round more between restarts, for every 8 without a gain
_LARGE = 256  # past this size, a sweep waits until neither axis has a merge left
_STEEP_FALL = 16  # a round that removes over one line in 16 has not run out of easy merges
_RUNS_PER_LINE = MAX_PUSHED + 2 + _KICK_SWEEPS  # the most that a round can add
_SPARE_RUNS = 1024
_NEARLY_FULL = 0.9  # of the runs allowed


class _Plan(NamedTuple):
    """What stays fixed in one search."""

    floor: int
    is_knot: bool
    effort: float
    options: int
    first_run: int
    most_runs: float


# What changes in one search.
_Progress = Record
_PROGRESS = record_type(
    stream=np.uint64,
    lines=np.int64,  # the size of the grid as it stands
    axis=np.int64,
    best_size=np.int64,
    runs_at_best=np.int64,
    work_at_best=np.int64,
    idle_rounds=np.int64,  # since the best diagram
    rounds_since_restart=np.int64,
    fingerprint=np.int64,  # 0 until it is probed
    seems_trivial=np.bool_,
    patience=np.float64,
)


@jit_step
def _with_room_for_round(trail: Trail, size: int) -> Trail:
    return with_room(trail, _RUNS_PER_LINE * size + _SPARE_RUNS)


@jit_step
def _merge(grid: Grid, now: _Progress, trail: Trail) -> None:
    now.stream, line = next_below(now.stream, now.lines)
    now.lines = merge_all(grid, now.lines, now.axis, line, trail)
    now.axis = 1 - now.axis
    now.idle_rounds += 1
    now.rounds_since_restart += 1
    trail.tally[WORK] += 4 * now.lines


@jit_step
def _keep_as_best(grid: Grid, now: _Progress, rows: Rows, trail: Trail) -> None:
    now.best_size, now.runs_at_best, now.work_at_best = now.lines, trail.tally[USED], trail.tally[WORK]
    now.idle_rounds = now.rounds_since_restart = 0
    store(grid, now.lines, rows[:, : now.lines])


@jit_step
def _choose_patience(grid: Grid, now: _Progress, plan: _Plan, traits: Traits) -> None:
    """Wait longer where the fingerprint says that a far smaller diagram, or a table's, may exist."""
    now.fingerprint = now.fingerprint or fingerprint(grid, now.lines)
    now.seems_trivial = now.fingerprint == (1 if plan.is_knot else 0)
    now.patience = _TRIVIAL_PATIENCE if now.seems_trivial else 1.0
    if plan.options & NAMING and plan.is_knot:
        now.patience = max(now.patience, naming_patience(grid, now.lines, now.fingerprint, traits))


@jit_step
def _is_minimal_and_nameless(now: _Progress, plan: _Plan) -> bool:
    awaits_probe = bool(plan.options & NAMING) and now.lines <= LARGEST and now.idle_rounds < _PROBE_ROUND
    may_yet_be_named = plan.is_knot and (now.patience > 1 or awaits_probe)
    return now.best_size <= plan.floor and not may_yet_be_named


@jit_step
def _is_out_of_patience(now: _Progress, plan: _Plan, trail: Trail) -> bool:
    patience = plan.effort * now.patience
    return (
        now.idle_rounds > _PROBE_ROUND + patience * (_ROUNDS + _ROUNDS_PER_LINE * now.best_size)
        or trail.tally[WORK] - now.work_at_best > patience * _WORK
        or now.runs_at_best - plan.first_run > _NEARLY_FULL * plan.most_runs
    )


@jit_step
def _mixes_quickly(now: _Progress) -> bool:
    return now.best_size <= LARGEST and not now.seems_trivial


@jit_step
def _should_restart(now: _Progress, plan: _Plan, trail: Trail) -> bool:
    """Going back to the best diagram keeps proofs short, and loses little where it mixes quickly."""
    is_due = now.rounds_since_restart > _RESTART_ROUNDS + now.idle_rounds // _RESTART_SLOWING
    return trail.tally[USED] - plan.first_run > plan.most_runs or (_mixes_quickly(now) and is_due)


@jit_step
def _restart(grid: Grid, now: _Progress, rows: Rows, trail: Trail) -> None:
    now.lines, now.rounds_since_restart, trail.tally[USED] = now.best_size, 0, now.runs_at_best
    load(grid, rows, now.lines)


@jit_step
def _should_kick(now: _Progress, plan: _Plan) -> bool:
    is_stuck = now.idle_rounds >= (_MONOTONE_ROUNDS if now.seems_trivial else _PROBE_ROUND)
    is_due = now.idle_rounds % _KICK_PERIOD == 0 or (_mixes_quickly(now) and now.lines == now.best_size)
    return bool(plan.options & STABILISING) and is_stuck and is_due


@jit_step
def _kick(grid: Grid, now: _Progress, trail: Trail) -> None:
    """Stabilise at random to a little above the best size: usually by one line."""
    now.stream, luck = next_below(now.stream, 8 * _KICK_HEIGHTS)
    while now.lines <= now.best_size + (luck if luck < _KICK_HEIGHTS else 0):
        now.stream = stabilise_anywhere(grid, now.lines, now.stream, trail)
        now.lines += 1


@jit_step
def _shake(grid: Grid, now: _Progress, plan: _Plan, trail: Trail) -> None:
    kicked = _should_kick(now, plan)
    if kicked:
        _kick(grid, now, trail)
    for turn in range(_KICK_SWEEPS if kicked else 1):
        now.stream = sweep_from_anywhere(grid, now.lines, (now.axis + turn) % 2, now.stream, trail)


@jit
def _search(
    rows: Rows, plan: _Plan, now: _Progress, slots: Slots, traits: Traits, trail: Trail
) -> tuple[int, int, Trail]:
    """Leave the smallest diagram in `rows`; return its size, its table knot or -1, and the trail."""
    grid = new_grid(rows.shape[1] + _KICK_HEIGHTS)
    now.patience, now.runs_at_best = 1.0, plan.first_run
    now.lines = now.best_size = rows.shape[1]
    load(grid, rows, now.lines)
    knot = -1
    while trail.tally[WORK] <= trail.tally[LIMIT]:
        trail = _with_room_for_round(trail, now.lines)
        _merge(grid, now, trail)
        if plan.is_knot and now.lines <= min(now.best_size, LARGEST):
            knot = walk_to_table(grid, now.lines, slots, trail)
        is_falling = _STEEP_FALL * (now.best_size - now.lines) > now.lines
        if now.lines < now.best_size or knot >= 0:
            _keep_as_best(grid, now, rows, trail)
        if knot >= 0:
            break
        if now.idle_rounds == _PROBE_ROUND and now.lines <= _PROBE_SIZE:
            _choose_patience(grid, now, plan, traits)
        if _is_minimal_and_nameless(now, plan) or _is_out_of_patience(now, plan, trail):
            break
        if is_falling or (now.lines > _LARGE and now.idle_rounds < 2):
            continue  # sweeping pays only once the easy merges are over
        if _should_restart(now, plan, trail):
            _restart(grid, now, rows, trail)
        _shake(grid, now, plan, trail)
    trail.tally[USED] = now.runs_at_best
    return now.best_size, knot, trail


@jit_step
def _shrink_rectangles(grid: Grid, size: int, trail: Trail) -> Trail:
    """Where every component is a rectangle, merging removes nothing, but draws the unlinked ones together."""
    idle = 0
    for turn in range(size + 2):
        if idle < 2 and trail.tally[USED] + _RUNS_PER_LINE * size < MAX_RUNS:
            before, trail = trail.tally[USED], _with_room_for_round(trail, size)
            merge_all(grid, size, turn % 2, 0, trail)
            idle = idle + 1 if trail.tally[USED] == before else 0
    return trail


@jit_step
def _finish(rows: Rows, size: int, components: int, outcome: NDArray[np.int64], trail: Trail) -> Trail:
    """Remove what crossings are easily removed, and take the fingerprint of a diagram with no name."""
    grid, is_nameless = new_grid(size), outcome[KNOT] < 0
    load(grid, rows, size)
    if size == MIN_SIZE * components:
        trail = _shrink_rectangles(grid, size, trail)
    room = min(_RUNS_PER_LINE * size + _SPARE_RUNS, MAX_RUNS - trail.tally[USED] + outcome[FIRST_RUN])
    trail = with_room(trail, room)
    remove_crossings(grid, size, is_nameless, trail.tally[USED] + room, trail)
    store(grid, size, rows[:, :size])
    outcome[FINGERPRINT] = fingerprint(grid, size) if is_nameless else 0
    return trail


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
    outcomes, trail = np.zeros((len(jobs), OUTCOME_FIELDS), np.int64), new_trail(4 * _SPARE_RUNS, tally)
    progress, start = np.zeros(len(jobs), _PROGRESS), 0
    for job in range(len(jobs)):
        width, outcome = jobs[job, SIZE], outcomes[job]
        diagram = rows[start : start + 2 * width].reshape(2, width)
        start += 2 * width
        outcome[FIRST_RUN], tally[WORK] = tally[USED], 0
        components = count_components(diagram)
        floor = max(jobs[job, FLOOR], MIN_SIZE * components)
        most_runs = min(effort * (2**19 + 64 * width), MAX_RUNS - _RUNS_PER_LINE * width - _SPARE_RUNS)
        plan = _Plan(floor, components == 1, effort, options, tally[USED], most_runs)
        progress[job].stream = seed
        size, outcome[KNOT], trail = _search(diagram, plan, progress[job], slots, traits, trail)
        outcome[SIZE], outcome[FINISHED] = size, outcome[KNOT] >= 0 or tally[WORK] <= tally[LIMIT]
        if size > MIN_SIZE and (outcome[FINISHED] or size <= _PROBE_SIZE):
            trail = _finish(diagram, size, components, outcome, trail)
        outcome[RUN_COUNT] = tally[USED] - outcome[FIRST_RUN]
    return outcomes, trail.runs
