"""Views for a model of users' own knots, which has only ever seen them scrambled."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.rng import draw_seeds
from knotgym.knots.balance import balance_of
from knotgym.knots.diagram import Diagram
from knotgym.knots.sample import MAX_BALANCED_SIZE, Scrambler
from knotgym.knots.starts import pad, starts_of
from knotgym.learning.weights import Config
from knotgym.search.solver import shrunk

Integers = NDArray[np.int32]


def wants_rescrambling(config: Config) -> bool:
    return bool(config.get("balance") or config.get("csv"))


def _scrambler(config: Config, rows: Integers) -> Scrambler:
    starts, balance = starts_of([rows], [0], ("the knot",)), None
    if stored := config.get("balance"):
        # The kernels check no bounds, so what the file holds only ever adds whole stabilisations.
        balance = balance_of(*pad([Diagram(*stored["template"]).to_array(), rows]), bool(config["symmetry"]))
        lacking = (np.array(stored["charges"], np.int64) - balance.charges).clip(0, MAX_BALANCED_SIZE) // 2
        balance = balance._replace(charges=balance.charges + 2 * lacking)
    size = max(config["sizes"][1], balance.least_size if balance else rows.shape[1])
    return Scrambler(starts, size, config["moves"][0], config["external"], config["symmetry"], balance)


def rescrambled(
    config: Config, diagrams: Integers, sizes: Integers, streams: NDArray[np.uint64]
) -> Iterator[tuple[Integers, Integers]]:
    """Simplify each diagram, then scramble it again and again as training did. Yields diagrams and sizes."""
    starts = (shrunk(rows[:, :size].copy(), above=0) for rows, size in zip(diagrams, sizes, strict=True))
    scramblers = [_scrambler(config, rows) for rows in starts]
    while True:
        seeds = draw_seeds(streams)[:, None]
        yield pad([scrambler(seed)[0][0] for scrambler, seed in zip(scramblers, seeds, strict=True)])
