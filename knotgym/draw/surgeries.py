"""Where on a grid a surgery is made."""

import numpy as np

from knotgym.draw.grid_picture import Mark, Rows
from knotgym.grid.crossings import count_crossings
from knotgym.grid.kinds import CROSS, DEATH, KINDS, SADDLE, kind_and_line
from knotgym.grid.moves import COLUMNS, ROWS, X

NAMES = {"cross": "crossing change", "saddle": "saddle", "death": "death"}
_MOST_SHIFTS = 40  # along each axis


def family_of(action: int) -> str:
    return KINDS[kind_and_line(action)[0]].family


def mark_lines(rows: Rows, action: int) -> Mark:
    """The two lines of a crossing change or a saddle, or the four of a death."""
    kind, line = kind_and_line(action)
    if kind != DEATH:
        axis = kind - (CROSS if kind < SADDLE else SADDLE)
        return Mark([(axis, line), (axis, (line + 1) % rows.shape[1])])
    columns = rows[:, line].tolist()
    sides = np.argsort(rows, axis=1)[:, columns[0]].tolist()
    return Mark([*((ROWS, row) for row in sides), *((COLUMNS, column) for column in columns)])


def _rings(rows: Rows, family: str, lines: Mark) -> list[tuple[int, int]]:
    """The cells that show the surgery; none if this translation does not."""
    (axis, first), (_, second) = lines.lines[:2]
    if second != first + 1:
        return []
    ends, others = (rows, np.argsort(rows, axis=1))[:: 1 if axis == ROWS else -1]
    if family == "saddle":
        cells = [(line, int(ends[X, line])) for line in (first, second)]
    else:  # where one of the lines is crossed by an edge that ends on the other
        cells = [
            (line, at)
            for line, other in ((first, second), (second, first))
            for at in ends[:, other].tolist()
            if min(ends[:, line]) < at < max(ends[:, line]) and min(others[:, at]) < line < max(others[:, at])
        ][:1]
    return cells if axis == ROWS else [(row, column) for column, row in cells]


def best_view(rows: Rows, action: int) -> tuple[Rows, Mark]:
    """The translation with the fewest crossings in which the surgery shows, and its mark there.

    Two lines that interleave need not cross at all. They do once they are the first two.
    """
    family, size, marked = family_of(action), rows.shape[1], mark_lines(rows, action).lines
    origins = [marked[0][1], *range(0, size, -(-size // _MOST_SHIFTS))]

    def translated(origin: tuple[int, int]) -> Rows:
        return (np.roll(rows, -origin[ROWS], axis=1) - origin[COLUMNS]) % size

    views = [(top, left) for top in origins for left in origins]
    for origin in sorted(views, key=lambda origin: count_crossings(translated(origin))):
        lines = Mark([(axis, (line - origin[axis]) % size) for axis, line in marked])
        if family == "death":
            return translated(origin), lines
        if cells := _rings(translated(origin), family, lines):
            return translated(origin), Mark(lines.lines if family == "saddle" else (), cells)
    raise ValueError("the surgery is not legal on this grid")
