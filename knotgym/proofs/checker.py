"""The steps from a certificate's input to its claim. None of them searches."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.drawn_code import DrawnCode, draw_code, draw_rows
from knotgym.codes.grids import MAX_GRID_SIZE
from knotgym.codes.planar import is_same_diagram
from knotgym.grid.kinds import KINDS
from knotgym.grid.move import Move
from knotgym.grid.moves import ROWS, load, new_grid
from knotgym.grid.packed_moves import Runs, kinds_of, replay
from knotgym.grid.validity import check_grid
from knotgym.passes.tidy import tidy_drawing
from knotgym.proofs.claims import Claim, Replay
from knotgym.proofs.history import History

_CELLS_PER_CALL = 50_000_000  # Ctrl-C gets through between calls


def check(claim: Claim, code: Any, start: NDArray[np.int32], runs: Runs, end: NDArray[np.int32]) -> None:
    """Raise a ValueError that names the first step that does not hold. A `code` of None is the start."""
    drawn = _draw_input(code, start, claim.is_about_links)
    if not _is_drawing_of(drawn, start, claim.may_start_tidied):
        raise ValueError("the starting grid is not a drawing of the input")
    if not np.array_equal(_end_of(start, runs, claim), end):
        raise ValueError("the moves do not reach the final grid")
    claim.check(Replay(drawn, start, end, count_families(runs)))


def count_families(runs: Runs) -> Counter[str]:
    """How many runs there are of each family of moves. A surgery's run is one move."""
    families: Counter[str] = Counter()
    for kind, count in zip(KINDS, np.bincount(kinds_of(runs)).tolist(), strict=False):
        families[kind.family] += count
    return families


def _is_drawing_of(drawn: DrawnCode, start: NDArray[np.int32], may_be_tidied: bool) -> bool:
    if is_same_diagram(drawn.rows, start, drawn.is_chiral):
        return True
    tidied = tidy_drawing(drawn) if may_be_tidied else None
    return tidied is not None and is_same_diagram(tidied.rows, start, drawn.is_chiral)


def _draw_input(code: Any, start: NDArray[np.int32], links: bool) -> DrawnCode:
    try:
        check_grid(start, links=links)
        return draw_rows(start) if code is None else draw_code(code, links)
    except ValueError as error:
        raise ValueError(f"the certificate's input is not a {'link' if links else 'knot'}: {error}") from None


def _end_of(start: NDArray[np.int32], runs: Runs, claim: Claim) -> NDArray[np.int32]:
    size = start.shape[1]
    moves = History(runs, size)
    if (largest := moves.largest_size) > 2 * MAX_GRID_SIZE:
        raise ValueError(
            f"the moves grow the grid to size {largest:,}, over the limit of {2 * MAX_GRID_SIZE:,}"
        )
    grid, chunk = new_grid(largest), _CELLS_PER_CALL // largest
    load(grid, start, size)
    for first in range(0, len(runs), chunk):
        size, made = replay(grid, size, runs[first : first + chunk], claim.moves.bits)
        if made >= 0:
            made += len(History(runs[:first], start.shape[1]))
            raise ValueError(f"move {made + 1:,} is not legal{_why_not(moves[made], claim)}")
    return grid[ROWS, :, :size]


def _why_not(move: Move, claim: Claim) -> str:
    return "" if move.kind in claim.moves.kinds else f": a proof of this claim may not use {move.kind}"
