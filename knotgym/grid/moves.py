"""Dynnikov's moves, each written once and free of allocation, so that CPU and CUDA code share them.

Two array forms of a diagram are used throughout:

- `rows`, integers [2, width]: `rows[X, r]` and `rows[O, r]` are the columns of row r's markers.
  Entries past the diagram's size are PADDING.
- `grid`, int32 [2, 2, capacity]: `grid[axis, marker, line]` is the position of a marker along a row or
  a column. `grid[ROWS]` is `rows`, and `grid[COLUMNS]` holds the inverse permutations, so that one
  routine serves both axes. The size travels beside it, and entries past the size mean nothing.

Nothing here checks bounds or legality: ask `can_exchange` and `can_destabilise` first.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation

Grid: TypeAlias = NDArray[np.int32]
Rows: TypeAlias = NDArray[np.signedinteger[Any]]

ROWS, COLUMNS = 0, 1
X, O = 0, 1
PADDING = -1
MIN_SIZE = 2


@jit
def new_grid(capacity: int) -> Grid:
    return np.zeros((2, 2, capacity), np.int32)


@jit_inline
def ends(grid: Grid, axis: int, line: int) -> tuple[int, int]:
    """The positions of a line's X and O."""
    # Unsigned indices spare numba's test for counting from the end.
    return grid[np.uintp(axis), X, np.uintp(line)], grid[np.uintp(axis), O, np.uintp(line)]


@jit_inline
def place(grid: Grid, axis: int, marker: int, line: int, position: int) -> None:
    grid[np.uintp(axis), np.uintp(marker), np.uintp(line)] = position
    grid[np.uintp(1 - axis), np.uintp(marker), np.uintp(position)] = line


@jit_without_allocation
def load(grid: Grid, rows: Rows, size: int) -> None:
    for marker in range(2):
        for row in range(size):
            place(grid, ROWS, marker, row, rows[marker, row])


@jit
def grid_of(rows: Rows) -> Grid:
    """A new grid with no room to spare, for `rows` with no padding."""
    grid = new_grid(rows.shape[1])
    load(grid, rows, rows.shape[1])
    return grid


@jit_inline
def store(grid: Grid, size: int, rows: Rows) -> None:
    """Write the diagram into `rows`, padded to their width."""
    for marker in range(2):
        for row in range(size):
            rows[marker, row] = grid[ROWS, marker, row]
        for row in range(size, rows.shape[1]):
            rows[marker, np.uintp(row)] = PADDING


@jit_inline
def following(line: int, size: int) -> int:
    """The next line on the torus."""
    return line + 1 if line + 1 < size else 0


@jit_inline
def wrap(line: int, size: int) -> int:
    """`line % size`, for a line less than one turn out."""
    return line - size if line >= size else line + size if line < 0 else line


@jit_inline
def share_an_end(x: int, o: int, other_x: int, other_o: int) -> bool:
    return (x == other_o) | (o == other_x)


@jit_inline
def interleave(x: int, o: int, other_x: int, other_o: int) -> bool:
    """Whether the ends of two parallel edges alternate. Edges that share an end do not."""
    alternate = (x < other_x) ^ (x < other_o) ^ (o < other_x) ^ (o < other_o)
    return alternate & (not share_an_end(x, o, other_x, other_o))


@jit_inline
def can_exchange(grid: Grid, axis: int, line: int, other: int, strict: bool) -> bool:
    """Whether two neighbouring lines may swap. `strict` also refuses edges that share an end."""
    x, o = ends(grid, axis, line)
    other_x, other_o = ends(grid, axis, other)
    return not (interleave(x, o, other_x, other_o) | (strict & share_an_end(x, o, other_x, other_o)))


@jit_inline
def exchange_if(wanted: bool, grid: Grid, axis: int, line: int, other: int) -> None:
    """Swap two neighbouring lines. The last and the first make the external exchange.

    The same cells are written, wanted or not, so a random walk has no branch to mispredict.
    """
    swap = -np.int32(wanted)  # all ones, or none
    x, o = ends(grid, axis, line)
    other_x, other_o = ends(grid, axis, other)
    along, across = np.uintp(axis), np.uintp(1 - axis)
    line_change = (line ^ other) & swap
    for marker, position, other_position in (X, x, other_x), (O, o, other_o):
        position_change = (position ^ other_position) & swap
        grid[along, marker, np.uintp(line)] = position ^ position_change
        grid[along, marker, np.uintp(other)] = other_position ^ position_change
        grid[across, marker, np.uintp(position)] = line ^ line_change
        grid[across, marker, np.uintp(other_position)] = other ^ line_change


