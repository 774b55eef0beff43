"""The knots that stand for "none of these": the table's primes and all their sums, to 13 crossings.

Each belongs for good to one share, by its name, together with its mirror images and those of its factors.
"""

import functools
import zlib
from collections.abc import Collection, Iterator
from typing import Literal

import numpy as np

from knotgym.knots.starts import Starts, starts_of
from knotgym.table.knotinfo import CHIRAL, load_knotinfo
from knotgym.table.names import MOST_CROSSINGS, knot_names, sum_rows

Share = Literal["training", "validation", "test"]

# Each has the Alexander polynomial of a knot of up to 8 crossings. All are in the test share.
LOOKALIKES = {
    "Conway": "11n_34",
    "Kinoshita–Terasaka": "11n_42",
    "9_46": "9_46",
    "10_132": "10_132",
    "granny": "3_1#3_1",
    "square": "3_1#m3_1",
}
_SHARES: tuple[Share, ...] = ("test", "test", "validation", *7 * ("training",))


def _share_of(name: str) -> Share:
    return "test" if name in LOOKALIKES.values() else _SHARES[zlib.crc32(name.encode()) % len(_SHARES)]


def _factors(crossings: int, least: int = 2) -> Iterator[tuple[int, ...]]:
    """Every list of images, rising from `least`, with up to so many crossings together."""
    table = load_knotinfo()
    for image in range(least, 2 * np.count_nonzero(table.crossing_numbers <= crossings)):
        if image % 2 == 0 or table.mirroring[image // 2] == CHIRAL:
            yield (image,)
            if (left := crossings - table.crossing_numbers.item(image // 2)) >= 3:
                yield from ((image, *rest) for rest in _factors(left, image))


@functools.cache
def _all_knots() -> Starts:
    """Minimal grids, named as `knotgym.identify` names them. The first factor is never mirrored."""
    primes = knot_names()
    factors = [(0,), *(images for images in _factors(MOST_CROSSINGS) if images[0] % 2 == 0)]
    names = tuple("#".join(primes[image // 2] for image in images) for images in factors)
    return starts_of(list(map(sum_rows, factors)), range(len(names)), names)


def other_knots(share: Share, classes: Collection[str | None]) -> Starts:
    """The knots of a share that have none of the names in `classes`."""
    knots = _all_knots()
    is_wanted = [_share_of(name) == share and name not in classes for name in knots.names]
    return knots.only(np.flatnonzero(is_wanted))
