"""How each exchange bears on the destabilisations that a diagram is nearest to. No move is made.

A goal is an edge with one way round the torus: once the two lines that the edge joins are neighbours that
way, it can be removed. A goal is open if nothing blocks it. A key of a blocked goal is a pair of lines of the
other axis whose swap would cut some of its chains.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.features.chains import (
    WINDOW,
    Bits,
    Counts,
    can_link,
    count_bits,
    count_chains,
    has,
    measure,
)
from knotgym.grid.moves import Grid, ends, wrap

# The fields of a goal. Its difficulty is its cost, plus BLOCKER_COST for each blocker.
AXIS, START, SPAN, BLOCKERS, COST, STEPS, DIFFICULTY = range(7)
BLOCKER_COST = 4
# Keys and side effects are worked out for the goals within this much of the easiest.
MARGIN = 12

# What is noted of each exchange; docs/agents.md says what each means. Costs are stored as reciprocals.
_GOAL_KINDS = ("cost_1", "cost_2", "cost_3_or_4", "cost_more", "one_blocker", "more_blockers")
NOTE_NAMES = (
    *(f"advances_{kind}" for kind in _GOAL_KINDS),
    *(f"retreats_{kind}" for kind in _GOAL_KINDS),
    *("open_cost", "key_cost", "opening_cost", "best_key_gain"),
    *("opens", "closes", "loosens", "tightens", "ties"),
    *("key_gain", "key_loss", "key_freed", "key_crowded", "key_spoilt"),
)
ADVANCES, RETREATS, NOTES = 0, len(_GOAL_KINDS), len(NOTE_NAMES)
(
    OPEN_COST, KEY_COST, OPENING_COST, BEST_KEY_GAIN,
    OPENS, CLOSES, LOOSENS, TIGHTENS, TIES,
    KEY_GAIN, KEY_LOSS, KEY_FREED, KEY_CROWDED, KEY_SPOILT,
) = range(2 * len(_GOAL_KINDS), NOTES)  # fmt: skip

Target = tuple[int, int, int]  # a goal's axis, start and span
Goals = NDArray[np.int64]
Notes = NDArray[np.float32]  # [axis, line, NOTES], for the exchange of the line with the next


@jit
def list_goals(grid: Grid, size: int, reach: Bits, goals: Goals) -> int:
    """Fill in `goals` [4 * size, fields] and return how many there are."""
    count = 0
    for axis in range(2):
        chained = reach[axis]
        for edge in range(size):
            for marker in range(2):
                start = grid[1 - axis, marker, edge]
                span = wrap(grid[1 - axis, 1 - marker, edge] - start, size)
                # The long way round is seldom the easier, and is most of the work.
                if span <= WINDOW and 3 * span <= 2 * size + 12:
                    blockers, cost, steps = measure(chained, start, span)
                    goal = goals[count]
                    goal[AXIS], goal[START], goal[SPAN], goal[STEPS] = axis, start, span, steps
                    goal[BLOCKERS], goal[COST] = blockers, cost
                    goal[DIFFICULTY] = cost + BLOCKER_COST * blockers
                    count += 1
    return count


@jit
def note_progress(size: int, goals: Goals, easiest: int, notes: Notes) -> None:
    """Which exchanges clear a line out from between a goal's two, and which bring one in."""
    for goal in range(len(goals)):
        axis, start, span = goals[goal, AXIS], goals[goal, START], goals[goal, SPAN]
        blockers, cost = goals[goal, BLOCKERS], goals[goal, COST]
        kind = 4 + (blockers > 1) if blockers else (cost > 1) + (cost > 2) + (cost > 4)
        weight = _weight(goals[goal, DIFFICULTY] - easiest)
        notes[axis, wrap(start - 1, size), RETREATS + kind] += weight
        notes[axis, wrap(start + span, size), RETREATS + kind] += weight
        for gap in range(span):
            if goals[goal, STEPS] >> gap & 1:
                line = wrap(start + gap, size)
                notes[axis, line, ADVANCES + kind] += weight
                if not blockers:
                    notes[axis, line, OPEN_COST] = max(notes[axis, line, OPEN_COST], 1 / (1 + cost))


@jit_inline
def _weight(excess: int) -> float:
    return 1 / (1 + excess / 6) ** 2


