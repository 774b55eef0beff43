"""Test and make any move of the table, by its kind and line or by its number.

`allowed` is the `bits` of a move set.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit_inline, jit_without_allocation
from knotgym.grid.kinds import (
    CROSS,
    DEATH,
    DESTABILISE,
    EXCHANGE,
    GROWTH,
    KINDS_PER_LINE,
    SADDLE,
    STABILISE,
    TRANSLATE,
    TRANSLATIONS,
    action_of,
    kind_and_line,
)
from knotgym.grid.move_sets import EXTERNAL, FIRST_CORNER, SHARED_ENDS
from knotgym.grid.moves import (
    MIN_SIZE,
    Grid,
    can_exchange,
    corner_undone,
    destabilise,
    exchange,
    following,
    is_short,
    is_side_of_rectangle,
    stabilise,
    translate,
)
from knotgym.grid.surgeries import can_cross, can_die, can_saddle, die, saddle

_ALL_CORNERS = 0b1111
_WORDS_PER_LINE = KINDS_PER_LINE // 4


@jit_inline
def _has(allowed: int, bit: int) -> bool:
    return (allowed >> bit) & 1 == 1


@jit_inline
def _fits_line(grid: Grid, size: int, kind: int, line: int, next_line: int, allowed: int) -> bool:
    """What a line and the next say of one of their twelve kinds. Only a destabilisation asks more."""
    external = _has(allowed, EXTERNAL)
    if kind < DESTABILISE:
        fits = can_exchange(grid, kind - EXCHANGE, line, next_line, not _has(allowed, SHARED_ENDS))
        fits &= external | (next_line > line)
    elif kind < STABILISE:
        fits = is_short(grid, size, kind - DESTABILISE, line, external)
    else:
        fits = size < grid.shape[2]
    return fits & _has(allowed, kind)


@jit_inline
def _may_remove(grid: Grid, size: int, axis: int, line: int, allowed: int) -> bool:
    """For an edge of length one."""
    if is_side_of_rectangle(grid, axis, line):
        return False
    corners = allowed >> FIRST_CORNER
    return corners == _ALL_CORNERS or _has(corners, corner_undone(grid, size, axis, line))


@jit_without_allocation
def allows_isotopy(grid: Grid, size: int, kind: int, line: int, allowed: int) -> bool:
    """Whether a move is one of Dynnikov's, and legal. A stabilisation is only while the grid has room."""
    if kind >= CROSS or line >= size:
        return False
    if kind >= TRANSLATE:
        return _has(allowed, kind)
    if not _fits_line(grid, size, kind, line, following(line, size), allowed):
        return False
    return not DESTABILISE <= kind < STABILISE or _may_remove(grid, size, kind - DESTABILISE, line, allowed)


@jit_without_allocation
def allows_surgery(grid: Grid, size: int, kind: int, line: int, allowed: int) -> bool:
    if kind < CROSS or line >= size or not _has(allowed, kind):
        return False
    if kind == DEATH:
        return can_die(grid, size, line)
    other = following(line, size)
    if other < line and not _has(allowed, EXTERNAL):
        return False
    if kind < SADDLE:
        return can_cross(grid, kind - CROSS, line, other)
    return can_saddle(grid, kind - SADDLE, line, other)


@jit_without_allocation
def make_isotopy(grid: Grid, size: int, kind: int, line: int) -> int:
    """Make a legal move of Dynnikov's, and return the new size."""
    if kind < DESTABILISE:
        exchange(grid, kind - EXCHANGE, line, following(line, size))
    elif kind < STABILISE:
        destabilise(grid, size, kind - DESTABILISE, line)
    elif kind < TRANSLATE:
        stabilise(grid, size, line, kind - STABILISE)
    else:
        translate(grid, size, (kind - TRANSLATE) // 2, 1 if (kind - TRANSLATE) % 2 else -1)
    return size + GROWTH[kind]


@jit_without_allocation
def make_surgery(grid: Grid, size: int, kind: int, line: int) -> int:
    """Make a legal surgery, and return the new size."""
    if kind < SADDLE:
        exchange(grid, kind - CROSS, line, following(line, size))
    elif kind < DEATH:
        saddle(grid, kind - SADDLE, line, following(line, size))
    else:
        die(grid, size, line)
    return size + GROWTH[kind]


@jit_without_allocation
def is_legal(grid: Grid, size: int, action: int, allowed: int) -> bool:
    """Safe for any integer."""
    kind, line = kind_and_line(action)
    return allows_isotopy(grid, size, kind, line, allowed) or allows_surgery(grid, size, kind, line, allowed)


@jit_without_allocation
def apply_action(grid: Grid, size: int, action: int) -> int:
    """Make any legal move, and return the new size."""
    kind, line = kind_and_line(action)
    return make_isotopy(grid, size, kind, line) if kind < CROSS else make_surgery(grid, size, kind, line)


@jit_inline
def _mask_word(grid: Grid, size: int, part: int, line: int, next_line: int, allowed: int) -> int:
    """The mask's bytes for four of a line's kinds, as one little-endian word."""
    word = 0
    for byte in range(4):
        word |= _fits_line(grid, size, 4 * part + byte, line, next_line, allowed) << 8 * byte
    return word


@jit_inline
def fill_mask(grid: Grid, size: int, allowed: int, is_link: bool, mask: NDArray[np.int8]) -> None:
    """Set `mask[action]` to `is_legal` for each of Dynnikov's moves. Whole words let the loop vectorise."""
    for way in range(TRANSLATIONS):
        mask[action_of(TRANSLATE + way, 0)] = _has(allowed, TRANSLATE + way)
    words = mask[action_of(0, 0) :].view(np.uint32)
    last = size - 1
    for line in range(last):
        for part in range(_WORDS_PER_LINE):
            words[_WORDS_PER_LINE * line + part] = _mask_word(grid, size, part, line, line + 1, allowed)
    for part in range(_WORDS_PER_LINE):
        words[_WORDS_PER_LINE * last + part] = _mask_word(grid, size, part, last, 0, allowed)
    for unused in range(_WORDS_PER_LINE * size, len(words)):
        words[np.uintp(unused)] = 0
    # Above the least size a knot has no rectangle, which spares most masks this slower loop.
    if is_link or allowed >> FIRST_CORNER != _ALL_CORNERS or size == MIN_SIZE:
        for line in range(size):
            for axis in range(2):
                action = action_of(DESTABILISE + axis, line)
                mask[action] = mask[action] and _may_remove(grid, size, axis, line, allowed)
