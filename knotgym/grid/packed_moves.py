"""Moves stored compactly, as *runs*: int32 [count, 2] of an action and a length.

A run of length ±k carries one line past k others: its action is the first exchange, and each further one
is a line later (+) or earlier (-) round the torus. Every other action makes a run of length 1.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.actions import apply_action, is_legal
from knotgym.grid.kinds import DESTABILISE, GROWTH, action_of, kind_and_line
from knotgym.grid.moves import Grid

Runs: TypeAlias = NDArray[np.int32]

ACTION, LENGTH = 0, 1
MAX_RUNS = 2**22


@jit
def kinds_of(runs: Runs) -> NDArray[np.int64]:
    kinds = np.empty(len(runs), np.int64)
    for index in range(len(runs)):
        kinds[index] = kind_and_line(runs[index, ACTION])[0]
    return kinds


def sizes_along(runs: Runs, size: int) -> NDArray[np.int64]:
    """The grid's size before each run, and after the last."""
    return np.cumsum(np.concatenate([[size], np.take(GROWTH, kinds_of(runs))]))


@jit_inline
def action_in_run(action: int, length: int, step: int, size: int) -> int:
    """The action that a run makes after `step` others."""
    if step == 0:
        return action
    kind, line = kind_and_line(action)
    return action_of(kind, (line + step if length > 0 else line - step) % size)


@jit
def unpack(runs: Runs, sizes: NDArray[np.int64], actions: NDArray[np.int64]) -> None:
    """Write out every action of `runs`, given the size before each."""
    made = 0
    for index in range(len(runs)):
        for step in range(abs(runs[index, LENGTH])):
            actions[made] = action_in_run(runs[index, ACTION], runs[index, LENGTH], step, sizes[index])
            made += 1


@jit
def replay(grid: Grid, size: int, runs: Runs, allowed: int) -> tuple[int, int]:
    """Check and make each move. Return the new size, and how many were made before an illegal one, or -1."""
    made = 0
    for index in range(len(runs)):
        first, length = runs[index, ACTION], runs[index, LENGTH]
        is_exchange = kind_and_line(first)[0] < DESTABILISE
        if length != 1 and not (is_exchange and 0 < abs(length) < size):
            return size, made
        for step in range(abs(length)):
            action = action_in_run(first, length, step, size)
            if not is_legal(grid, size, action, allowed):
                return size, made
            size = apply_action(grid, size, action)
            made += 1
    return size, -1
