"""Users' codes, drawn, and refused if they could be more than one knot."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.drawn_code import DrawnCode, draw_code, draw_pd
from knotgym.grid.validity import LinkError
from knotgym.passes.lookup import UNKNOWN
from knotgym.passes.tidy import take_apart
from knotgym.search.factoring import factorise
from knotgym.search.solver import check_settings, solve
from knotgym.table.knotinfo import SAME, load_knotinfo

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def offers_links(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function that takes `links` say so when it refuses a link."""

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except LinkError as error:
            raise LinkError(f"{error}; to read a link, pass links=True") from None

    return call


def read_knot(code: Any, links: bool = False) -> DrawnCode:
    """`draw_code`, provided that mirroring the summands one by one can only mirror the whole knot."""
    drawn = draw_code(code, links)
    chiral = 0
    for index, pd in enumerate(drawn.free_summands):
        if not chiral and index == len(drawn.free_summands) - 1:
            break  # the largest summand may be any knot
        chiral += not _is_own_mirror_image(pd)
        if chiral > 1:
            raise ValueError(
                "this code is a connected sum, and does not say which mirror image each summand is, "
                "so it could be two different knots, like the granny and the square knot: give the PD code"
            )
    # Only here, not in `draw_code`: stored certificates take Knot[3,1] for the table's own 3_1.
    return drawn._replace(is_chiral=False) if drawn.is_atlas_name else drawn


def _is_own_mirror_image(pd: NDArray[np.int64]) -> bool:
    """True only with a proof."""
    settings = check_settings(0, 1, None, stabilise=True)
    parts = take_apart(solve(draw_pd(pd), settings).rows)
    return parts is not None and all(
        image != UNKNOWN and load_knotinfo().mirroring[image // 2] == SAME
        for image in factorise(parts, settings).images
    )
