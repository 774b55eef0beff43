"""The names of the table's knots, their mirror images and their sums.

An *image* is 2 * a knot's place in the table, + 1 for its mirror image.
"""

import functools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.grid.moves import O, X
from knotgym.table.knotinfo import CHIRAL, load_knotinfo
from knotgym.table.small_knots import KNOT_NAMES, table_rows

MOST_CROSSINGS = 13

Factor = tuple[str, bool | None]  # a prime's name, and whether it is mirrored

_MIRRORED = re.compile(r"m ?(?=k?[0-9])", re.IGNORECASE)
_LARGE_NAME = re.compile(r"(?P<snappy>k)?(?P<family>[0-9]+[an])_?(?P<number>[0-9]+)", re.IGNORECASE)
_COMMON_NAMES = {"unknot": "0_1", "trefoil": "3_1", "figureeight": "4_1", "cinquefoil": "5_1"}
_SMALL = {name: knot for knot, name in enumerate(KNOT_NAMES)}


class Reading(NamedTuple):
    images: list[int]  # of the terms that are not the unknot
    is_chiral: bool  # SnapPy's knot of a name may be either mirror image of KnotInfo's


@functools.cache
def _all_names() -> tuple[str, ...]:
    return tuple(load_knotinfo().names.tolist())


@functools.cache
def _places() -> dict[str, int]:
    return {name: knot for knot, name in enumerate(_all_names())}


def knot_names(max_crossings: int = MOST_CROSSINGS) -> tuple[str, ...]:
    """The unknot and the prime knots of up to so many crossings, in KnotInfo's order and spelling."""
    most = check_integer("max_crossings", max_crossings, 0, MOST_CROSSINGS)
    return _all_names()[: np.count_nonzero(load_knotinfo().crossing_numbers <= most)]


def factors_of(images: Iterable[int], is_chiral: bool) -> tuple[Factor, ...]:
    """In the table's order. `mirrored` is None for a knot that is its own mirror image, or if not chiral."""
    return tuple(_factor(image, is_chiral) for image in sorted(images))


@functools.cache
def _factor(image: int, is_chiral: bool) -> Factor:
    knot, mirrored = divmod(image, 2)
    has_hand = is_chiral and load_knotinfo().mirroring[knot] == CHIRAL
    return _all_names()[knot], bool(mirrored) if has_hand else None


def read_name(text: str, largest_size: int) -> Reading:
    """From a name such as "8_19", "K11n34", "trefoil" or "3_1#m3_1"."""
    terms = [_read_term(term.strip()) for term in re.split("[#♯]", str(text))]
    images = [image for image, _ in terms if image > 1]
    size = 2 + sum(load_knotinfo().arc_indices.item(image // 2) - 2 for image in images) if images[1:] else 0
    if size > largest_size:
        raise ValueError(f"the sum's grid has size {size:,}, over the limit of {largest_size:,}")
    return Reading(images, all(is_chiral for _, is_chiral in terms))


@functools.lru_cache(maxsize=1024)
def _read_term(term: str) -> tuple[int, bool]:
    prefix = _MIRRORED.match(term)
    plain = re.sub(r"_\{([0-9]+)\}", r"_\1", term[bool(prefix) : 40].removesuffix("*").strip())
    large = _LARGE_NAME.fullmatch(plain)
    name = _COMMON_NAMES.get(re.sub(r"[\s_-]", "", plain.lower()), plain)
    name = f"{large['family'].lower()}_{large['number']}" if large else name
    if (knot := _SMALL.get(name)) is None and (knot := _places().get(name)) is None:
        raise ValueError(f"no such knot as {term[:40]!r}: {_advice(name)}")
    return 2 * knot + (bool(prefix) ^ term.endswith("*")), not (large and large["snappy"])


def _advice(name: str) -> str:
    family = name.partition("_")[0]
    if members := [known for known in _all_names() if known.startswith(f"{family}_")]:
        return f"{family} {'crossings' if family.isdigit() else 'names'} end at {members[-1]}"
    if family in ("11", "12", "13"):
        return f"past 10 crossings, a name says whether the knot alternates, as in {family}a_1 or {family}n_1"
    return f"the table has the prime knots from 0_1 to 10_165, and from 11a_1 to {_all_names()[-1]}"


def image_rows(image: int) -> NDArray[np.int32]:
    """A minimal grid."""
    knot, mirrored = divmod(image, 2)
    if knot < len(KNOT_NAMES):
        rows = table_rows(knot)
    else:
        rows = load_knotinfo().grids[knot, :, : load_knotinfo().arc_indices[knot]].astype(np.int32)
    return rows.shape[1] - 1 - rows if mirrored else rows


def sum_rows(images: Sequence[int]) -> NDArray[np.int32]:
    """A minimal grid of a connected sum. Stored certificates of such names rest on this very diagram.

    Each summand stands below the last. The two rows that meet go, and their columns join up.
    """
    if len(images) < 2:
        return image_rows(images[0] if images else 0)
    rows = image_rows(images[0]).T.tolist()
    right_of = [*range(1, len(rows)), 0]  # round the torus
    for image in images[1:]:
        last, (first, *others) = rows.pop(), image_rows(image).T.tolist()
        size, joins = len(others) + 1, {first[O]: last[X], first[X]: last[O]}
        columns, column = {}, last[X]
        for own in (*range(first[O], size), *range(first[O])):
            if own not in joins:
                right_of.append(right_of[column])
                right_of[column] = len(right_of) - 1
            column = columns[own] = joins.get(own, len(right_of) - 1)
        rows += [[columns[x], columns[o]] for x, o in others]
    positions, column = np.empty(len(rows), np.int32), 0
    for position in range(len(rows)):
        positions[column], column = position, right_of[column]
    return np.ascontiguousarray(positions[rows].T)
