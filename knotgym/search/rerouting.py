"""Fewer crossings by rerouting: lay each strand along a shortest route, and when stuck, take detours.

A *strand* is a longest series of passes that are all on top or all below.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_without_allocation
from knotgym.compiled.records import record_type
from knotgym.compiled.rng import next_below
from knotgym.grid.moves import wrap
from knotgym.passes.lookup import UNKNOWN, look_up
from knotgym.passes.moves import MOST_PASSES, REROUTING_FIELDS, is_on_strand, reroute, separate
from knotgym.passes.sequence import OVER, Passes, Sides, is_alternating, link_sides, partner_of
from knotgym.table.minimal_diagrams import Codes, Images

Steps = NDArray[np.int32]

_HEADROOM = 64  # passes by which detours may outgrow the start
_NO_ROUTE, _NOWHERE = -1, -1
_PASSES_PER_DETOUR, _DETOUR_GROWTH = 8, 2  # the latter in crossings
_DETOUR_CEILING = 4  # passes above the best diagram, past which only shorter routes are sought
_STEPS_PER_PASS = 16

_STATE = record_type(
    stream=np.uint64,
    length=np.int64,
    used=np.int64,  # of the steps
    visit=np.int64,  # counts the routes sought
    work=np.int64,  # about the sides looked at
)


class Walk(NamedTuple):
    """A diagram that is being changed, the steps so far, and room to look for routes."""

    states: NDArray[np.void]  # holds the one record
    passes: Passes
    steps: Steps
    next_side: Sides
    visited: Sides  # by side: the last `visit` to reach its face
    came_by: Sides  # by side: the side through which that route entered the face across its edge
    queue: Sides
    route: Sides
    spare: Passes
    scratch: Passes


@jit
def new_walk(start: Passes, room: int, stream: np.uint64) -> Walk:
    width = max(len(start), min(len(start) + _HEADROOM, MOST_PASSES))
    sides, rows = np.zeros((4, 2 * width + 1), np.int32), np.empty((5, width), np.int32)
    states, steps = np.zeros(1, _STATE), np.empty(room, np.int32)
    walk = Walk(states, rows[0], steps, sides[0], sides[1], sides[2], sides[3], rows[1], rows[2], rows[3:])
    states[0].stream = stream
    stand_on(walk, start)
    return walk


@jit_without_allocation
def stand_on(walk: Walk, passes: Passes) -> None:
    for here in range(len(passes)):
        walk.passes[here] = passes[here]
    walk.states[0].length = len(passes)
    walk.states[0].work += 2 * len(passes)
    link_sides(passes, walk.next_side)


@jit_inline
def _toggle_strand(walk: Walk, first: int, count: int) -> None:
    """Merge the faces on either side of a strand, or part them again."""
    for step in range(count + 1):
        left = 2 * wrap(first + step, walk.states[0].length)
        walk.next_side[left], walk.next_side[left + 1] = walk.next_side[left + 1], walk.next_side[left]


@jit_inline
def _trace_back(walk: Walk, entry: int, crossings: int) -> None:
    for step in range(crossings - 1, -1, -1):
        walk.route[step], entry = entry ^ 1, walk.came_by[entry]


@jit_without_allocation
def _find_route(walk: Walk, first: int, count: int, most: int, barred: int) -> int:
    """The crossings of a random shortest route for a lifted strand, if there are at most `most`.

    The route keeps off the two edges at the pass `barred`.
    """
    now, queue = walk.states[0], walk.queue
    length, goal = now.length, wrap(first + count, now.length)
    barred_too = _NOWHERE if barred == _NOWHERE else wrap(barred + 1, length)
    now.visit += 1
    queue[0], taken, queued = 2 * first, 0, 1
    for crossings in range(most + 1):
        level_end = queued
        while taken < level_end:
            now.stream, pick = next_below(now.stream, level_end - taken)
            entry = side = int(np.int64(queue[taken + pick]))
            queue[taken + pick], taken = queue[taken], taken + 1
            while walk.visited[np.uintp(side)] != now.visit:
                walk.visited[np.uintp(side)], edge = now.visit, side >> 1
                if edge == goal:
                    _trace_back(walk, entry, crossings)
                    return crossings
                is_shut = is_on_strand(edge, first, count, length) | (edge == barred) | (edge == barred_too)
                if crossings < most and not is_shut and walk.visited[np.uintp(side ^ 1)] != now.visit:
                    queue[np.uintp(queued)], walk.came_by[np.uintp(side ^ 1)] = side ^ 1, entry
                    queued += 1
                side = walk.next_side[np.uintp(side)]
        now.work += 2 * (queued - level_end)
    return _NO_ROUTE


@jit_inline
def _is_as_before(walk: Walk, first: int, count: int, route: Sides) -> bool:
    length, same = walk.states[0].length, len(route) == count
    for step in range(count * same):
        same &= wrap((route[step] >> 1) - partner_of(walk.passes, wrap(first + step, length)), length) <= 1
    return same


@jit_without_allocation
def _try_strand(walk: Walk, first: int, count: int, growth: int, barred: int) -> None:
    """Reroute a strand, if that adds at most `growth` crossings and there is room."""
    now = walk.states[0]
    growth = min(growth, (len(walk.passes) - now.length) // 2)
    most = min(count + growth, len(walk.steps) - now.used - REROUTING_FIELDS)
    _toggle_strand(walk, first, count)
    crossings = _find_route(walk, first, count, most, barred)
    _toggle_strand(walk, first, count)
    route = walk.route[:crossings]
    if crossings == _NO_ROUTE or _is_as_before(walk, first, count, route):
        return
    walk.steps[now.used], walk.steps[now.used + 1], walk.steps[now.used + 2] = first, count, crossings
    now.used += REROUTING_FIELDS
    for side in route:
        walk.steps[now.used], now.used = side, now.used + 1
    length = reroute(walk.passes[: now.length], first, count, route, walk.spare, walk.scratch)
    stand_on(walk, walk.spare[:length])


@jit_inline
def _strand_at(walk: Walk, here: int) -> tuple[int, int]:
    """The first pass of the strand through this one, and how many it has."""
    length, level = walk.states[0].length, walk.passes[here] & OVER
    first, count = here, 1
    while walk.passes[wrap(first - 1, length)] & OVER == level:
        first = wrap(first - 1, length)
    while walk.passes[wrap(first + count, length)] & OVER == level:
        count += 1
    return first, count


@jit_without_allocation
def shorten(walk: Walk, may_keep_length: bool) -> None:
    """Lay each strand of two passes or more along a shortest route, from a random one on."""
    now, done = walk.states[0], 0
    now.stream, here = next_below(now.stream, now.length)
    while done < now.length:
        first, count = _strand_at(walk, here % now.length)
        if count > 1:
            _try_strand(walk, first, count, may_keep_length - 1, _NOWHERE)
        here, done = first + count, done + count


@jit_without_allocation
def take_detours(walk: Walk, detours: int, growth: int) -> None:
    """Make random strands avoid an edge that they now cross."""
    now = walk.states[0]
    for _ in range(detours):
        if now.length:
            now.stream, here = next_below(now.stream, now.length)
            first, count = _strand_at(walk, here)
            _try_strand(walk, first, count, growth, partner_of(walk.passes, here))


@jit
def shrink(
    start: Passes, patience: int, stream: np.uint64, codes: Codes, images: Images
) -> tuple[Passes, Steps]:
    """The diagram of fewest crossings met, and the steps to it.

    Ends at a diagram of the table, an alternating one or a sum, or after `patience` work without a gain.
    """
    walk = new_walk(start, _STEPS_PER_PASS * len(start) + patience // 8, stream)
    now, best = walk.states[0], start
    steps_at_best, work_at_best, idle = 0, now.work, 0
    while now.work - work_at_best <= patience:
        if idle % 2 and now.length <= len(best) + _DETOUR_CEILING:
            take_detours(walk, 1 + now.length // _PASSES_PER_DETOUR, _DETOUR_GROWTH)
        shorten(walk, idle > 0)
        passes, idle = walk.passes[: now.length], idle + 1
        now.work += now.length
        if now.length <= len(best):
            ends = separate(passes)[1]
            is_sum = len(ends) != 1 or ends[0] < len(passes)
            is_end = is_sum or is_alternating(passes) or look_up(passes, codes, images) != UNKNOWN
            if is_end or now.length < len(best):
                best, steps_at_best, work_at_best, idle = passes.copy(), now.used, now.work, 0
            if is_end:
                break
    return best, walk.steps[:steps_at_best].copy()
