"""A user's input, as the simplifier and the certificate checker both see it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.grids import MAX_GRID_SIZE
from knotgym.codes.layout import lay_out
from knotgym.codes.pd import pd_array, pd_darts
from knotgym.codes.planar import grid_floor, size_floor
from knotgym.codes.text import read_code
from knotgym.knots.diagram import Diagram, stack
from knotgym.knots.parse import redraw


class Source(NamedTuple):
    code: str | NDArray[np.int64] | None  # the text or the PD labels as given; None for a grid
    rows: NDArray[np.int32]
    floor: int  # no grid of this knot is smaller
    is_chiral: bool  # whether the code tells the knot from its mirror image


def read_source(code: Any) -> Source:
    """Whatever `knotgym.parse` reads."""
    if isinstance(code, Diagram):
        return _source_of_rows(code.to_array())
    # The shortcut spares a plain PD code the guessing of its kind, which takes longer than solving it.
    if type(code) is list and len(code) > 2 and type(code[0]) in (list, tuple) and len(code[0]) == 4:
        return _source_of_pd(code)
    parts = read_code(code)
    source = _source_of_pd(parts.value) if parts.kind == "pd" else _source_of_rows(redraw(parts).to_array())
    return source._replace(code=code, is_chiral=parts.is_chiral) if isinstance(code, str) else source


def _source_of_pd(pd: Any) -> Source:
    labels = pd_array(pd)
    opposite = pd_darts(labels)
    return Source(labels, lay_out(opposite), size_floor(opposite), True)


def _source_of_rows(rows: NDArray[np.int32]) -> Source:
    """For a valid grid [2, size]."""
    size = rows.shape[1]
    if size > MAX_GRID_SIZE:
        raise ValueError(f"the grid has size {size:,}, over the limit of {MAX_GRID_SIZE:,}")
    return Source(None, rows, grid_floor(rows), True)


def read_sources(codes: Iterable[Any]) -> list[Source]:
    if isinstance(codes, str | Diagram):
        raise ValueError("expected a list of codes, not a single code")
    # Arrays [2, 4] may also be PD codes, which `read_source` tells apart.
    if isinstance(codes, np.ndarray) and codes.ndim == 3 and codes.shape[1] == 2 and codes.shape[2] != 4:
        return [_source_of_rows(rows[:, :size].copy()) for rows, size in zip(*stack(codes), strict=True)]
    sources = []
    for index, code in enumerate(codes):
        try:
            sources.append(read_source(code))
        except ValueError as error:
            raise ValueError(f"code {index}: {error}") from None
    return sources