@jit_inline
def _passing_effect(
    grid: Grid, size: int, goal: Target, links: Bits, counts: Counts, mover: int, first: int, passed: int
) -> tuple[float, int]:
    """The chains that a goal gains, to first order, and the links that those chains gain.

    `mover` is a line of the other axis, and passes the `passed` lines from `first` on. Each of its ends makes
    or breaks a link with every line of which it passes just one end.
    """
    (axis, start, span), chains, ties, once = goal, 0.0, 0, 0
    for line in range(first, first + passed):
        for end in ends(grid, 1 - axis, wrap(line, size)):
            gap = wrap(end - start, size)
            once ^= 1 << gap if gap <= span else 0
    for end in ends(grid, 1 - axis, mover):
        gap = wrap(end - start, size)
        others = once if gap <= span else 0
        while others:
            other, others = count_bits((others & -others) - 1), others & (others - 1)
            if can_link(grid, axis, end, wrap(start + other, size)):
                near, far = min(gap, other), max(gap, other)
                sign = 1 - 2 * has(links, start + near, far - near)
                chains += sign * counts[0, near] * counts[1, far]
                ties += sign * (counts[0, near] + counts[1, far] > 0)
    return chains, ties


@jit
def note_side_effects(
    grid: Grid, size: int, goal: Goals, easiest: int, links: Bits, reach: Bits, counts: Counts, notes: Notes
) -> None:
    """What the exchanges of the other axis do to one goal's chains, at once or by way of its keys."""
    axis, start, span = target = goal[AXIS], goal[START], goal[SPAN]
    own, across, noted = links[axis], links[1 - axis], notes[1 - axis]
    count_chains(own, start, span, counts[0], counts[1])
    chains, weight = counts[0, span], _weight(goal[DIFFICULTY] - easiest)
    for line in range(size):
        if not has(across, line, 1):
            change, ties = _passing_effect(grid, size, target, own, counts, line, line + 1, 1)
            after = max(chains + change, 0)
            noted[line, TIES] += weight * ties
            if after < chains:
                noted[line, LOOSENS if after else OPENS] += weight * (1 - after / chains)
            elif after > chains:
                noted[line, TIGHTENS if chains else CLOSES] += weight * (1 - chains / after)
    for near in range(span):
        for far in range(near + 1, span + 1 if counts[0, near] else 0):
            if counts[1, far] and has(own, start + near, far - near):
                for a in ends(grid, axis, wrap(start + near, size)):
                    for b in ends(grid, axis, wrap(start + far, size)):
                        gap = wrap(b - a, size)
                        key = (a, gap) if 2 * gap <= size else (b, size - gap)
                        if key[1] <= WINDOW and not has(across, *key):
                            _note_key(grid, size, goal, weight, key, own, reach[1 - axis], counts, noted)


@jit
def _note_key(
    grid: Grid,
    size: int,
    goal: Goals,
    weight: float,
    key: tuple[int, int],
    links: Bits,
    reach: Bits,
    counts: Counts,
    noted: Notes,
) -> None:
    """Credit the exchanges that lead to the swap of two lines, if it would cut some of a goal's chains."""
    (first, span), target, chains = key, (goal[AXIS], goal[START], goal[SPAN]), counts[1, 0]
    last = wrap(first + span, size)
    share = min(-_passing_effect(grid, size, target, links, counts, first, last, 1)[0] / chains, 1)
    if share <= 0:
        return
    blockers, cost, steps = measure(reach, first, span)
    steps, weight = steps | (span == 1), weight * _weight(cost + BLOCKER_COST * blockers)
    for line in (wrap(first - 1, size), last):
        noted[line, KEY_CROWDED if blockers else KEY_LOSS] += weight * share
    for gap in range(span):
        if not steps >> gap & 1:
            continue
        line = wrap(first + gap, size)
        noted[line, KEY_FREED if blockers else KEY_GAIN] += weight * share
        if blockers:
            continue
        net = share
        if gap == 0 or gap == span - 1:  # one of the two moves, and disturbs all the lines that it passes
            mover, passed = (first, first + 1) if gap == 0 else (last, first)
            net = min(-_passing_effect(grid, size, target, links, counts, mover, passed, span)[0] / chains, 1)
        noted[line, KEY_SPOILT] += weight * min(share - net, 1)
        noted[line, BEST_KEY_GAIN] = max(noted[line, BEST_KEY_GAIN], weight * net)
        if net == 1:
            noted[line, KEY_COST] = max(noted[line, KEY_COST], 1 / (2 + cost))
            noted[line, OPENING_COST] = max(noted[line, OPENING_COST], 1 / (2 + cost + goal[COST]))
