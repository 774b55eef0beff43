"""Moves stored compactly, as *runs*: int32 [count, 2] of an action and a length.

A run of length ±k carries one line past k others: its action is the first exchange, and each further one
is a line later (+) or earlier (-) round the torus. Every other action makes a run of length 1.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.actions import (
    ALL_MOVES,
    DESTABILISE,
    KINDS_PER_LINE,
    STABILISE,
    TRANSLATIONS,
    apply_action,
    is_legal,
)
from knotgym.grid.jit import jit
from knotgym.grid.moves import Grid

Runs: TypeAlias = NDArray[np.int32]

ACTION, LENGTH = 0, 1
MAX_RUNS = 2**22


def sizes_along(runs: Runs, size: int) -> NDArray[np.int64]:
    """The grid's size before each run, and after the last."""
    kinds = np.where(runs[:, ACTION] < TRANSLATIONS, 0, (runs[:, ACTION] - TRANSLATIONS) % KINDS_PER_LINE)
    changes = np.select([kinds >= STABILISE, kinds >= DESTABILISE], [1, -1], 0)
    return np.cumsum(np.concatenate([[size], changes]))


def action_in_run(action: int, length: int, step: int, size: int) -> int:
    """The action that a run makes after `step` others."""
    if step == 0:
        return action
    line, kind = divmod(action - TRANSLATIONS, KINDS_PER_LINE)
    line += step if length > 0 else -step
    return TRANSLATIONS + KINDS_PER_LINE * (line % size) + kind


_action_in_run = jit(action_in_run)


@jit
def replay(grid: Grid, size: int, runs: Runs) -> tuple[int, int]:
    """Check and make each move. Return the new size, and how many were made before an illegal one, or -1."""
    made = 0
    for index in range(len(runs)):
        first, length = runs[index, ACTION], runs[index, LENGTH]
        is_exchange = first >= TRANSLATIONS and (first - TRANSLATIONS) % KINDS_PER_LINE < DESTABILISE
        if length != 1 and not (is_exchange and 0 < abs(length) < size):
            return size, made
        for step in range(abs(length)):
            action = _action_in_run(first, length, step, size)
            if not is_legal(grid, size, action, ALL_MOVES):
                return size, made
            size = apply_action(grid, size, action)
            made += 1
    return size, -1
