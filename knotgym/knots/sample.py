"""Labelled diagrams from random-policy rollouts: the training stream."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.compiled.rng import spawn_seeds
from knotgym.compiled.threads import run_in_chunks
from knotgym.grid.scramble import rollouts
from knotgym.table.names import read_name
from knotgym.table.small_knots import ARC_INDICES, KNOT_NAMES, PAPER_CLASSES, TABLE

MAX_SIZE = 32_000  # positions are int16
_WORK_PER_CHUNK = 200_000  # about a millisecond of moves

Knots = str | Sequence[str] | None
Size = int | Sequence[int]


def _label_of(name: str) -> int:
    image, *other_summands = read_name(name, MAX_SIZE).images or [0]
    knot, is_mirrored = divmod(image, 2)
    if other_summands or is_mirrored or knot >= len(KNOT_NAMES):
        raise ValueError(
            f"{name!r:.40} has no label: give knots of KNOT_NAMES, from 0_1 to {KNOT_NAMES[-1]}"
            + ", whose mirror images the symmetry option adds" * is_mirrored
        )
    return knot


def labels_of(knots: Knots) -> NDArray[np.int64]:
    names = KNOT_NAMES[:PAPER_CLASSES] if knots is None else [knots] if isinstance(knots, str) else knots
    if not len(names):
        raise ValueError("knots is empty: name at least one")
    return np.array(list(map(_label_of, names)), np.int64)


class Scrambler:
    """The checked settings of `sample`, which turn seeds into diagrams."""

    def __init__(self, knots: Knots, size: Size, moves: int, external: bool, symmetry: bool) -> None:
        self.labels = labels_of(knots)
        bounds = size if isinstance(size, Sequence) and len(size) == 2 else (size, size)
        self.min_size = check_integer("size", bounds[0], 2, MAX_SIZE)
        self.max_size = check_integer("the largest size", bounds[1], self.min_size, MAX_SIZE)
        self.moves = check_integer("moves", moves, 0, 10**9)
        self.external, self.symmetry = bool(external), bool(symmetry)
        self.starts, self.start_sizes = TABLE[self.labels], ARC_INDICES[self.labels]
        if self.start_sizes.max() > self.max_size:
            name = KNOT_NAMES[self.labels[self.start_sizes.argmax()]]
            raise ValueError(f"{name} needs size {self.start_sizes.max()} or more, not {self.max_size}")

    def __call__(
        self, seeds: NDArray[np.uint64], threads: int | None = 1
    ) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
        diagrams = np.empty((len(seeds), 2, self.max_size), np.int16)
        choices = np.empty(len(seeds), np.int64)
        settings = self.starts, self.start_sizes, self.min_size, self.moves, self.external, self.symmetry
        run_in_chunks(
            lambda part: rollouts(*settings, seeds[part], diagrams[part], choices[part]),
            len(seeds),
            chunk=max(1, _WORK_PER_CHUNK // (self.moves + self.max_size**2 // 4)),
            threads=threads,
        )
        return diagrams, self.labels[choices]


def sample(
    count: int,
    size: Size = 28,
    moves: int = 1000,
    *,
    external: bool = True,
    knots: Knots = None,
    symmetry: bool = False,
    seed: int | None = None,
    threads: int | None = None,
) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
    """Draw table knots uniformly, stabilise each at random up to `size`, then make `moves` random exchanges.

    Args:
        count: How many diagrams. A larger count keeps the first ones.
        size: One size, or (smallest, largest) to draw one for each diagram, padded with -1.
        moves: Exchanges made, each uniform among the legal ones.
        external: Whether the last line may swap with the first.
        knots: Names to draw from; by default the 36 knots of up to 8 crossings.
        symmetry: Mirror, rotate, translate and reverse the starting diagram at random.
        seed: The same seed gives the same diagrams, for any number of threads.
        threads: By default, all cores.

    Returns:
        Diagrams, int16 [count, 2, size] (x, then o), and labels, int64 [count], which index KNOT_NAMES.
    """
    scrambler = Scrambler(knots, size, moves, external, symmetry)
    return scrambler(spawn_seeds(seed, check_integer("count", count, 0, 2**32)), threads)
