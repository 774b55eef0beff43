"""Breed locked unknots: diagrams in which every edge is blocked, both ways round the torus.

Random scrambles almost never are locked, but the mutants of a locked diagram often are. Sets of lines are
bits here, so sizes stop at 60.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.compiled.rng import next_below
from knotgym.grid.features.chains import Bits, find_chains, has
from knotgym.grid.moves import (
    MIN_SIZE,
    Grid,
    O,
    Rows,
    X,
    can_exchange,
    destabilise,
    ends,
    exchange,
    following,
    new_grid,
    wrap,
)
from knotgym.grid.scramble import stabilise_randomly
from knotgym.grid.symmetry import SYMMETRIES, load_image

_TEMPERATURE = 0.7
_SINGLE_BLOCKER = 0.8  # what a way round with one blocker adds to the looseness; with none it adds 1 more


@jit_inline
def _looseness(grid: Grid, size: int, before: Bits, links: Bits) -> float:
    """A quick score of the edges whose two lines are both interleaved by at most one line between them."""
    unblocked = barely_blocked = 0
    for axis in range(2):
        passing = 0  # the lines with just one end before a position
        for position in range(size):
            before[position] = passing
            a, b = ends(grid, 1 - axis, position)
            passing ^= 1 << a | 1 << b
        for line in range(size):
            x, o = ends(grid, axis, line)
            touching = 1 << line | 1 << grid[1 - axis, O, np.uintp(x)] | 1 << grid[1 - axis, X, np.uintp(o)]
            links[line] = (before[np.uintp(x)] ^ before[np.uintp(o)]) & ~touching
        for edge in range(size):
            a, b = ends(grid, 1 - axis, edge)
            both, between = links[np.uintp(a)] & links[np.uintp(b)], ((1 << a) - 1) ^ ((1 << b) - 1)
            for blockers in (both & between, both & ~between):
                unblocked += blockers == 0
                barely_blocked += blockers & (blockers - 1) == 0
    return unblocked + _SINGLE_BLOCKER * barely_blocked


@jit
def _tighten(grid: Grid, size: int, sweeps: int, stream: np.uint64) -> np.uint64:
    """A Metropolis walk of exchanges against the looseness."""
    before, links = np.empty(size, np.int64), np.empty(size, np.int64)
    looseness = _looseness(grid, size, before, links)
    for _ in range(sweeps * size):
        stream, choice = next_below(stream, 2 * size)
        line, axis = choice >> 1, choice & 1
        other = following(line, size)
        if can_exchange(grid, axis, line, other, False):
            exchange(grid, axis, line, other)
            proposed = _looseness(grid, size, before, links)
            stream, luck = next_below(stream, 2**24)
            if proposed <= looseness or luck < 2**24 * np.exp((looseness - proposed) / _TEMPERATURE):
                looseness = proposed
            else:
                exchange(grid, axis, line, other)
    return stream


@jit
def _remove_open_edge(grid: Grid, size: int, axis: int, links: Bits, reach: Bits) -> bool:
    """Bring together two lines of `axis` that an edge joins and nothing blocks, and destabilise."""
    find_chains(grid, size, axis, links, reach)
    for edge in range(size):
        for marker in range(2):
            start = grid[1 - axis, marker, edge]
            span = wrap(grid[1 - axis, 1 - marker, edge] - start, size)
            if not has(reach, start, span):
                # The lines that are not chained to the first rise past it; then the second follows.
                risen = 0
                for gap in range(1, span + 1):
                    if not has(reach, start, gap):
                        for line in range(start + gap, start + risen + (gap == span), -1):
                            exchange(grid, axis, wrap(line - 1, size), wrap(line, size))
                        risen += 1
                destabilise(grid, size, 1 - axis, edge)
                return True
    return False


@jit
def breed(
    grid: Grid, size: int, goal: int, growth: int, sweeps: int, tries: int, stream: np.uint64
) -> tuple[Grid, int]:
    """Mutate a diagram until it is locked at size `goal` or more, or the tries run out.

    A mutant is stabilised `growth` times and tightened, and then loses every open edge. It replaces its
    parent unless it is smaller. `grid` needs room for `goal + growth` lines.
    """
    links, reach = np.empty(2 * grid.shape[2], np.int64), np.empty(2 * grid.shape[2], np.int64)
    for _ in range(tries):
        mutant, mutant_size = grid.copy(), size + growth
        stream = stabilise_randomly(mutant, size, mutant_size, stream, None)
        stream = _tighten(mutant, mutant_size, sweeps, stream)
        axis = locked_axes = 0
        while locked_axes < 2 and mutant_size >= size and mutant_size > MIN_SIZE:
            removed = _remove_open_edge(mutant, mutant_size, axis, links, reach)
            locked_axes, mutant_size, axis = (
                0 if removed else locked_axes + 1,
                mutant_size - removed,
                1 - axis,
            )
        if mutant_size >= size:
            grid, size = mutant, mutant_size
        if size >= goal:
            break
    return grid, size


@jit
def _walks(rows: Rows) -> NDArray[np.int16]:
    """For each symmetry, the lengths of the edges in the knot's order, signed and modulo the size."""
    size = rows.shape[1]
    grid, walks = new_grid(size), np.empty((SYMMETRIES, 2 * size), np.int16)
    for symmetry in range(SYMMETRIES):
        load_image(grid, rows, size, symmetry)
        line = 0
        for step in range(2 * size):
            axis = step % 2  # along a row from O to X, and along a column from X to O
            end = grid[axis, axis, line]
            walks[symmetry, step] = wrap(end - grid[axis, 1 - axis, line], size)
            line = end
    return walks


def canonical_key(rows: Rows) -> bytes:
    """Equal for two diagrams [2, size] just when a symmetry and a translation take one to the other."""
    walks = [walk.tobytes() for walk in _walks(rows)]
    return min(walk[cut:] + walk[:cut] for walk in walks for cut in range(0, len(walk), 4))
