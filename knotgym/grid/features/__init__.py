"""Numbers that describe each legal exchange and destabilisation of a diagram, for agents to score.

They are counts taken from the diagram as it stands, and do not depend on where the torus is cut.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.features.chains import WINDOW, Bits, can_link, count_bits, find_chains, has
from knotgym.grid.features.near_merges import (
    BLOCKERS,
    DIFFICULTY,
    MARGIN,
    NOTE_NAMES,
    NOTES,
    OPEN_COST,
    Goals,
    Notes,
    list_goals,
    note_progress,
    note_side_effects,
)
from knotgym.grid.kinds import DESTABILISE, EXCHANGE, action_of
from knotgym.grid.moves import (
    Grid,
    O,
    Rows,
    X,
    can_destabilise,
    ends,
    following,
    load,
    new_grid,
    share_an_end,
    wrap,
)

_RANKED = 4  # the notes from OPEN_COST on that are also given relative to the diagram's best
MOVE_FEATURE_NAMES = (
    *NOTE_NAMES,
    *(f"relative_{name}" for name in NOTE_NAMES[OPEN_COST : OPEN_COST + _RANKED]),
    *("removes_line", "shares_end", "new_links", "new_length", "new_nearness", "frees_neighbours"),
    *("frees_across", "shorter_edge", "longer_edge", "shorter_run", "longer_run"),
)
RELATIVE, MOVE_FEATURES = NOTES, len(MOVE_FEATURE_NAMES)
(
    REMOVES_LINE, SHARES_END, NEW_LINKS, NEW_LENGTH, NEW_NEARNESS, FREES_NEIGHBOURS,
    FREES_ACROSS, SHORTER_EDGE, LONGER_EDGE, SHORTER_RUN, LONGER_RUN,
) = range(RELATIVE + _RANKED, MOVE_FEATURES)  # fmt: skip

# A diagram's features: the best of each ranked note, six more, and its goals with 0 to 3 blockers.
BEST = 0
LOG_SIZE, EASE, TOTAL_EASE, MOBILITY, LINKS, LENGTH, BY_BLOCKERS = range(_RANKED, _RANKED + 7)
DIAGRAM_FEATURES = BY_BLOCKERS + 4

Features = NDArray[np.float32]


@jit_inline
def torus_distance(a: int, b: int, size: int) -> int:
    """The shorter way round the torus."""
    return min(abs(a - b), size - abs(a - b))


@jit_inline
def _linked(links: Bits, size: int, a: int, b: int) -> int:
    gap = wrap(b - a, size)
    first, gap = (a, gap) if 2 * gap <= size else (b, size - gap)
    return has(links, first, gap) if gap <= WINDOW else 0


@jit
def _describe_shape(grid: Grid, size: int, axis: int, line: int, links: Bits, move: Features) -> None:
    """What an exchange does to the lengths and links of the edges that it touches."""
    own, across, other = links[axis], links[1 - axis], following(line, size)
    (x, o), (other_x, other_o) = ends(grid, axis, line), ends(grid, axis, other)
    move[SHARES_END] = share_an_end(x, o, other_x, other_o)
    for a in (x, o):
        for b in (other_x, other_o):
            if can_link(grid, 1 - axis, a, b):
                sign = 1 - 2 * _linked(across, size, a, b)
                move[NEW_LINKS] += sign / 2
                move[FREES_ACROSS] -= sign * (torus_distance(a, b, size) == 1)
    for old, new in ((line, other), (other, line)):
        for marker in range(2):
            far_end = grid[1 - axis, 1 - marker, grid[axis, marker, old]]
            if far_end != new:
                before, after = torus_distance(old, far_end, size), torus_distance(new, far_end, size)
                move[NEW_LENGTH] += (after - before) / 2
                move[NEW_NEARNESS] += 2 / after - 2 / before
    previous, beyond = wrap(line - 1, size), following(other, size)
    move[FREES_NEIGHBOURS] = has(own, previous, 1) + has(own, other, 1)
    move[FREES_NEIGHBOURS] -= _linked(own, size, previous, other) + _linked(own, size, line, beyond)
    lengths = torus_distance(x, o, size), torus_distance(other_x, other_o, size)
    move[SHORTER_EDGE], move[LONGER_EDGE] = 2 / (1 + min(lengths)), 2 / (1 + max(lengths))
    onward = backward = 1
    while onward < min(size - 1, 8) and not has(own, line, onward + 1):
        onward += 1
    while backward < min(size - 1, 8) and not has(own, wrap(line - backward, size), backward + 1):
        backward += 1
    move[SHORTER_RUN], move[LONGER_RUN] = 1 / min(onward, backward), 1 / max(onward, backward)


@jit
def _take_notes(
    grid: Grid, size: int, links: Bits, reach: Bits, goals: Goals, notes: Notes, whole: Features
) -> None:
    for axis in range(2):
        find_chains(grid, size, axis, links[axis], reach[axis])
    goals = goals[: list_goals(grid, size, reach, goals)]
    easiest = WINDOW**2
    for goal in range(len(goals)):
        easiest = min(easiest, goals[goal, DIFFICULTY])
        whole[TOTAL_EASE] += 1 / (2 + goals[goal, DIFFICULTY]) ** 2
        if goals[goal, BLOCKERS] < 4:
            whole[BY_BLOCKERS + goals[goal, BLOCKERS]] += 1
    note_progress(size, goals, easiest, notes)
    counts = np.empty((2, WINDOW + 1), np.float32)
    for goal in range(len(goals)):
        # With a cheap goal at hand, only other cheap ones matter.
        if goals[goal, DIFFICULTY] <= easiest + min(MARGIN, 3 + 2 * easiest):
            note_side_effects(grid, size, goals[goal], easiest, links, reach, counts, notes)
    total_links = total_length = 0
    for axis in range(2):
        for line in range(size):
            total_links += count_bits(links[axis, line])
            total_length += torus_distance(grid[axis, X, line], grid[axis, O, line], size)
    whole[LINKS], whole[LENGTH] = (
        2 * np.log1p(total_links / size / 8) - 2,
        2 * np.log(total_length / size / 10),
    )
    whole[TOTAL_EASE] = np.log(0.01 + whole[TOTAL_EASE])
    whole[LOG_SIZE], whole[EASE] = np.log(size / 20), 4 / (4 + easiest)
    for field in range(BY_BLOCKERS, DIAGRAM_FEATURES):
        whole[field] = np.log1p(whole[field]) / 2


@jit_inline
def _squash(value: float) -> float:
    """Keep sums over many goals within the range seen in small diagrams."""
    return 2 * value / (1 + abs(value) / 2)


@jit
def describe_moves(
    diagrams: Rows, sizes: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int64], Features, Features]:
    """List the legal exchanges and destabilisations of valid `diagrams` [count, 2, width].

    Returns:
        For each move, its diagram's index, its action and its features [moves, MOVE_FEATURES]; and the
        diagrams' own features [count, DIAGRAM_FEATURES].
    """
    width = capacity = 0
    for size in sizes:
        width, capacity = max(width, size), capacity + 4 * size
    owners, actions = np.empty(capacity, np.int64), np.empty(capacity, np.int64)
    moves = np.empty((capacity, MOVE_FEATURES), np.float32)
    wholes = np.zeros((len(sizes), DIAGRAM_FEATURES), np.float32)
    grid, goals = new_grid(width), np.empty((4 * width, DIFFICULTY + 1), np.int64)
    links, reach = np.empty((2, 2 * width), np.int64), np.empty((2, 2 * width), np.int64)
    count = 0
    for index in range(len(sizes)):
        size, whole, first = sizes[index], wholes[index], count
        load(grid, diagrams[index], size)
        notes = np.zeros((2, size, NOTES), np.float32)
        _take_notes(grid, size, links, reach, goals, notes, whole)
        for line in range(size):
            for axis in range(2):
                if not has(links[axis], line, 1):
                    for field in range(MOVE_FEATURES):
                        moves[count, field] = _squash(notes[axis, line, field]) if field < NOTES else 0
                    _describe_shape(grid, size, axis, line, links, moves[count])
                    owners[count], actions[count] = index, action_of(EXCHANGE + axis, line)
                    count += 1
                if can_destabilise(grid, size, axis, line):
                    for field in range(MOVE_FEATURES):
                        moves[count, field] = field == REMOVES_LINE
                    owners[count], actions[count] = index, action_of(DESTABILISE + axis, line)
                    count += 1
        whole[MOBILITY] = (count - first) / size
        for rank in range(_RANKED):
            field = OPEN_COST + rank
            for move in range(first, count):
                whole[BEST + rank] = max(whole[BEST + rank], moves[move, field])
            for move in range(first, count):
                moves[move, RELATIVE + rank] = (moves[move, field] / max(whole[BEST + rank], 1e-6)) ** 4
    return owners[:count], actions[:count], moves[:count], wholes
