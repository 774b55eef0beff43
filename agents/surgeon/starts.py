"""The knots that training starts from, and those that it must not learn from."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit
from knotgym.envs.surgery_pools import KnotStarts, load_knots
from knotgym.grid.moves import PADDING, Rows, load, new_grid, store
from knotgym.grid.validity import checked_sizes
from knotgym.invariants.determinant import fingerprint
from knotgym.invariants.jones import jones_fingerprints
from knotgym.invariants.signature import small_signature
from knotgym.search.settle import settle, trail_to_settle
from knotgym.search.slides import USED

Diagrams = NDArray[np.int32]  # [count, 2, MAX_SIZE]

MAX_SIZE = 24
_DRAWN_SIZE, _SMALLEST, _LARGEST, _PATIENCE = 30, 14, 20, 20
_RANDOM_SHARE = 0.8
_HELD_OUT_CROSSINGS = 13  # every game passes through smaller knots


@jit
def _shrink_all(drawn: Diagrams, streams: NDArray[np.uint64]) -> NDArray[np.int64]:
    """In place. Returns each one's size and signature."""
    grid, trail = new_grid(_DRAWN_SIZE), trail_to_settle(_DRAWN_SIZE)
    found = np.empty((2, len(drawn)), np.int64)
    for index, rows in enumerate(drawn):
        load(grid, rows, _DRAWN_SIZE)
        trail.tally[USED] = 0
        size, _ = settle(grid, _DRAWN_SIZE, False, _PATIENCE, streams[index], trail)
        store(grid, size, rows)
        found[0, index], found[1, index] = size, small_signature(grid, size)[0]
    return found


def random_knots(rng: np.random.Generator, count: int, signature: int) -> Diagrams:
    """Uniform random grids, simplified. The further below `signature` a knot's is, the fewer are kept."""
    knots = np.empty((0, 2, MAX_SIZE), np.int32)
    while len(knots) < count:
        rows, columns = rng.permuted(np.tile(np.arange(_DRAWN_SIZE, dtype=np.int32), (2, count, 1)), axis=2)
        drawn = np.take_along_axis(np.stack([columns, np.roll(columns, 1, 1)], 1), rows[:, None], 2)
        sizes, signatures = _shrink_all(drawn, rng.integers(2**63, size=count, dtype=np.uint64))
        kept = (
            (sizes >= _SMALLEST)
            & (sizes <= _LARGEST)
            & (rng.random(count) < 0.6 ** (signature - abs(signatures)))
        )
        knots = np.concatenate([knots, drawn[kept, :, :MAX_SIZE]])
    return knots[:count]


class Starts:
    """A generator of the table's training knots and of random larger ones."""

    def __init__(self, env_id: str) -> None:
        self.table = KnotStarts(load_knots(env_id, "table", "training"))
        self.signature = 4 if env_id == "Unknotting-v0" else 1  # as in the hard tiers

    def __call__(self, seeds: NDArray[np.uint64]) -> tuple[Diagrams, int]:
        rng, diagrams = np.random.default_rng(seeds), np.full((len(seeds), 2, MAX_SIZE), PADDING, np.int32)
        is_random = rng.random(len(seeds)) < _RANDOM_SHARE
        from_table = self.table(seeds[~is_random])[0]
        diagrams[~is_random, :, : from_table.shape[2]] = from_table
        diagrams[is_random] = random_knots(rng, is_random.sum(), self.signature)
        return diagrams, -1


@jit
def _alexander_fingerprints(diagrams: Rows, sizes: NDArray[np.int32]) -> NDArray[np.int64]:
    grid, found = new_grid(diagrams.shape[2]), np.empty(len(sizes), np.int64)
    for index, size in enumerate(sizes):
        load(grid, diagrams[index], size)
        found[index] = fingerprint(grid, size)
    return found


def _jones(rows: Rows, size: int) -> int:
    return min(jones_fingerprints(np.ascontiguousarray(rows[:, :size])))


class HeldOut:
    """Tells the evaluation knots of 13 crossings and of the hard tier, by Alexander and Jones values."""

    def __init__(self, env_id: str) -> None:
        table, hard = load_knots(env_id, "table"), load_knots(env_id, "hard")
        diagrams = np.concatenate(
            [table.diagrams[table.crossing_numbers == _HELD_OUT_CROSSINGS], hard.diagrams]
        )
        sizes = checked_sizes(diagrams := diagrams.astype(np.int32))
        self._alexander = _alexander_fingerprints(diagrams, sizes)
        self._both = set(zip(self._alexander.tolist(), map(_jones, diagrams, sizes), strict=True))

    def __call__(self, diagrams: Diagrams, sizes: NDArray[np.int32]) -> NDArray[np.bool_]:
        alexander = _alexander_fingerprints(diagrams, sizes)
        found = np.isin(alexander, self._alexander)
        for index in np.flatnonzero(found):
            found[index] = (alexander[index], _jones(diagrams[index], sizes[index])) in self._both
        return found
