"""The one table of move kinds, and the numbers that stand for moves. A move is a kind and a line.

Dynnikov's moves are the actions from 0 up: four translations, then twelve for each line. Surgeries, which
change the knot, are the actions from -1 down, so nothing that expects an isotopy can take one for it.
No number depends on the size.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit_inline

AXES, MARKERS, CORNERS = ("row", "column"), ("x", "o"), ("nw", "ne", "sw", "se")


class Kind(NamedTuple):
    name: str
    family: str
    growth: int  # the change in the grid's size
    keeps: Literal["the link", "the number of components", "the other components"]


KINDS = (
    *(Kind(f"exchange_{axis}s", "exchange", 0, "the link") for axis in AXES),
    *(Kind(f"destabilise_{axis}", "destabilise", -1, "the link") for axis in AXES),
    *(Kind(f"stabilise_{m}_{corner}", "stabilise", 1, "the link") for m in MARKERS for corner in CORNERS),
    *(Kind(f"translate_{way}", "translate", 0, "the link") for way in ("up", "down", "left", "right")),
    *(Kind(f"cross_{axis}s", "cross", 0, "the number of components") for axis in AXES),
    *(Kind(f"saddle_{axis}s", "saddle", 0, "the other components") for axis in AXES),
    Kind("death", "death", -2, "the other components"),
)
KIND_NAMES = tuple(kind.name for kind in KINDS)
GROWTH = tuple(kind.growth for kind in KINDS)

# The first kind of each family. To the next ones, add the axis; for a stabilisation,
# 4 * marker + 2 * south + east; for a translation, 2 * axis + forwards.
EXCHANGE, DESTABILISE, STABILISE, TRANSLATE, CROSS, SADDLE, DEATH = (
    [kind.family for kind in KINDS].index(family)
    for family in ("exchange", "destabilise", "stabilise", "translate", "cross", "saddle", "death")
)
STABILISATIONS, TRANSLATIONS, SURGERIES = TRANSLATE - STABILISE, CROSS - TRANSLATE, len(KINDS) - CROSS
KINDS_PER_LINE = TRANSLATE


@jit_inline
def action_of(kind: int, line: int) -> int:
    """A move's number. A translation has no line, and ignores it."""
    if kind < TRANSLATE:
        return TRANSLATIONS + KINDS_PER_LINE * line + kind
    return kind - TRANSLATE if kind < CROSS else -1 - (SURGERIES * line + kind - CROSS)


@jit_inline
def kind_and_line(action: int) -> tuple[int, int]:
    """The inverse of `action_of`, for any integer."""
    if action >= TRANSLATIONS:
        line, kind = divmod(action - TRANSLATIONS, KINDS_PER_LINE)
        return kind, line
    if action >= 0:
        return TRANSLATE + action, 0
    line, surgery = divmod(-1 - action, SURGERIES)
    return CROSS + surgery, line


def action_count(max_size: int) -> int:
    """How many of Dynnikov's moves a grid has room for."""
    return TRANSLATIONS + KINDS_PER_LINE * max_size


def action_kinds(max_size: int) -> NDArray[np.int64]:
    """The kind of each of those actions."""
    return np.concatenate([np.arange(TRANSLATE, CROSS), np.tile(np.arange(KINDS_PER_LINE), max_size)])


def actions_of_family(family: str, max_size: int) -> NDArray[np.bool_]:
    """Which of those actions are of a family such as "exchange"."""
    return np.array([kind.family == family for kind in KINDS])[action_kinds(max_size)]
