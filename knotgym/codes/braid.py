"""Braid words, closed up into PD codes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.codes.integers import flat_integers
from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.compiled.jit import jit
from knotgym.grid.validity import LinkError


@jit
def _close(word: NDArray[np.int64], strands: int) -> NDArray[np.int64]:
    """The braid runs upwards. Edges 2i and 2i + 1 leave letter i on the left and on the right."""
    edge = np.empty(strands, np.int64)
    pd = np.empty((len(word), 4), np.int64)
    for _ in range(2):  # the first lap finds the top edges, which the closure leads to the bottom
        for letter in range(len(word)):
            right = abs(word[letter])
            anticlockwise = edge[right - 1], edge[right], 2 * letter + 1, 2 * letter
            under_in = 1 if word[letter] > 0 else 0
            for slot in range(4):
                pd[letter, slot] = anticlockwise[(under_in + slot) % 4]
            edge[right - 1], edge[right] = 2 * letter, 2 * letter + 1
    return pd


def close_braid(word: Any, strands: int | None, links: bool) -> tuple[NDArray[np.int64], int]:
    """The PD code, and the number of strands that nothing crosses.

    Letter i crosses strands i and i + 1 positively, and -i negatively.
    """
    letters = flat_integers(word, "the braid word", MAX_CROSSINGS)
    used = set(np.abs(letters).tolist())
    if 0 in used:
        raise ValueError("a braid's generators are numbered from 1, but the word holds 0")
    needed = max(used, default=0) + 1
    strands = needed if strands is None else check_integer("the number of strands", strands, needed, 10**18)
    if len(used) < strands - 1 and not links:
        unused = next(generator for generator in range(1, strands) if generator not in used)
        raise LinkError(
            f"the braid has {strands} strands but never uses generator {unused}, "
            "so it closes to a split link, not a knot"
        )
    if strands > MAX_CROSSINGS + 1:
        raise ValueError(f"the braid has {strands:,} strands, over the limit of {MAX_CROSSINGS + 1:,}")
    crossed = len(used | {generator + 1 for generator in used})
    return _close(letters, strands), strands - crossed