@jit_inline
def exchange(grid: Grid, axis: int, line: int, other: int) -> None:
    exchange_if(True, grid, axis, line, other)


@jit_without_allocation
def translate(grid: Grid, size: int, axis: int, shift: int) -> None:
    """Move every line of `axis` on by `shift`, round the torus."""
    shift %= size
    for marker in range(2):
        for across in range(size):
            line = grid[1 - axis, marker, across] + shift
            place(grid, axis, marker, line if line < size else line - size, across)


@jit_inline
def _insert_line(grid: Grid, size: int, axis: int, line: int) -> None:
    along, across = np.uintp(axis), np.uintp(1 - axis)
    for marker in range(2):
        for later in range(size, line, -1):
            grid[along, marker, np.uintp(later)] = grid[along, marker, np.uintp(later - 1)]
        for other in range(size + 1):
            position = grid[across, marker, other]
            grid[across, marker, other] = position + (position >= np.int32(line))


@jit_inline
def remove_line(grid: Grid, size: int, axis: int, line: int) -> None:
    for marker in range(2):
        for later in range(line + 1, size):
            grid[axis, marker, np.uintp(later - 1)] = grid[axis, marker, np.uintp(later)]
        for across in range(size):
            grid[1 - axis, marker, across] -= grid[1 - axis, marker, across] > np.int32(line)


@jit_without_allocation
def stabilise(grid: Grid, size: int, row: int, choice: int) -> None:
    """Grow a row's marker into a 2×2 block of three.

    `choice` is 4 * marker + 2 * south + east, where the last two name the corner that stays empty.
    """
    marker, south, east = choice >> 2, choice >> 1 & 1, choice & 1
    column = grid[ROWS, marker, row]
    new_row, new_column = row + 1 - south, column + 1 - east
    _insert_line(grid, size, ROWS, new_row)
    _insert_line(grid, size, COLUMNS, new_column)
    place(grid, ROWS, marker, row + south, new_column)
    place(grid, ROWS, marker, new_row, column + east)
    place(grid, ROWS, 1 - marker, new_row, new_column)


@jit_inline
def is_short(grid: Grid, size: int, axis: int, line: int, external: bool) -> bool:
    """Whether a line's edge has length one; with `external`, across the border too."""
    x, o = ends(grid, axis, line)
    length = abs(x - o)
    return (length == 1) | (external & (length == size - 1))


@jit_inline
def _far_ends(grid: Grid, axis: int, line: int) -> tuple[int, int]:
    """The parallel lines that come after and before this one along the knot."""
    x, o = ends(grid, axis, line)
    return ends(grid, 1 - axis, x)[O], ends(grid, 1 - axis, o)[X]


@jit_inline
def is_side_of_rectangle(grid: Grid, axis: int, line: int) -> bool:
    """Whether a line's component has only two rows, and so cannot shrink."""
    past_x, past_o = _far_ends(grid, axis, line)
    return past_x == past_o


@jit_inline
def can_destabilise(grid: Grid, size: int, axis: int, line: int) -> bool:
    return is_short(grid, size, axis, line, True) and not is_side_of_rectangle(grid, axis, line)


@jit_inline
def corner_undone(grid: Grid, size: int, axis: int, line: int) -> int:
    """2 * south + east of the stabilisation at an X that made this short edge, up to exchanges."""
    (x, o), (past_x, past_o) = ends(grid, axis, line), _far_ends(grid, axis, line)
    along, across = x == following(o, size), wrap(past_o - line, size) < wrap(past_x - line, size)
    return 2 * across + along if axis == ROWS else 2 * along + across


@jit_without_allocation
def destabilise(grid: Grid, size: int, axis: int, line: int) -> None:
    """Remove an edge of length one. The two lines that it joined merge where its X was."""
    kept, dropped = ends(grid, axis, line)
    place(grid, axis, X, grid[1 - axis, X, dropped], kept)
    remove_line(grid, size, axis, line)
    remove_line(grid, size, 1 - axis, dropped)
