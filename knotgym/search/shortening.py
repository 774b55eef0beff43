"""Shorten a solution that makes no stabilisation, by local search on its *plan*.

A plan names lines by their places at the start, so that a step keeps its meaning when earlier ones change.
Each step is an axis, a line, and the line that it passes, or REMOVE. Playing a plan is forgiving: lines that
have drifted apart are brought together, and a pass that is blocked or no longer needed is left out.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.compiled.rng import next_below
from knotgym.grid.kinds import DESTABILISE, EXCHANGE, action_of, kind_and_line
from knotgym.grid.moves import Grid, can_exchange, destabilise, ends, exchange, following, wrap

Plan: TypeAlias = NDArray[np.int32]  # [steps, 4]

AXIS, LINE, OTHER, ACTION = range(4)  # the last is filled in as the step is played
REMOVE = GONE = -1
SIZE, MADE = range(2)
_WIDEST_GAP = 16  # over which an edge's two lines are brought together
_PATIENCES = (1, 3, 6)  # the same for a pass; each trial draws one
_MOST_BEHIND = 4


class Board(NamedTuple):
    grid: Grid
    names: NDArray[np.int32]  # [2, size]: the line at each place
    places: NDArray[np.int32]  # [2, size]: each line's place, or GONE, or -2 - the line that it merged into
    counts: NDArray[np.int64]  # SIZE and MADE
    plan: Plan  # the steps made so far


@jit
def _new_board(grid: Grid, size: int, room: int) -> Board:
    names = np.empty((2, size), np.int32)
    for line in range(size):
        names[0, line] = names[1, line] = line
    return Board(grid.copy(), names, names.copy(), np.array([size, 0]), np.empty((room, 4), np.int32))


@jit_without_allocation
def _copy_position(source: Board, target: Board) -> None:
    target.counts[SIZE], target.counts[MADE] = source.counts[SIZE], 0
    for axis in range(2):
        for line in range(source.names.shape[1]):
            target.names[axis, line], target.places[axis, line] = (
                source.names[axis, line],
                source.places[axis, line],
            )
        for marker in range(2):
            for line in range(source.counts[SIZE]):
                target.grid[axis, marker, line] = source.grid[axis, marker, line]


@jit_inline
def _note(board: Board, axis: int, line: int, other: int, action: int) -> None:
    step = np.uintp(board.counts[MADE])
    board.plan[step, AXIS], board.plan[step, LINE], board.plan[step, OTHER] = axis, line, other
    board.plan[step, ACTION] = action
    board.counts[MADE] += 1


@jit_inline
def _swap(board: Board, axis: int, place: int) -> None:
    """Exchange the line at `place` with the next."""
    after, along = following(place, board.counts[SIZE]), np.uintp(axis)
    line, other = board.names[along, np.uintp(place)], board.names[along, np.uintp(after)]
    exchange(board.grid, axis, place, after)
    board.names[along, np.uintp(place)], board.names[along, np.uintp(after)] = other, line
    board.places[along, np.uintp(line)], board.places[along, np.uintp(other)] = after, place
    _note(board, axis, line, other, action_of(EXCHANGE + axis, place))


@jit_inline
def _forget(board: Board, axis: int, place: int, heir: int) -> None:
    name = board.names[axis, place]
    for later in range(place + 1, board.counts[SIZE]):
        board.names[axis, np.uintp(later - 1)] = board.names[axis, np.uintp(later)]
    for line in range(board.places.shape[1]):
        board.places[axis, line] -= board.places[axis, line] > np.int32(place)
    board.places[axis, name] = heir


@jit_without_allocation
def _remove(board: Board, axis: int, place: int) -> None:
    kept, dropped = ends(board.grid, axis, place)
    _note(board, axis, board.names[axis, place], REMOVE, action_of(DESTABILISE + axis, place))
    destabilise(board.grid, board.counts[SIZE], axis, place)
    _forget(board, 1 - axis, dropped, -2 - board.names[1 - axis, kept])
    _forget(board, axis, place, GONE)
    board.counts[SIZE] -= 1


@jit_inline
def _place_of(board: Board, axis: int, line: int) -> int:
    place = board.places[np.uintp(axis), np.uintp(line)]
    while place < GONE:
        place = board.places[np.uintp(axis), np.uintp(-2 - place)]
    return place


@jit_without_allocation
def _bring_together(board: Board, axis: int, first: int, gap: int, backwards: int) -> int:
    """Clear out the lines between `first` and `first + gap`. Return where the first is then, or -1.

    Those that can leave past the first do so, or with `backwards` past the second.
    """
    size, step = board.counts[SIZE], 1 - 2 * backwards
    origin, held = first + gap * backwards, 1  # as bits, the lines that are chained to the origin
    for offset in range(1, gap + 1):
        line = wrap(origin + step * offset, size)
        for nearer in range(offset == gap, offset):
            if held >> nearer & 1 and not can_exchange(
                board.grid, axis, line, wrap(origin + step * nearer, size), False
            ):
                held |= 1 << offset
                break
    if held >> gap:
        return -1
    left = 0
    for offset in range(1, gap + 1):
        if not held >> offset & 1:
            for nearer in range(offset, left + (offset == gap), -1):
                _swap(board, axis, wrap(origin + step * nearer - (step > 0), size))
            left += offset < gap
    return wrap(origin + step * left - backwards, size)


@jit_inline
def _play_step(board: Board, axis: int, line: int, other: int, patience: int, coin: int) -> bool:
    """False if the plan has failed."""
    size, place = board.counts[SIZE], _place_of(board, axis, line)
    if place == GONE:
        return True
    if other == REMOVE:
        x, o = ends(board.grid, axis, place)
        first, gap = (x, wrap(o - x, size)) if 2 * wrap(o - x, size) <= size else (o, wrap(x - o, size))
        if gap > _WIDEST_GAP or (gap > 1 and _bring_together(board, 1 - axis, first, gap, coin) < 0):
            return False
        _remove(board, axis, place)
        return True
    after = _place_of(board, axis, other)
    gap = wrap(after - place, size)
    if after != GONE and 0 < gap <= patience and can_exchange(board.grid, axis, place, after, False):
        if gap > 1:
            place = _bring_together(board, axis, place, gap, coin) if 2 * gap < size else -1
        if place >= 0:
            _swap(board, axis, place)
    return True


@jit_without_allocation
def _play(board: Board, plan: Plan, goal: int, patience: int, coins: int) -> bool:
    """Whether the plan reaches the size `goal`, without ever falling far behind its own length."""
    for step in range(len(plan)):
        axis, line, other = plan[step, AXIS], plan[step, LINE], plan[step, OTHER]
        if not _play_step(board, axis, line, other, patience, coins >> step % 31 & 1):
            return False
        if board.counts[SIZE] == goal or board.counts[MADE] > step + _MOST_BEHIND:
            break
    return board.counts[SIZE] == goal


@jit_inline
def _swap_steps(plan: Plan, step: int) -> None:
    for field in range(4):
        plan[step, field], plan[step + 1, field] = plan[step + 1, field], plan[step, field]


@jit_without_allocation
def _mutate(plan: Plan, stream: np.uint64) -> np.uint64:
    """Postpone the first step, advance a later one, or drop some early passes: all, or those of one line."""
    stream, scale = next_below(stream, 6)
    stream, far = next_below(stream, min(len(plan), 2 << scale))
    stream, choice = next_below(stream, 6)
    if choice < 4:
        for step in range(far):
            _swap_steps(plan, step if choice < 3 else far - 1 - step)
        return stream
    stream, side = next_below(stream, 2)
    axis, line = plan[0, AXIS], plan[0, LINE + side]
    for step in range(far // 4 + 1 if choice == 4 else min(len(plan), 4 * far + 1)):
        moves_line = plan[step, AXIS] == axis and (plan[step, LINE] == line or plan[step, OTHER] == line)
        if plan[step, OTHER] != REMOVE and (choice == 4 or moves_line):
            plan[step, OTHER] = plan[step, LINE]  # a line never passes itself
    return stream


@jit
def shorten(
    grid: Grid, size: int, actions: NDArray[np.int64], rounds: int, stream: np.uint64
) -> NDArray[np.int32]:
    """From legal exchanges and destabilisations, actions that reach the same size in no more moves.

    A round walks down the plan, tries one change at each step, and keeps it unless the plan grows.
    """
    room = len(actions) + _MOST_BEHIND + _WIDEST_GAP**2
    start, board, trial = (
        _new_board(grid, size, 0),
        _new_board(grid, size, room),
        _new_board(grid, size, room),
    )
    for action in actions:
        kind, line = kind_and_line(action)
        if kind < DESTABILISE:
            _swap(board, kind - EXCHANGE, line)
        else:
            _remove(board, kind - DESTABILISE, line)
    goal = board.counts[SIZE]
    for _ in range(rounds):
        plan = board.plan[: board.counts[MADE]].copy()
        _copy_position(start, board)
        while board.counts[SIZE] > goal:
            mutant, length = plan.copy(), len(plan)
            stream, patience = next_below(_mutate(mutant, stream), len(_PATIENCES))
            stream, coins = next_below(stream, 2**31)
            _copy_position(board, trial)
            if _play(trial, mutant, goal, _PATIENCES[patience], coins) and trial.counts[MADE] <= length:
                plan = trial.plan[: trial.counts[MADE]].copy()
            if len(plan) == length:
                _play_step(board, plan[0, AXIS], plan[0, LINE], plan[0, OTHER], 1, 0)
                plan = plan[1:]
    return board.plan[: board.counts[MADE], ACTION].copy()
