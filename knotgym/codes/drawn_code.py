"""Any code, drawn as a grid with the same crossings. The searches and the checker both start from this."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.braid import braid_to_pd
from knotgym.codes.gauss import Layout, dt_layout, gauss_layout
from knotgym.codes.grids import MAX_GRID_SIZE, grid_to_rows
from knotgym.codes.layout import lay_out
from knotgym.codes.pd import pd_array, pd_darts
from knotgym.codes.planar import grid_floor, size_floor
from knotgym.codes.text import Code, read_code
from knotgym.grid.validity import LinkError
from knotgym.table.small_knots import knot_index, table_rows


class DrawnCode(NamedTuple):
    code: str | NDArray[np.int64] | None  # the text or the PD labels as given; None for a grid
    rows: NDArray[np.int32]
    floor: int  # no grid of this knot is smaller
    is_chiral: bool = True  # whether the code tells the knot from its mirror image
    # The PD codes of the summands, if the code leaves open which mirror image each of several is.
    free_summands: tuple[NDArray[np.int64], ...] = ()


def draw_code(code: Any, links: bool = False) -> DrawnCode:
    """From text, nested lists, or a `Code`. Raises a ValueError that names the cause."""
    # The shortcut spares a plain PD code the guessing of its kind, which takes longer than solving it.
    if type(code) is list and len(code) > 2 and type(code[0]) in (list, tuple) and len(code[0]) == 4:
        return draw_pd(code)
    drawn = _draw(code if isinstance(code, Code) else read_code(code), links)
    return drawn._replace(code=code) if isinstance(code, str) else drawn


def _draw(code: Code, links: bool) -> DrawnCode:
    match code.kind:
        case "pd":
            return draw_pd(code.value)
        case "braid":
            return draw_pd(braid_to_pd(code.value, code.extra))._replace(code=None)
        case "dt":
            return _draw_layout(dt_layout(code.value), code.is_chiral)
        case "gauss":
            return _draw_layout(gauss_layout(code.value, code.extra), code.is_chiral)
        case "grid":
            return draw_rows(_grid_rows(code.value, links).astype(np.int32))
        case "name":
            return draw_rows(table_rows(knot_index(code.value)))


def draw_pd(pd: Any) -> DrawnCode:
    labels = pd_array(pd)
    opposite = pd_darts(labels)
    return DrawnCode(labels, lay_out(opposite), size_floor(opposite))


def draw_rows(rows: NDArray[np.int32]) -> DrawnCode:
    """For a valid grid [2, size]."""
    size = rows.shape[1]
    if size > MAX_GRID_SIZE:
        raise ValueError(f"the grid has size {size:,}, over the limit of {MAX_GRID_SIZE:,}")
    return DrawnCode(None, rows, grid_floor(rows))


def _draw_layout(layout: Layout, is_chiral: bool) -> DrawnCode:
    drawn = draw_pd(layout.pd())
    return DrawnCode(None, drawn.rows, drawn.floor, is_chiral, tuple(layout.free_summands()))


def _grid_rows(value: Any, links: bool) -> NDArray[np.int64]:
    try:
        return grid_to_rows(value, links)
    except LinkError as error:
        if len(value) == 2 and len(value[0]) == 4:
            raise LinkError(
                f"neither a PD code nor a one-component grid gives a knot here: {error}"
            ) from None
        raise
