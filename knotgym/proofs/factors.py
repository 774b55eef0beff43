"""Replay the steps by which a diagram comes apart into diagrams of the table."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from knotgym.grid.moves import Rows
from knotgym.passes.lookup import look_up
from knotgym.passes.moves import DONE, MOST_PASSES, SPLIT, reroute, summands
from knotgym.passes.sequence import OVER, Passes, is_planar
from knotgym.passes.tidy import MOST_CROSSINGS, take_apart
from knotgym.table.minimal_diagrams import load_minimal_diagrams


def replay_steps(rows: Rows, steps: Sequence[int]) -> list[int]:
    """What `look_up` says of each summand at the end. Each step acts on the last summand that is not done."""
    pending, images, numbers = take_apart(rows), list[int](), iter(steps)
    if pending is None:
        raise ValueError(f"the final grid has over {MOST_CROSSINGS:,} crossings, too many to take apart")
    for count, step in enumerate(numbers, 1):
        if not pending:
            raise ValueError(f"step {count:,} has no summand to act on")
        passes = pending.pop()
        if step == DONE:
            images.append(look_up(passes, *load_minimal_diagrams()))
        elif len(passes) > MOST_PASSES:
            raise ValueError(f"step {count:,} acts on a summand of over {MOST_PASSES // 2:,} crossings")
        elif step == SPLIT:
            pending += summands(passes)
        elif (rerouted := _rerouted(passes, step, numbers)) is None:
            raise ValueError(f"step {count:,} is not a legal rerouting")
        else:
            pending.append(rerouted)
    if pending:
        raise ValueError("the steps end before every summand is done")
    return images


def _rerouted(passes: Passes, first: int, numbers: Iterator[int]) -> Passes | None:
    """The strand must keep to one level, and its route must cross other edges, each once, in the plane."""
    length, count, crossings = len(passes), next(numbers, 0), next(numbers, -1)
    if not (0 <= first < length and 0 < count < length and crossings >= 0):
        return None
    route, strand = list(islice(numbers, crossings)), np.arange(first, first + count + 1) % length
    edges = {side // 2 for side in route if 0 <= side < 2 * length}.difference(strand.tolist())
    if len(edges) < crossings or ((passes[strand[:-1]] ^ passes[first]) & OVER).any():
        return None
    result = np.empty(length + 2 * (crossings - count), np.int32)
    reroute(passes, first, count, np.array(route, np.int32), result, np.empty((2, length), np.int32))
    return result if is_planar(result) else None
