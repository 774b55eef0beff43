"""How each exchange bears on the destabilisations that a diagram is nearest to. No move is made.

A goal is an edge with one way round the torus: once the two lines that the edge joins are neighbours that
way, it can be removed. A goal is open if nothing blocks it. A key of a blocked goal is a pair of lines of the
other axis that are free to meet, and whose swap would cut some of its chains.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.chains import WINDOW, Bits, Counts, can_link, count_chains, has, measure, wrap
from knotgym.grid.jit import jit, jit_inline
from knotgym.grid.moves import Grid, ends, following

# The fields of a goal. Its difficulty is its cost, plus BLOCKER_COST for each blocker.
AXIS, START, SPAN, BLOCKERS, COST, STEPS, DIFFICULTY = range(7)
BLOCKER_COST = 4
# Keys and side effects are worked out for the goals within this much of the easiest.
MARGIN = 12

# What is noted of each exchange; docs/agents.md says what each means. The costs are as 1 / (1 + cost).
_GOAL_KINDS = ("cost_1", "cost_2", "cost_3_or_4", "cost_more", "one_blocker", "more_blockers")
NOTE_NAMES = (
    *(f"advances_{kind}" for kind in _GOAL_KINDS),
    *(f"retreats_{kind}" for kind in _GOAL_KINDS),
    *("open_cost", "key_cost", "opening_cost", "best_key_gain"),
    *("opens", "closes", "loosens", "tightens", "ties"),
    *("key_gain", "key_loss", "key_freed", "key_crowded"),
)
ADVANCES, RETREATS, NOTES = 0, len(_GOAL_KINDS), len(NOTE_NAMES)
(
    OPEN_COST, KEY_COST, OPENING_COST, BEST_KEY_GAIN,
    OPENS, CLOSES, LOOSENS, TIGHTENS, TIES,
    KEY_GAIN, KEY_LOSS, KEY_FREED, KEY_CROWDED,
) = range(2 * len(_GOAL_KINDS), NOTES)  # fmt: skip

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
                    fields = (
                        axis,
                        np.int64(start),
                        span,
                        blockers,
                        cost,
                        steps,
                        cost + BLOCKER_COST * blockers,
                    )
                    for field in range(7):
                        goals[count, field] = fields[field]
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
def _swap_effect(
    grid: Grid,
    size: int,
    axis: int,
    pair: tuple[int, int],
    goal: tuple[int, int],
    links: Bits,
    counts: Counts,
) -> tuple[float, int]:
    """The chains that a goal gains if two lines of the other axis swap, and the links that its chains gain.

    The swap makes or breaks a link between each end of the one line and each end of the other.
    """
    (start, span), chains, ties = goal, 0.0, 0
    ends_a, ends_b = ends(grid, 1 - axis, pair[0]), ends(grid, 1 - axis, pair[1])
    for a in ends_a:
        for b in ends_b:
            gap_a, gap_b = wrap(a - start, size), wrap(b - start, size)
            near, far = min(gap_a, gap_b), max(gap_a, gap_b)
            if far <= span and can_link(grid, axis, a, b):
                sign = 1 - 2 * has(links, start + near, far - near)
                chains += sign * counts[0, near] * counts[1, far]
                ties += sign * (counts[0, near] + counts[1, far] > 0)
    return chains, ties


@jit
def note_side_effects(
    grid: Grid,
    size: int,
    goal: Goals,
    easiest: int,
    links: Bits,
    reach: Bits,
    counts: Counts,
    notes: Notes,
) -> None:
    """What the exchanges of the other axis do to one goal's chains, at once or by way of its keys."""
    axis, start, span = goal[AXIS], goal[START], goal[SPAN]
    own, across, noted = links[axis], reach[1 - axis], notes[1 - axis]
    count_chains(own, start, span, counts[0], counts[1])
    chains, weight = counts[0, span], _weight(goal[DIFFICULTY] - easiest)
    for line in range(size):
        if not has(across, line, 1):
            pair = line, following(line, size)
            change, ties = _swap_effect(grid, size, axis, pair, (start, span), own, counts)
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
                        first, gap = (a, gap) if 2 * gap <= size else (b, size - gap)
                        if gap <= WINDOW and not has(links[1 - axis], first, gap):
                            change, _ = _swap_effect(grid, size, axis, (a, b), (start, span), own, counts)
                            if change < 0:
                                share = min(-change / chains, 1)
                                _note_key(across, size, first, gap, share, goal[COST], weight, noted)


@jit_inline
def _note_key(
    reach: Bits, size: int, first: int, span: int, share: float, goal_cost: int, weight: float, noted: Notes
) -> None:
    """Credit the exchanges that lead to the swap of two lines, which cuts `share` of a goal's chains."""
    blockers, cost, steps = measure(reach, first, span)
    gain = weight * share * _weight(cost + BLOCKER_COST * blockers)
    against = KEY_CROWDED if blockers else KEY_LOSS
    noted[wrap(first - 1, size), against] += gain
    noted[wrap(first + span, size), against] += gain
    for gap in range(span):
        if span == 1 or steps >> gap & 1:
            line = wrap(first + gap, size)
            noted[line, KEY_FREED if blockers else KEY_GAIN] += gain
            if not blockers:
                noted[line, BEST_KEY_GAIN] = max(noted[line, BEST_KEY_GAIN], gain)
                if share == 1:
                    noted[line, KEY_COST] = max(noted[line, KEY_COST], 1 / (2 + cost))
                    noted[line, OPENING_COST] = max(noted[line, OPENING_COST], 1 / (2 + cost + goal_cost))
