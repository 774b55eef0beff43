"""The moves that change a link. As in `moves`, nothing here allocates or checks legality."""

from knotgym.compiled.jit import jit_inline, jit_without_allocation
from knotgym.grid.moves import (
    COLUMNS,
    MIN_SIZE,
    ROWS,
    Grid,
    O,
    X,
    ends,
    interleave,
    is_short,
    is_side_of_rectangle,
    place,
    remove_line,
    share_an_end,
)


@jit_inline
def can_cross(grid: Grid, axis: int, line: int, other: int) -> bool:
    """Whether to `exchange` two neighbouring lines is to change one crossing."""
    x, o = ends(grid, axis, line)
    other_x, other_o = ends(grid, axis, other)
    return interleave(x, o, other_x, other_o)


@jit_inline
def can_saddle(grid: Grid, axis: int, line: int, other: int) -> bool:
    """Whether two neighbouring lines can swap their X's without putting one on an O."""
    x, o = ends(grid, axis, line)
    other_x, other_o = ends(grid, axis, other)
    return not share_an_end(x, o, other_x, other_o)


@jit_inline
def saddle(grid: Grid, axis: int, line: int, other: int) -> None:
    """An oriented band between two neighbouring lines. It splits one component, or joins two."""
    x, other_x = ends(grid, axis, line)[X], ends(grid, axis, other)[X]
    place(grid, axis, X, line, other_x)
    place(grid, axis, X, other, x)


@jit_inline
def can_die(grid: Grid, size: int, row: int) -> bool:
    """Whether a row belongs to a rectangle too thin to hold any other strand, and not to the last one."""
    if size == MIN_SIZE or not is_side_of_rectangle(grid, ROWS, row):
        return False
    return is_short(grid, size, ROWS, row, True) or is_short(grid, size, COLUMNS, grid[ROWS, X, row], True)


@jit_without_allocation
def die(grid: Grid, size: int, row: int) -> None:
    """Cap off that split unknot with a disk."""
    x, o = ends(grid, ROWS, row)
    other_row = grid[COLUMNS, O, x]
    _remove_both(grid, size, ROWS, row, other_row)
    _remove_both(grid, size, COLUMNS, x, o)


@jit_without_allocation
def _remove_both(grid: Grid, size: int, axis: int, line: int, other: int) -> None:
    remove_line(grid, size, axis, max(line, other))
    remove_line(grid, size, axis, min(line, other))
