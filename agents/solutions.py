"""Shorten a solution, and bound the length of the shortest."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from agents.interface import Actions
from knotgym.checks import check_integer
from knotgym.compiled.rng import as_stream
from knotgym.grid.move_sets import MoveSet
from knotgym.grid.moves import MIN_SIZE
from knotgym.grid.packed_moves import replay
from knotgym.knots.diagram import Diagram
from knotgym.search.fewest_moves import (
    IMPOSSIBLE,
    MAX_SIZE,
    UNDECIDED,
    actions_to,
    has_met_all,
    new_table,
    untie_within,
)
from knotgym.search.shortening import shorten

_MONOTONE = MoveSet(("exchange", "destabilise"))


def shortened(diagram: Diagram, actions: ArrayLike, rounds: int = 100, seed: int = 0) -> Actions:
    """Actions that reach the same size in no more moves, from legal exchanges and destabilisations."""
    if diagram.components > 1:
        raise ValueError("this diagram is a link, not a knot")
    given = np.asarray(actions, np.int64)
    runs = np.column_stack([given.clip(-1, 2**30), np.ones_like(given)]).astype(np.int32)
    if (fault := replay(diagram._to_grid(), diagram.size, runs, _MONOTONE.bits)[1]) >= 0:
        raise ValueError(f"move {fault + 1} is no legal exchange or destabilisation")
    return shorten(diagram._to_grid(), diagram.size, given, rounds, as_stream(seed)).astype(np.int64)


class FewestMoves(NamedTuple):
    lower: int  # no solution without stabilisation is shorter
    solution: Actions | None  # of that length, if the search got so far


def fewest_moves(diagram: Diagram, states: int = 100_000, below: int = 2**31) -> FewestMoves:
    """Search exhaustively, with room for so many states. It stops once the bound reaches `below`."""
    if diagram.components > 1 or diagram.size > MAX_SIZE:
        raise ValueError(f"the search is for one unknot, of size {MAX_SIZE} at most")
    table = new_table(diagram.size, check_integer("states", states, 1, 10**8))
    removals = diagram.size - MIN_SIZE
    for lower in range(removals, below):
        found = untie_within(table, diagram._to_grid(), diagram.size, lower - removals)
        if found != IMPOSSIBLE:
            return FewestMoves(
                lower, None if found == UNDECIDED else np.array(actions_to(table, found), np.int64)
            )
        if has_met_all(table, diagram.size):
            raise ValueError("this diagram is knotted: no exchanges and destabilisations untie it")
    return FewestMoves(below, None)
