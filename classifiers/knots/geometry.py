"""What the models see of diagrams [batch, 2, size]: where edges cross, and the order of the rows."""

import torch
from torch import Tensor


def _direction_over(start: Tensor, end: Tensor) -> Tensor:
    """[batch, line, position]: +1 or -1 where a line's edge passes a position, by its direction."""
    positions = torch.arange(start.shape[-1], device=start.device, dtype=torch.int16)
    start, end = start[..., None].short(), end[..., None].short()
    return ((start < positions) & (positions < end)).char() - ((end < positions) & (positions < start)).char()


def crossing_signs(diagrams: Tensor) -> Tensor:
    """int8 [batch, row, column]: the sign of the crossing in each cell, or 0."""
    x, o = diagrams.unbind(1)
    row_of_x, row_of_o = diagrams.argsort(-1).unbind(1)
    return _direction_over(o, x) * _direction_over(row_of_x, row_of_o).mT


def rows_along_knot(diagrams: Tensor) -> Tensor:
    """[batch, size]: the rows in the order in which the knot visits them, from the top one."""
    x, o = diagrams.unbind(1)
    jump, rows = o.argsort(-1).gather(1, x), torch.zeros_like(x[:, :1])
    while rows.shape[1] < x.shape[1]:  # each pass doubles the known part of the walk
        rows, jump = torch.cat([rows, jump.gather(1, rows)], 1), jump.gather(1, jump)
    return rows[:, : x.shape[1]]
