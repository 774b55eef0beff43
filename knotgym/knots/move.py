"""Readable names for the environment's action numbers."""

import functools
import operator
from dataclasses import dataclass
from typing import SupportsIndex

from knotgym.grid.actions import (
    ALL_MOVES,
    INTERNAL,
    KINDS_PER_LINE,
    NO_STABILISATION,
    STRICT,
    TRANSLATIONS,
    line_action,
)

TRANSLATION_KINDS = ("translate_up", "translate_down", "translate_left", "translate_right")
LINE_KINDS = (
    "exchange_rows",
    "exchange_columns",
    "destabilise_row",
    "destabilise_column",
    *(f"stabilise_{marker}_{corner}" for marker in "xo" for corner in ("nw", "ne", "sw", "se")),
)
MOVE_SETS = {"all": ALL_MOVES, "internal": INTERNAL, "no_stabilisation": NO_STABILISATION, "strict": STRICT}


@dataclass(frozen=True)
class Move:
    """One Dynnikov move, such as `Move("exchange_rows", 3)`. `env.step` takes it or its `.action`.

    An exchange swaps `line` with the next one, and the last line with the first. A stabilisation names
    the marker of row `line` and the corner that is left empty. A translation has no line.
    """

    kind: str
    line: int | None = None

    def __post_init__(self) -> None:
        if self.kind in TRANSLATION_KINDS:
            if self.line is not None:
                raise ValueError(f"{self.kind} takes no line, but got {self.line!r}")
        elif self.kind not in LINE_KINDS:
            kinds = ", ".join(TRANSLATION_KINDS + LINE_KINDS)
            raise ValueError(f"unknown kind of move {self.kind!r}; the kinds are {kinds}")
        elif self.line is None or operator.index(self.line) < 0:
            raise ValueError(f"{self.kind} needs a line of 0 or more, not {self.line!r}")

    @staticmethod
    def from_action(action: SupportsIndex) -> "Move":
        return _move_of(operator.index(action))

    @property
    def action(self) -> int:
        if self.line is None:
            return TRANSLATION_KINDS.index(self.kind)
        return line_action(LINE_KINDS.index(self.kind), self.line)

    def __index__(self) -> int:
        return self.action

    def __str__(self) -> str:
        return self.kind if self.line is None else f"{self.kind} {self.line}"


@functools.lru_cache(maxsize=2**14)  # scripts name every legal move at every step
def _move_of(action: int) -> Move:
    if action < 0:
        raise ValueError(f"an action is 0 or more, not {action}")
    if action < TRANSLATIONS:
        return Move(TRANSLATION_KINDS[action])
    line, kind = divmod(action - TRANSLATIONS, KINDS_PER_LINE)
    return Move(LINE_KINDS[kind], line)


def restrictions_of(moves: str) -> int:
    """The restriction bits of a move set such as "all" or "internal+strict"."""
    names = set(str(moves).split("+"))
    if not names <= MOVE_SETS.keys():
        raise ValueError(
            f"moves must be one of {', '.join(MOVE_SETS)}, or several joined by +, not {moves!r}"
        )
    return sum(MOVE_SETS[name] for name in names)
