"""Readable names for the action numbers."""

import functools
import inspect
import operator
from dataclasses import dataclass
from typing import SupportsIndex

from knotgym.grid.kinds import KIND_NAMES, KINDS, action_of, kind_and_line

# As plain Python, which takes integers of any size and compiles nothing.
_action_of, _kind_and_line = inspect.unwrap(action_of), inspect.unwrap(kind_and_line)
_WITHOUT_LINE = {kind.name for kind in KINDS if kind.family == "translate"}


@dataclass(frozen=True)
class Move:
    """One move, such as `Move("exchange_rows", 3)`. `env.step` takes it or its `.action`.

    An exchange swaps `line` with the next one, and the last line with the first; a crossing change and a
    saddle pair their lines alike. A stabilisation names the marker of row `line` and the corner that is left
    empty. A death names a row. A translation has no line.
    """

    kind: str
    line: int | None = None

    def __post_init__(self) -> None:
        if self.kind not in KIND_NAMES:
            raise ValueError(f"unknown kind of move {self.kind!r}; the kinds are {', '.join(KIND_NAMES)}")
        if self.kind in _WITHOUT_LINE:
            if self.line is not None:
                raise ValueError(f"{self.kind} takes no line, but got {self.line!r}")
        elif self.line is None or operator.index(self.line) < 0:
            raise ValueError(f"{self.kind} needs a line of 0 or more, not {self.line!r}")

    @staticmethod
    def from_action(action: SupportsIndex) -> "Move":
        return _move_of(operator.index(action))

    @property
    def action(self) -> int:
        """The number of the move: negative for a surgery."""
        return _action_of(KIND_NAMES.index(self.kind), operator.index(self.line or 0))

    def __index__(self) -> int:
        return self.action

    def __str__(self) -> str:
        return self.kind if self.line is None else f"{self.kind} {self.line}"


@functools.lru_cache(maxsize=2**14)  # scripts name every legal move at every step
def _move_of(action: int) -> Move:
    kind, line = _kind_and_line(action)
    return Move(KIND_NAMES[kind], None if KIND_NAMES[kind] in _WITHOUT_LINE else line)
