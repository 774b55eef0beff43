"""Any code, drawn as a grid with the same crossings. The searches and the checker both start from this."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.braid import close_braid
from knotgym.codes.curves.polygon import curve_to_pd
from knotgym.codes.gauss import Layout, dt_layout, gauss_layout
from knotgym.codes.grids import MAX_GRID_SIZE, grid_to_rows
from knotgym.codes.integers import flat_integers, is_list
from knotgym.codes.layout import lay_out
from knotgym.codes.pd import MAX_CROSSINGS, check_signs, crossings_and_loops, pd_array, pd_darts
from knotgym.codes.planar import grid_floor, size_floor
from knotgym.codes.text import Code, read_code
from knotgym.grid.validity import check_grid
from knotgym.invariants.determinant import fingerprint_of
from knotgym.table.names import read_name, sum_rows


class DrawnCode(NamedTuple):
    code: str | NDArray[np.int64] | None  # the text or the PD labels as given; None for a grid
    rows: NDArray[np.int32]
    floor: int  # no grid of this knot is smaller
    is_chiral: bool = True  # whether the code tells the knot from its mirror image
    # The PD codes of the summands, if the code leaves open which mirror image each of several is.
    free_summands: tuple[NDArray[np.int64], ...] = ()
    is_atlas_name: bool = False  # drawn as KnotInfo's; the Knot Atlas or SnapPy may mean its mirror image


def draw_code(code: Any, links: bool = False) -> DrawnCode:
    """From text, nested lists, or a `Code`. Raises a ValueError that names the cause."""
    # The shortcut spares a plain PD code the guessing of its kind, which takes longer than solving it.
    if type(code) is list and len(code) > 2 and type(code[0]) in (list, tuple) and len(code[0]) == 4:
        return draw_pd(code, links)
    drawn = _draw(code if isinstance(code, Code) else read_code(code), links)
    return drawn._replace(code=code) if isinstance(code, str) else drawn


def _draw(code: Code, links: bool) -> DrawnCode:
    match code.kind:
        case "pd":
            crossings, loops = crossings_and_loops(code.value)
            pd, signs = _split_sign_column(crossings)
            return draw_pd(pd, links, loops, signs)
        case "braid":
            return _draw_braid(code.value, code.extra, links)
        case "dt":
            return _draw_layout(dt_layout(code.value), code.is_chiral)
        case "gauss":
            return _draw_layout(gauss_layout(code.value, code.extra), code.is_chiral)
        case "grid":
            return draw_rows(grid_to_rows(code.value, links).astype(np.int32))
        case "curve":  # a certificate is then about the projection's PD code
            return draw_pd(curve_to_pd(code.value, bool(code.extra)))
        case "name":
            return _draw_name(code)


def _draw_name(code: Code) -> DrawnCode:
    images, is_chiral = read_name(code.value, MAX_GRID_SIZE)
    return draw_rows(sum_rows(images))._replace(is_atlas_name=not (is_chiral and code.is_chiral))


def draw_pd(
    pd: Any, links: bool = False, loops: int = 0, signs: NDArray[np.int64] | None = None
) -> DrawnCode:
    """`loops` counts the components that have no crossing. Any `signs` are checked."""
    labels = pd_array(pd)
    loops -= not len(labels)  # an empty code is drawn as one already
    opposite = pd_darts(labels, links or loops > 0)
    if signs is not None:
        check_signs(opposite, signs)
    rows = lay_out(opposite)
    if loops > 0:
        corners = rows.shape[1] + np.arange(2 * loops, dtype=np.int32)
        rows = np.hstack([rows, np.array([corners.reshape(-1, 2)[:, ::-1].ravel(), corners])])
        check_grid(rows, links=links)
        return draw_rows(rows)
    if links:  # the bare labels of two crossings could be read back as a grid
        return draw_rows(rows)._replace(code=f"pd: {labels.tolist()}" if len(labels) == 2 else labels)
    return DrawnCode(labels, rows, size_floor(opposite))


def _has_sign(crossing: Any) -> bool:
    return is_list(crossing) and len(crossing) == 5


def _split_sign_column(pd: Any) -> tuple[Any, NDArray[np.int64] | None]:
    """Knoodle writes each crossing's sign after its labels."""
    if not (is_list(pd) and len(pd) and all(map(_has_sign, pd))):
        return pd, None
    signs = flat_integers([crossing[4] for crossing in pd], "the column of signs", MAX_CROSSINGS)
    return [crossing[:4] for crossing in pd], signs


def _draw_braid(word: Any, strands: int | None, links: bool) -> DrawnCode:
    if is_list(word) and len(word) == 2 and all(map(is_list, word)):  # as KnotInfo has for some knots
        first, second = (_draw_closure(each, strands, links) for each in word)
        if fingerprint_of(first.rows) != fingerprint_of(second.rows):
            raise ValueError("these are 2 braid words, of different knots: give one")
        return first
    return _draw_closure(word, strands, links)


def _draw_closure(word: Any, strands: int | None, links: bool) -> DrawnCode:
    pd, loops = close_braid(word, strands, links)
    return draw_pd(pd, links, loops)._replace(code=None)


def draw_rows(rows: NDArray[np.int32]) -> DrawnCode:
    """For a valid grid [2, size]."""
    size = rows.shape[1]
    if size > MAX_GRID_SIZE:
        raise ValueError(f"the grid has size {size:,}, over the limit of {MAX_GRID_SIZE:,}")
    return DrawnCode(None, rows, grid_floor(rows))


def _draw_layout(layout: Layout, is_chiral: bool) -> DrawnCode:
    drawn = draw_pd(layout.pd())
    return DrawnCode(None, drawn.rows, drawn.floor, is_chiral, tuple(layout.free_summands()))
