"""Start states for the knot environment: seeds in, diagrams and target sizes out."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.moves import MIN_SIZE
from knotgym.knots.diagram import Diagram, stack
from knotgym.knots.sample import Knots, Scrambler, Size, labels_of
from knotgym.table.small_knots import ARC_INDICES

# Given uint64 seeds [count], a generator returns diagrams (a list of `Diagram`, or integers
# [count, 2, width] padded with -1) and target sizes (one for all, or [count]).
# Start i must depend on seed i alone.
Generator: TypeAlias = Callable[[NDArray[np.uint64]], tuple[Sequence[Diagram] | NDArray[Any], Any]]

DEFAULT_LARGEST = 30


class ScrambledKnots:
    """Table knots scrambled as by `knotgym.sample`, each with its arc index as the target.

    Sizes run by default from one above the largest arc index to `max_size`: the small starts are what
    a learning agent solves first.
    """

    def __init__(
        self,
        knots: Knots = "0_1",
        size: Size | None = None,
        moves: int = 1000,
        *,
        external: bool = True,
        symmetry: bool = False,
        max_size: int = DEFAULT_LARGEST,
    ) -> None:
        labels = labels_of(knots)
        if size is None:
            size = min(int(ARC_INDICES[labels].max()) + 1, max_size), max_size
        self._scrambler = Scrambler(knots, size, moves, external, symmetry)
        self.max_size = self._scrambler.max_size

    def __call__(self, seeds: NDArray[np.uint64]) -> tuple[NDArray[np.int16], NDArray[np.int32]]:
        diagrams, labels = self._scrambler(seeds)
        return diagrams, ARC_INDICES[labels]


class DiagramPool:
    """Uniform draws from fixed diagrams, with one target size for all or one for each."""

    def __init__(
        self, diagrams: Iterable[Diagram] | NDArray[np.integer], target_size: int | Sequence[int] = MIN_SIZE
    ) -> None:
        rows, sizes = stack(diagrams)
        self.diagrams = rows.copy()
        if not len(sizes):
            raise ValueError("the pool is empty: give at least one diagram")
        if np.shape(target_size) not in ((), sizes.shape):
            raise ValueError(f"there are {np.size(target_size)} target sizes for {len(sizes)} diagrams")
        self.targets = np.full(sizes.shape, target_size)
        self.max_size = int(sizes.max())

    def __call__(self, seeds: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[Any]]:
        chosen = seeds % np.uint64(len(self.diagrams))
        return self.diagrams[chosen], self.targets[chosen]
