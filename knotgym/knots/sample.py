"""Labelled diagrams from random-policy rollouts: the training stream."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.compiled.rng import spawn_seeds
from knotgym.compiled.threads import run_in_chunks
from knotgym.grid.scramble import find_mirrored, rollouts
from knotgym.knots.balance import Balance, balance_of, balanced_rollouts
from knotgym.knots.starts import AnyKnots, Starts, read_starts
from knotgym.table.names import read_name
from knotgym.table.small_knots import KNOT_NAMES, PAPER_CLASSES

MAX_SIZE = 32_000  # positions are int16
MAX_BALANCED_SIZE = 1000  # time grows with the square
_DEFAULT_SIZE = 28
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
    """For the environments, whose targets are the arc indices of KNOT_NAMES."""
    names = KNOT_NAMES[:PAPER_CLASSES] if knots is None else [knots] if isinstance(knots, str) else knots
    if not len(names):
        raise ValueError("knots is empty: name at least one")
    return np.array(list(map(_label_of, names)), np.int64)


class Samples(tuple[NDArray[np.int16], NDArray[np.int64]]):
    """The pair (diagrams, labels), which also says what each diagram shows."""

    names: tuple[str, ...]  # which the labels index
    places: NDArray[np.int64]  # of each diagram's knot in `knots`
    mirrored: NDArray[np.bool_]  # whether it shows that knot's mirror image


class Scrambler:
    """The checked settings of `sample`, which turn seeds into diagrams."""

    def __init__(
        self,
        knots: AnyKnots | Starts,
        size: Size,
        moves: int,
        external: bool,
        symmetry: bool,
        balance: Balance | None = None,
    ) -> None:
        starts = knots if isinstance(knots, Starts) else read_starts(knots)
        self.starts, self.start_sizes, self.labels = starts.grids, starts.sizes, starts.labels
        if balance and balance.least_size > MAX_BALANCED_SIZE:
            raise ValueError(
                f"too large a knot for the balanced mixing: it would take size {balance.least_size:,}, "
                f"over the limit of {MAX_BALANCED_SIZE:,}"
            )
        bounds = size if isinstance(size, Sequence) and len(size) == 2 else (size, size)
        self.min_size = check_integer("size", bounds[0], 2, MAX_BALANCED_SIZE if balance else MAX_SIZE)
        self.max_size = check_integer(
            "the largest size", bounds[1], self.min_size, MAX_BALANCED_SIZE if balance else MAX_SIZE
        )
        self.moves = check_integer("moves", moves, 0, 10**9)
        self.external, self.symmetry, self.balance = bool(external), bool(symmetry), balance
        if balance and not external:
            raise ValueError("the balanced mixing needs external exchanges")
        if balance and balance.least_size > self.min_size:
            raise ValueError(
                f"to be balanced, these knots need size {balance.least_size} or more, not {self.min_size}"
            )
        if self.start_sizes.max() > self.max_size:
            name = starts.names[self.labels[self.start_sizes.argmax()]]
            raise ValueError(f"{name} needs size {self.start_sizes.max()} or more, not {self.max_size}")

    def draw(
        self, seeds: NDArray[np.uint64], threads: int | None = 1
    ) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
        """Diagrams, and their knots' places among the starts."""
        diagrams = np.empty((len(seeds), 2, self.max_size), np.int16)
        places = np.empty(len(seeds), np.int64)
        settings = self.starts, self.start_sizes, self.min_size, self.moves
        if self.balance:
            kernel, work = partial(balanced_rollouts, *settings, self.balance), 16 * self.max_size**2
        else:
            kernel, work = partial(rollouts, *settings, self.external, self.symmetry), self.max_size**2 // 4
        run_in_chunks(
            lambda part: kernel(seeds[part], diagrams[part], places[part]),
            len(seeds),
            chunk=max(1, _WORK_PER_CHUNK // (self.moves + work)),
            threads=threads,
        )
        return diagrams, places

    def __call__(
        self, seeds: NDArray[np.uint64], threads: int | None = 1
    ) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
        diagrams, places = self.draw(seeds, threads)
        return diagrams, self.labels[places]


def sample(
    count: int,
    size: Size | None = None,
    moves: int = 1000,
    *,
    external: bool = True,
    knots: AnyKnots = None,
    symmetry: bool = False,
    balanced: bool = False,
    seed: int | None = None,
    threads: int | None = None,
) -> Samples:
    """Draw knots uniformly, stabilise each at random up to `size`, then make `moves` random exchanges.

    Args:
        count: How many diagrams. A larger count keeps the first ones.
        size: One size, or (smallest, largest) to draw one for each diagram, padded with -1. By default 28,
            or the least that the knots need.
        moves: Exchanges made, each uniform among the legal ones. If `balanced`, exchanges tried.
        external: Whether the last line may swap with the first.
        knots: Names, codes or diagrams to draw from; by default the 36 knots of up to 8 crossings.
        symmetry: Mirror, rotate, translate and reverse the starting diagram at random.
        balanced: Mix so that the writhe, the crossings and such counts say nothing about the knot.
        seed: The same seed gives the same diagrams, for any number of threads.
        threads: By default, all cores.

    Returns:
        Diagrams, int16 [count, 2, size] (x, then o), and labels, int64 [count]. The labels index
        `knot_names()`, which KNOT_NAMES begins, if all the knots are such names, and otherwise `knots`.
        The pair's `names`, `places` and `mirrored` say more: see `Samples`.
    """
    starts = read_starts(knots)
    balance = balance_of(starts.grids, starts.sizes, bool(symmetry)) if balanced else None
    if size is None:
        size = max(_DEFAULT_SIZE, balance.least_size if balance else int(starts.sizes.max()))
    scrambler = Scrambler(starts, size, moves, external, symmetry, balance)
    seeds = spawn_seeds(seed, check_integer("count", count, 0, 2**32))
    diagrams, places = scrambler.draw(seeds, threads)
    samples = Samples((diagrams, starts.labels[places]))
    samples.names, samples.places = starts.names, places
    samples.mirrored = find_mirrored(starts.sizes, seeds) if symmetry else np.zeros(len(seeds), np.bool_)
    return samples
