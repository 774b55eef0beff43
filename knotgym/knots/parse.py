"""Any knot code, redrawn as a grid."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.braid import braid_to_pd
from knotgym.codes.gauss import Layout, dt_layout, gauss_layout
from knotgym.codes.grids import grid_to_rows
from knotgym.codes.pd import pd_to_rows
from knotgym.codes.text import Code, Kind, read_code
from knotgym.knots.diagram import Diagram
from knotgym.knots.verdict import FULLY_AMPHICHIRAL


def parse(code: Any, kind: Kind | None = None) -> Diagram:
    """Read a PD, DT or Gauss code, a braid word, a grid or a table name. Nothing is simplified.

    Args:
        code: Text in any usual spelling, nested lists, a SnapPy or Regina link, or a `Diagram`.
        kind: "pd", "dt", "gauss", "braid", "grid" or "name". A flat list of numbers needs this or a label
            such as "DT:".

    Raises:
        ValueError: The code is not one knot. The message names the cause.
    """
    if isinstance(code, Diagram):
        return code
    return redraw(read_code(code, kind))


def redraw(code: Code) -> Diagram:
    if code.kind == "name":
        return Diagram.from_name(code.value)
    return Diagram._from_valid_rows(_CONVERTERS[code.kind](code))


def _grid_rows(code: Code) -> NDArray[np.integer]:
    try:
        return grid_to_rows(code.value)
    except ValueError as error:
        if "link" in str(error) and len(code.value) == 2 and len(code.value[0]) == 4:
            raise ValueError(
                f"neither a PD code nor a one-component grid gives a knot here: {error}"
            ) from None
        raise


def _layout_rows(layout: Layout) -> NDArray[np.integer]:
    """Refuse a layout unless mirroring its summands one by one can only mirror the whole knot."""
    summands = layout.free_summands()
    chiral = 0
    for index, pd in enumerate(summands):
        if not chiral and index == len(summands) - 1:
            break  # the largest summand may be any knot
        chiral += not _is_own_mirror_image(pd)
        if chiral > 1:
            raise ValueError(
                "this code is a connected sum, and does not say which mirror image each summand is, "
                "so it could be two different knots, like the granny and the square knot: give the PD code"
            )
    return pd_to_rows(layout.pd())


def _is_own_mirror_image(pd: NDArray[np.int64]) -> bool:
    """True only with a proof."""
    from knotgym.knots.identify import identify  # which reads codes through this module

    return identify(Diagram.from_pd(pd)).name in FULLY_AMPHICHIRAL


_CONVERTERS: dict[Kind, Callable[[Code], NDArray[np.integer]]] = {
    "pd": lambda code: pd_to_rows(code.value),
    "dt": lambda code: _layout_rows(dt_layout(code.value)),
    "gauss": lambda code: _layout_rows(gauss_layout(code.value, code.extra)),
    "braid": lambda code: pd_to_rows(braid_to_pd(code.value, code.extra)),
    "grid": _grid_rows,
}
