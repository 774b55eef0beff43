"""Moves as numbers: four translations, then twelve actions for each line. No number depends on the size."""

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.jit import jit_inline, jit_without_allocation
from knotgym.grid.moves import (
    Grid,
    can_destabilise,
    can_exchange,
    destabilise,
    exchange,
    following,
    stabilise,
    translate,
)

TRANSLATIONS = 4  # up, down, left and right

# A line's kinds of action: EXCHANGE + axis, DESTABILISE + axis, STABILISE + 4 * marker + 2 * south + east.
EXCHANGE, DESTABILISE, STABILISE = 0, 2, 4
KINDS_PER_LINE = 12

# Restrictions of the move set, as bits.
ALL_MOVES, INTERNAL, NO_STABILISATION, STRICT = 0, 1, 2, 4


@jit_inline
def line_action(kind: int, line: int) -> int:
    return TRANSLATIONS + KINDS_PER_LINE * line + kind


def action_count(max_size: int) -> int:
    return TRANSLATIONS + KINDS_PER_LINE * max_size


@jit_inline
def _allows(grid: Grid, size: int, kind: int, line: int, next_line: int, restrictions: int) -> bool:
    external = (restrictions & INTERNAL) == 0
    if kind < DESTABILISE:
        strict = (restrictions & STRICT) != 0
        swappable = can_exchange(grid, kind - EXCHANGE, line, next_line, strict)
        return swappable & (external | (next_line > line))
    if kind < STABILISE:
        return can_destabilise(grid, size, kind - DESTABILISE, line, external)
    return ((restrictions & NO_STABILISATION) == 0) & (size < grid.shape[2])


@jit_without_allocation
def is_legal(grid: Grid, size: int, action: int, restrictions: int) -> bool:
    """Safe for any integer. A stabilisation is legal only while the grid has room."""
    if action < TRANSLATIONS:
        return action >= 0 and (restrictions & INTERNAL) == 0
    line, kind = divmod(action - TRANSLATIONS, KINDS_PER_LINE)
    return line < size and _allows(grid, size, kind, line, following(line, size), restrictions)


@jit_without_allocation
def apply_action(grid: Grid, size: int, action: int) -> int:
    """Make a legal move and return the new size."""
    if action < TRANSLATIONS:
        translate(grid, size, action // 2, 1 if action % 2 else -1)
        return size
    line, kind = divmod(action - TRANSLATIONS, KINDS_PER_LINE)
    if kind < DESTABILISE:
        exchange(grid, kind - EXCHANGE, line, following(line, size))
        return size
    if kind < STABILISE:
        destabilise(grid, size, kind - DESTABILISE, line)
        return size - 1
    corner = kind - STABILISE
    stabilise(grid, size, line, corner // 4, corner // 2 % 2, corner % 2)
    return size + 1


@jit_inline
def _mask_word(grid: Grid, size: int, first_kind: int, line: int, next_line: int, restrictions: int) -> int:
    """The mask's bytes for four kinds of action, as one little-endian word."""
    word = 0
    for byte in range(4):
        word |= _allows(grid, size, first_kind + byte, line, next_line, restrictions) << 8 * byte
    return word


@jit_inline
def fill_mask(grid: Grid, size: int, restrictions: int, mask: NDArray[np.int8]) -> None:
    """Set `mask[action]` to `is_legal` for every action. Writing whole words lets the loop vectorise."""
    words = mask.view(np.uint32)
    words[0] = 0x01010101 * ((restrictions & INTERNAL) == 0)
    last = size - 1
    for line in range(last):
        for part in range(3):
            words[1 + 3 * line + part] = _mask_word(grid, size, 4 * part, line, line + 1, restrictions)
    for part in range(3):
        words[1 + 3 * last + part] = _mask_word(grid, size, 4 * part, last, 0, restrictions)
    for unused in range(1 + 3 * size, len(words)):
        words[np.uintp(unused)] = 0
