"""The grids that `sample` starts from, for any names, codes or diagrams."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.moves import PADDING, Rows
from knotgym.knots.diagram import Diagram
from knotgym.knots.parse import read_one
from knotgym.search.solver import shrunk
from knotgym.table.names import image_rows, knot_names, read_name
from knotgym.table.small_knots import ARC_INDICES, KNOT_NAMES, PAPER_CLASSES, TABLE

AnyKnots = str | Diagram | Iterable[Any] | None

_LONGEST_NAME = 60  # a longer code is known by its place
_LARGEST_SUM = 32_000


class Starts(NamedTuple):
    grids: NDArray[np.int32]  # [count, 2, width], padded
    sizes: NDArray[np.int32]
    labels: NDArray[np.int64]
    names: tuple[str, ...]  # which the labels index

    def only(self, places: NDArray[np.intp]) -> "Starts":
        return Starts(self.grids[places], self.sizes[places], self.labels[places], self.names)

    def rows(self, place: int) -> NDArray[np.int32]:
        return self.grids[place, :, : self.sizes[place]].copy()


def table_label(knot: Any) -> int | None:
    """A name's place in `knot_names()`; None for a mirror image, a sum or anything else."""
    if not isinstance(knot, str):
        return None
    try:
        image, *other_summands = read_name(knot, _LARGEST_SUM).images or [0]
    except ValueError:
        return None
    return None if other_summands or image % 2 else image // 2


def start_rows(knot: Any) -> NDArray[np.int32]:
    """A `Diagram` as it is, a name as the table's minimal grid, and any other code simplified."""
    drawn = read_one(knot)
    return drawn.rows if isinstance(knot, Diagram) else shrunk(drawn.rows, above=drawn.floor)


def pad(grids: Sequence[Rows]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Valid grids as one array [count, 2, width], and their sizes."""
    sizes = np.array([rows.shape[1] for rows in grids], np.int32)
    padded = np.full((len(grids), 2, sizes.max(initial=0)), PADDING, np.int32)
    for place, rows in enumerate(grids):
        padded[place, :, : sizes[place]] = rows
    return padded, sizes


def starts_of(grids: Sequence[Rows], labels: Iterable[int], names: tuple[str, ...]) -> Starts:
    return Starts(*pad(grids), np.fromiter(labels, np.int64), names)


def read_starts(knots: AnyKnots) -> Starts:
    """The labels are the table's if every knot has one there, and otherwise places in `knots`."""
    if knots is None:
        labels = np.arange(PAPER_CLASSES)
        return Starts(TABLE[labels], ARC_INDICES[labels], labels, KNOT_NAMES)
    if not (listed := [knots] if isinstance(knots, str | Diagram) else list(knots)):
        raise ValueError("knots is empty: name at least one")
    known = [label for label in map(table_label, listed) if label is not None]
    if len(known) == len(listed):
        names = KNOT_NAMES if max(known) < len(KNOT_NAMES) else knot_names()
        return starts_of([image_rows(2 * label) for label in known], known, names)
    grids = []
    for place, knot in enumerate(listed):
        try:
            grids.append(start_rows(knot))
        except ValueError as error:
            raise ValueError(f"knot {place}: {error}") from None
    names = tuple(
        knot if isinstance(knot, str) and len(knot) <= _LONGEST_NAME else f"knot {place}"
        for place, knot in enumerate(listed)
    )
    return starts_of(grids, range(len(grids)), names)
