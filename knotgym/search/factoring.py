"""Take a knot apart, and reroute each summand until it is a diagram of the table or patience runs out."""

import functools
import math
import time
from typing import NamedTuple

import numpy as np

from knotgym.grid.moves import Rows
from knotgym.passes.lookup import MOST_TABLE_PASSES, UNKNOWN, look_up
from knotgym.passes.moves import DONE, MOST_PASSES, SPLIT, summands
from knotgym.passes.sequence import Passes, is_alternating
from knotgym.passes.tidy import take_apart
from knotgym.search.rerouting import shrink
from knotgym.search.solver import Settings
from knotgym.table.minimal_diagrams import load_minimal_diagrams

_SMALL_PASSES = 600
_WORK_PER_TRY = 20_000
_TRIES, _TRIES_IF_SMALL = 10, 200  # in vain, at effort 1


class Factoring(NamedTuple):
    summands: list[Passes]
    images: list[int]  # what `look_up` says of each
    steps: list[int]
    is_settled: bool  # whether each summand is proved to have the fewest crossings
    timed_out: bool


def small_summands(rows: Rows) -> list[Passes] | None:
    """The summands, if each is so small that rerouting beats shrinking the grid first."""
    parts = take_apart(rows)
    return None if parts is None or max(map(len, parts), default=0) > _SMALL_PASSES else parts


@functools.cache
def _compile() -> None:
    shrink(np.empty(0, np.int32), 0, np.uint64(0), *load_minimal_diagrams())


def _tries_allowed(passes: Passes, effort: float) -> float:
    """A diagram that is small enough for the table, but not in it, is surely of knots that are."""
    if len(passes) > MOST_PASSES:
        return 0
    return effort * (_TRIES_IF_SMALL if len(passes) <= MOST_TABLE_PASSES else _TRIES)


def factorise(parts: list[Passes], settings: Settings) -> Factoring:
    """Each try is brief and starts from the best diagram, so Ctrl-C gets through and proofs stay short."""
    if settings.time_limit:
        _compile()
    deadline, table = time.monotonic() + (settings.time_limit or math.inf), load_minimal_diagrams()
    pending, done, images, steps = list(parts), list[Passes](), list[int](), list[int]()
    is_settled, timed_out, seed, in_vain = True, False, int(settings.seed), 0
    while pending:
        image = look_up(passes := pending.pop(), *table)
        is_minimal = image != UNKNOWN or is_alternating(passes)  # by Kauffman, Murasugi and Thistlethwaite
        wants_try = not is_minimal and in_vain < _tries_allowed(passes, settings.effort)
        timed_out |= wants_try and time.monotonic() > deadline
        if wants_try and not timed_out:
            seed = (seed + 1) % 2**64
            smaller, reroutings = shrink(passes, _WORK_PER_TRY, np.uint64(seed), *table)
            if len(reroutings):
                pending += summands(smaller)
                steps += [*reroutings.tolist(), SPLIT]
                in_vain = 0
            else:
                pending.append(passes)
                in_vain += 1
            continue
        done.append(passes)
        images.append(image)
        steps.append(DONE)
        is_settled, in_vain = is_settled and is_minimal, 0
    return Factoring(done, images, steps, is_settled, timed_out)
