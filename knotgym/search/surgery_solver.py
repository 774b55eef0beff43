"""Runs the search by surgeries in short calls, so that it obeys a clock and Ctrl-C."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.rng import draw_seeds
from knotgym.grid.moves import MIN_SIZE, ROWS
from knotgym.grid.packed_moves import Runs
from knotgym.invariants.determinant import LARGEST_PRIME
from knotgym.search.frontier import NONE, Frontier, bytes_per_node, new_frontier
from knotgym.search.surgery_search import STATE, advance
from knotgym.search.surgery_steps import retrace

_SPARE_LINES = 2  # by which a knot on the way may be larger than the first
_GROWTH = 4  # of each pair of attempts over the last
_WORK_PER_CALL = 5_000_000
_WORK_PER_NODE = 10_000  # a little less than it takes to make one
_FEWEST_NODES, _MOST_BYTES = 2**9, 2**29
_MOST_COST = 10_000
# Work, roughly in nanoseconds, for a grid of the usual size. It grows with the cube of the size.
_USUAL_SIZE, _FIRST_WORK, _WORK, _WORK_FOR_TARGET = 15, 5e5, 1e7, 2e9


class Path(NamedTuple):
    cost: int
    runs: Runs
    end: NDArray[np.int32]


class _Search:
    """Keeps in `best` the cheapest path found from one knot's grid, above the least size, to the unknot."""

    def __init__(
        self, rows: NDArray[np.int32], is_slicing: bool, seed: np.uint64, is_over: Callable[[], bool]
    ) -> None:
        self._rows, self._is_slicing, self._is_over = rows, is_slicing, is_over
        self._streams = np.array([seed])
        self.scale = max(1, rows.shape[1] / _USUAL_SIZE) ** 3
        self.best: Path | None = None

    def run(self, enough: int, most_cost: int, work: float) -> None:
        """Look for a path of at most `most_cost`, then for cheaper ones down to `enough`.

        Gives up after `work`, roughly in nanoseconds, without a gain.
        """
        for attempt in itertools.count():
            if work <= 0 or (self.best and self.best.cost <= enough) or self._is_over():
                return
            # Larger knots on the way open short cuts, but are so many that they starve a deep search.
            # So attempts take turns with and without them, and grow longer.
            spare_lines = 0 if attempt % 2 else _SPARE_LINES
            patience = min(work, self.scale * _WORK_FOR_TARGET * _GROWTH ** min((attempt + 1) // 2, 20))
            most_cost = min(most_cost, self.best.cost - 1) if self.best else most_cost
            work -= self._attempt(
                self._new_frontier(most_cost, spare_lines, patience), enough, most_cost, patience
            )

    def _new_frontier(self, most_cost: int, spare_lines: int, work: float) -> Frontier:
        size = self._rows.shape[1]
        width = size + spare_lines
        affordable = min(2 * work / _WORK_PER_NODE, _MOST_BYTES / bytes_per_node(width))
        frontier = new_frontier(2 ** int(math.log2(max(affordable, _FEWEST_NODES))), width, most_cost)
        root = frontier.nodes[0]
        root["lines"], root["components"], frontier.rows[0, :, :size] = size, 1, self._rows
        return frontier

    def _attempt(self, frontier: Frontier, enough: int, most_cost: int, work: float) -> float:
        """Search afresh, until the frontier is full at the latest. Returns the work since the last gain."""
        states = np.zeros(1, STATE)
        state, seed = states[0], draw_seeds(self._streams)[0]
        state["stream"], state["point"] = seed, 2 + int(seed) % (LARGEST_PRIME - 3)
        state["is_slicing"], state["most_cost"], state["found"] = self._is_slicing, most_cost, NONE
        found, work_at_gain, idle = NONE, 0, 0.0
        while idle < work and state["most_cost"] >= enough and state["nodes"] < len(frontier.nodes):
            if self._is_over():
                break
            if not advance(*frontier, states, int(state["work"] + min(_WORK_PER_CALL, work - idle + 1))):
                idle = math.inf
                break
            if state["found"] != found:
                found, work_at_gain = int(state["found"]), int(state["work"])
            idle = int(state["work"]) - work_at_gain
        if found != NONE:
            runs, grid = retrace(frontier.nodes, frontier.rows, found, self._is_slicing)
            self.best = Path(int(state["most_cost"]) + 1, runs.copy(), grid[ROWS, :, :MIN_SIZE].copy())
        return idle


def cheapest_path(
    rows: NDArray[np.int32],
    is_slicing: bool,
    lower: int,
    target: int | None,
    seed: np.uint64,
    effort: float,
    is_over: Callable[[], bool],
) -> Path | None:
    """Search until the cost is `lower` or `target`, or patience ends. None only if `is_over` came first.

    Nodes hold positions as bytes, so the size is at most 125.
    """
    size = rows.shape[1]
    if size == MIN_SIZE:
        return Path(0, np.empty((0, 2), np.int32), rows)
    search = _Search(rows, is_slicing, seed, is_over)
    scale, any_cost = search.scale, min(size * size, _MOST_COST)
    if target is None or target >= lower:
        enough = min(max(lower, target or 0), any_cost)
        # Many knots get there at once, and that is quickest when nothing dearer is wanted.
        search.run(enough, enough, scale * _FIRST_WORK)
        search.run(enough, any_cost, scale * _WORK * (effort if target is None else 1))
        if target is not None:
            search.run(enough, enough, scale * _WORK_FOR_TARGET * effort)
    work = scale * _WORK
    while search.best is None and not is_over():
        search.run(any_cost, any_cost, work)
        work *= 2
    return search.best
