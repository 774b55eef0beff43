"""Any knot code, or a list of them, redrawn as grids."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.drawn_code import DrawnCode, draw_rows
from knotgym.codes.text import Kind, read_code
from knotgym.grid.validity import LinkError, check_grid, checked_sizes
from knotgym.knots.diagram import Diagram
from knotgym.knots.reading import offers_links, read_knot


@offers_links
def parse(code: Any, kind: Kind | None = None, *, links: bool = False) -> Diagram:
    """Read a PD, DT or Gauss code, a braid word, a grid, a name or a curve. Nothing is simplified.

    Args:
        code: Text in any usual spelling, lists, points [n, 3], a SnapPy or Regina link, or a `Diagram`.
        kind: "pd", "dt", "gauss", "braid", "grid", "name" or "curve". A flat list of numbers needs this or a
            label such as "DT:".
        links: Accept a PD code, a braid word or a grid of several components.

    Raises:
        ValueError: The code is not one knot, or with `links` one link. The message names the cause.
    """
    if isinstance(code, Diagram):
        check_grid(code.to_array(), links=links)
        return code
    return Diagram._from_valid_rows(read_knot(read_code(code, kind), links).rows)


def read_one(code: Any, links: bool = False) -> DrawnCode:
    """Whatever `parse` reads, or a code that is drawn already, for a search."""
    if isinstance(code, DrawnCode):
        return code
    if isinstance(code, Diagram):
        check_grid(rows := code.to_array(), links=links)
        return draw_rows(rows)
    return read_knot(code, links)


def listed(codes: Iterable[Any]) -> list[Any] | NDArray[Any]:
    is_one_curve = isinstance(codes, np.ndarray) and codes.shape[1:] == (3,) and codes.dtype.kind == "f"
    if is_one_curve or isinstance(codes, str | Diagram):
        raise ValueError("expected a list of codes, not a single code")
    return codes if isinstance(codes, list | np.ndarray) else list(codes)


def read_many(
    codes: Iterable[Any], links: bool = False, only: Sequence[int] | None = None
) -> list[DrawnCode]:
    """All of the codes, or those at the indices in `only`."""
    codes = listed(codes)
    indices = range(len(codes)) if only is None else only
    # Arrays [2, 4] may also be PD codes, which `read_one` tells apart.
    if isinstance(codes, np.ndarray) and codes.ndim == 3 and codes.shape[1] == 2 and codes.shape[2] != 4:
        sizes = checked_sizes(codes, links)
        return [
            draw_rows(np.array(codes[index, :, : sizes[index]], np.int32, order="C")) for index in indices
        ]
    drawings = []
    for index in indices:
        try:
            drawings.append(read_one(codes[index], links))
        except ValueError as error:
            raise (LinkError if isinstance(error, LinkError) else ValueError)(
                f"code {index}: {error}"
            ) from None
    return drawings
