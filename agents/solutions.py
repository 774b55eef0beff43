"""Shorten a solution, and bound the length of the shortest."""

import numpy as np
from numpy.typing import ArrayLike

from agents.interface import Actions
from knotgym.compiled.rng import as_stream
from knotgym.grid.move_sets import MoveSet
from knotgym.grid.packed_moves import replay
from knotgym.knots.diagram import Diagram
from knotgym.search.shortening import shorten

_MONOTONE = MoveSet(("exchange", "destabilise"))


def shortened(diagram: Diagram, actions: ArrayLike, rounds: int = 100, seed: int = 0) -> Actions:
    """Actions that reach the same size in no more moves, from legal exchanges and destabilisations."""
    given = np.asarray(actions, np.int64)
    runs = np.column_stack([given.clip(-1, 2**30), np.ones_like(given)]).astype(np.int32)
    if (fault := replay(diagram._to_grid(), diagram.size, runs, _MONOTONE.bits)[1]) >= 0:
        raise ValueError(f"move {fault + 1} is no legal exchange or destabilisation")
    return shorten(diagram._to_grid(), diagram.size, given, rounds, as_stream(seed)).astype(np.int64)
