"""The knots that Unknotting-v0 and SliceGenus-v0 start from.

`scripts/build_surgery_pools.py` wrote the files. They repeat the table's grids and ranges, so that a later
edition of KnotInfo leaves v0 as it is.
"""

import functools
import json
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.envs.arguments import check_choice
from knotgym.envs.rules import Seeds
from knotgym.envs.tiers import POOL_FOLDER, SPLITS, draw_images
from knotgym.files.formats import check_format
from knotgym.grid.validity import checked_sizes

TIERS = ("table", "hard", "open")
FILES = {"Unknotting-v0": "unknotting.npz", "SliceGenus-v0": "slice-genus.npz"}
POOL_KIND, POOL_VERSION = "surgery-pool", 1


class Knots(NamedTuple):
    names: NDArray[np.str_]  # KnotInfo's, or such as "hard_17"
    crossing_numbers: NDArray[np.int8]  # -1 where it is not known
    diagrams: NDArray[np.int8]  # [count, 2, width], padded with -1
    lower: NDArray[np.int8]
    best_known: NDArray[np.int8]

    def where(self, chosen: Any) -> "Knots":
        """Some of the knots, by booleans, integers or a slice."""
        return Knots(*(column[chosen] for column in self))


@functools.cache
def load_knots(env_id: str, tier: str = "table", split: str = "evaluation") -> Knots:
    """A tier's knots, read-only. No knot is in both splits, except that the open cases are not split."""
    check_choice("env_id", env_id, FILES)
    check_choice("tier", tier, TIERS)
    check_choice("split", split, SPLITS)
    with np.load(path := POOL_FOLDER / FILES[env_id]) as archive:
        check_format(json.loads(str(archive["header"])), POOL_KIND, POOL_VERSION, path)
        in_split = (archive["splits"] == SPLITS.index(split)) | (tier == "open")
        knots = Knots(*(archive[name] for name in Knots._fields))
        knots = knots.where(in_split & (archive["tiers"] == TIERS.index(tier)))
    for column in knots:
        column.flags.writeable = False
    return knots


class KnotStarts:
    """A generator of uniform draws from some knots, under a random symmetry and translation.

    A mirror image has the same unknotting number and slice genus.
    """

    def __init__(self, knots: Knots) -> None:
        if not len(knots.diagrams):
            raise ValueError("the pool is empty: give at least one knot")
        self._diagrams, self._best_known = knots.diagrams.astype(np.int32), knots.best_known.copy()
        self._sizes = checked_sizes(self._diagrams)
        self.max_size = int(self._sizes.max())

    def __call__(self, seeds: Seeds) -> tuple[NDArray[np.int32], NDArray[np.int8]]:
        diagrams, choices = draw_images(self._diagrams, self._sizes, seeds)
        return diagrams, self._best_known[choices]
