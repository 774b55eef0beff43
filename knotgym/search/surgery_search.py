"""A best-first search for cheap surgeries that lead from a knot to the unknot.

A visit to a node stabilises its diagram, stirs it, and looks at every surgery there. Those whose Alexander
value is new to that node are settled, and kept if the result is new to the search. Each level of cost gets
the same work, and spends it on its smallest and least visited diagrams.

A crossing change costs 1. A surface's genus is the number of its saddles that join two components, so a
splitting saddle is free if the link could bound disks, and otherwise pays for the join that must follow.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_step, jit_without_allocation
from knotgym.compiled.records import Record, record_type
from knotgym.compiled.rng import next_below, next_bits
from knotgym.grid.actions import allows_surgery, make_surgery
from knotgym.grid.components import has_linking, label_components
from knotgym.grid.crossings import tb_difference
from knotgym.grid.kinds import CROSS, SADDLE, action_of
from knotgym.grid.move_sets import SLICING, UNKNOTTING
from knotgym.grid.moves import COLUMNS, MIN_SIZE, ROWS, Grid, X, following, load, new_grid, store
from knotgym.grid.surgeries import can_die
from knotgym.invariants.signature import small_signature
from knotgym.invariants.surgery_values import Cofactors, new_cofactors, prepare, value_after
from knotgym.search.frontier import (
    NODE,
    NONE,
    Frontier,
    Node,
    count_sighting,
    deserves_another_look,
    level_of,
    pop,
    push,
    urgency,
)
from knotgym.search.settle import trail_to_settle
from knotgym.search.slides import Trail
from knotgym.search.surgery_steps import MOST_GROWTH, end_step, take_turn

_LOG_WEIGHT_PER_LINE = 0.5  # a diagram two lines smaller is visited e times as often
_BOLDNESS_PER_DOUBLING, _MOST_TURNS = 1.5, 8
_VISITS_TO_DRIFT = 4
_VISITS_TO_RETURN = 128  # to a link's first diagram, since each drift lengthens the proof
_SURGERIES = UNKNOTTING.bits | SLICING.bits

State = Record
STATE = record_type(
    stream=np.uint64,
    point=np.int64,  # at which Alexander values are taken
    is_slicing=np.bool_,
    most_cost=np.int64,  # of a path that is still wanted
    nodes=np.int64,  # how many there are
    deepest=np.int64,  # the highest level that has had one
    found=np.int64,  # the node of the cheapest unknot so far
    work=np.int64,  # roughly in nanoseconds
    step=NODE,  # the walk that is under way
)


class _Bench(NamedTuple):
    """Scratch for a visit."""

    grid: Grid
    child: Grid
    trail: Trail
    labels: NDArray[np.int32]  # [3, capacity]: the components of the grid, and two rows to spare
    cofactors: Cofactors


@jit_inline
def _nullity(size: int, bench: _Bench, state: State) -> int:
    state.work += size * size * (12 + size // 8)
    return prepare(bench.grid, size, bench.cofactors)


@jit_without_allocation
def _settle(grid: Grid, size: int, node: Node, bench: _Bench, state: State) -> None:
    node.lines = end_step(grid, size, node, state.is_slicing, bench.trail)
    node.components = label_components(grid, node.lines, bench.labels[1])
    state.work += size * (600 + 10 * size)


@jit_step
def _least_further_cost(node: Node, signature: int, determinant: int, is_slicing: bool) -> int:
    if not is_slicing:
        return max(1, abs(signature) // 2)
    is_square = determinant < 0 or int(math.sqrt(determinant) + 0.5) ** 2 == determinant
    return max(abs(signature) // 2, node.components == 1 and not is_square)


@jit_inline
def _weight(node: Node) -> float:
    return math.exp(_LOG_WEIGHT_PER_LINE * node.lines)


@jit_step
def _is_crowded_out(node: Node, frontier: Frontier, state: State) -> bool:
    """Once half the room is used, only a node that would be visited next gets in."""
    top = frontier.levels[level_of(node)].top
    return (
        2 * state.nodes > len(frontier.nodes) and top != NONE and urgency(node) > urgency(frontier.nodes[top])
    )


@jit
def _admit(grid: Grid, value: int, frontier: Frontier, state: State) -> None:
    """Keep the node that has been filled in after the last, if it is new and can still lead to a gain."""
    index = state.nodes
    node = frontier.nodes[index]
    if node.lines == MIN_SIZE:
        state.found, state.most_cost, state.nodes = index, node.cost - 1, index + 1
        return
    node.visits, node.origin, node.weight = 0, index, _weight(node)
    if node.lines > frontier.rows.shape[2] or _is_crowded_out(node, frontier, state):
        return
    signature, determinant = small_signature(grid, node.lines)
    node.least_total = node.cost + _least_further_cost(node, signature, determinant, state.is_slicing)
    if node.least_total > state.most_cost:
        return
    key = 256 * int(value or determinant) + int(tb_difference(grid, node.lines))
    key = 256 * (256 * (256 * key + int(node.lines)) + int(node.components)) + int(signature)
    times = count_sighting(frontier.sightings, -key, level_of(node))
    if times == 1 or (value <= 1 and deserves_another_look(times)):  # 0 and 1 tell few links apart
        store(grid, node.lines, frontier.rows[index, :, : node.lines])
        push(frontier, index)
        state.nodes, state.deepest = index + 1, max(state.deepest, level_of(node))


@jit_step
def _is_wanted(parent: Node, child: Node, value: int, frontier: Frontier, state: State) -> bool:
    """Price a surgery by its Alexander value, and say whether its result could be worth settling."""
    child.is_suspect = value == 1 and child.components == 1
    child.owes_join = child.components > 1 and value != 0
    child.cost = parent.cost + (child.owes_join or not state.is_slicing)
    if child.cost > state.most_cost:
        return False
    if value == 0 or child.is_suspect:
        return child.is_suspect or child.components > 1
    if not state.is_slicing and child.cost == state.most_cost:
        return False  # only the unknot will do
    return deserves_another_look(count_sighting(frontier.sightings, value + (int(parent.origin) << 32), 0))


@jit_step
def _could_bound_disks(size: int, child: Node, rows: tuple[int, int], bench: _Bench, state: State) -> bool:
    """After a splitting saddle with the value 0: whether it looks like an unlink, and is not trivial."""
    if can_die(bench.grid, size, rows[0]) or can_die(bench.grid, size, rows[1]):
        return False
    if has_linking(bench.grid, size, bench.labels[1], bench.labels[2]):
        return False
    return child.components == 2 or _nullity(size, bench, state) == child.components - 1


@jit_inline
def _excess(node: Node) -> int:
    """Lines beyond an unlink's. Most free saddles only split off an unknot, which leaves this as it was."""
    return node.lines - MIN_SIZE * node.components


@jit_step
def _rows_of(grid: Grid, axis: int, line: int, other: int) -> tuple[int, int]:
    """A row on the component of each of two lines."""
    if axis == ROWS:
        return line, other
    return int(np.int64(grid[COLUMNS, X, line])), int(np.int64(grid[COLUMNS, X, other]))


@jit_step
def _try_surgeries(size: int, parent: Node, bench: _Bench, frontier: Frontier, state: State) -> None:
    """Look at each crossing change, splitting saddle or joining saddle of the grid on the bench."""
    grid, component_of = bench.grid, bench.labels[0]
    has_values = parent.components == 1 or parent.owes_join
    if has_values and _nullity(size, bench, state) > 0:
        return  # the point happens to be a root
    label_components(grid, size, component_of)
    for choice in range(2 * size):
        line, axis = choice >> 1, choice & 1
        kind, rows = (
            (SADDLE if state.is_slicing else CROSS) + axis,
            _rows_of(grid, axis, line, following(line, size)),
        )
        is_joining = component_of[rows[0]] != component_of[rows[1]]
        if is_joining != parent.owes_join or not allows_surgery(grid, size, kind, line, _SURGERIES):
            continue
        if state.nodes == len(frontier.nodes):
            break
        frontier.nodes[state.nodes] = state.step
        child = frontier.nodes[state.nodes]
        child.action = action_of(kind, line)
        child.components = parent.components + state.is_slicing * (-1 if is_joining else 1)
        make_surgery(grid, size, kind, line)
        value = value_after(grid, size, axis, line, bench.cofactors) if has_values else 0
        if _is_wanted(parent, child, value, frontier, state) and (
            value or _could_bound_disks(size, child, rows, bench, state)
        ):
            load(bench.child, grid[ROWS], size)
            _settle(bench.child, size, child, bench, state)
            if value or child.lines == MIN_SIZE or _excess(child) != _excess(parent):
                _admit(bench.child, value, frontier, state)
        make_surgery(grid, size, kind, line)  # which is its own inverse


@jit_step
def _visit(index: int, bench: _Bench, frontier: Frontier, state: State) -> None:
    """Early visits are short, and stay near the stored diagram."""
    node, step = frontier.nodes[index], state.step
    node.visits += 1
    boldness = int(_BOLDNESS_PER_DOUBLING * math.log2(node.visits))
    state.stream, step.seed = next_bits(state.stream)
    state.stream, step.growth = next_below(state.stream, 1 + min(boldness, MOST_GROWTH))
    step.parent, stream, size = index, step.seed, node.lines + step.growth
    load(bench.grid, frontier.rows[index], node.lines)
    for turn in range(min(1 + boldness, _MOST_TURNS)):
        stream, step.turns = take_turn(bench.grid, size, step, turn, stream, bench.trail), turn + 1
        state.work += 250 * size
        _try_surgeries(size, node, bench, frontier, state)


@jit_step
def _drift(index: int, bench: _Bench, frontier: Frontier, state: State) -> int:
    """Now and then, go on from where a visit ended: one diagram can be far from the right surgery."""
    old, step = frontier.nodes[index], state.step
    if old.visits % _VISITS_TO_RETURN == 0:
        frontier.nodes[old.origin].visits = old.visits
        return old.origin
    if old.visits % _VISITS_TO_DRIFT or state.nodes == len(frontier.nodes):
        return index
    frontier.nodes[state.nodes] = old
    new = frontier.nodes[state.nodes]
    new.seed, new.parent, new.growth, new.turns = step.seed, index, step.growth, step.turns
    new.action, new.is_suspect = 0, False
    _settle(bench.grid, old.lines + step.growth, new, bench, state)
    if new.lines == MIN_SIZE and new.cost <= state.most_cost:
        _admit(bench.grid, 1, frontier, state)
    if not MIN_SIZE < new.lines <= old.lines:
        return index
    new.weight = _weight(new)
    store(bench.grid, new.lines, frontier.rows[state.nodes, :, : new.lines])
    state.nodes += 1
    return state.nodes - 1


@jit_step
def _neediest_level(frontier: Frontier, state: State) -> int:
    """The level that has had the least work, among those with a node that can still lead to a gain."""
    chosen, levels = NONE, frontier.levels
    for level in range(state.deepest + 1):
        while levels[level].top != NONE and frontier.nodes[levels[level].top].least_total > state.most_cost:
            pop(frontier, level)
        if levels[level].top != NONE and (chosen == NONE or levels[level].work <= levels[chosen].work):
            chosen = level
    return chosen


@jit_step
def _admit_root(bench: _Bench, frontier: Frontier, state: State) -> None:
    size = frontier.nodes[0].lines
    load(bench.grid, frontier.rows[0], size)
    _nullity(size, bench, state)
    _admit(bench.grid, value_after(bench.grid, size, ROWS, 0, bench.cofactors), frontier, state)


@jit
def advance(
    nodes: NDArray[Any],
    rows: NDArray[np.int8],
    levels: NDArray[Any],
    sightings: NDArray[Any],
    states: NDArray[Any],
    until: int,
) -> bool:
    """Visit nodes until the state's work reaches `until`, a cheaper path is found, or there is no room.

    Returns False if no node can lead to a gain. The frontier comes in parts, because tuples are slow to pass.
    """
    frontier, state, capacity = (
        Frontier(nodes, rows, levels, sightings),
        states[0],
        rows.shape[2] + MOST_GROWTH,
    )
    labels, cofactors = np.empty((3, capacity), np.int32), new_cofactors(capacity, state.point)
    bench = _Bench(new_grid(capacity), new_grid(capacity), trail_to_settle(capacity), labels, cofactors)
    found = state.found
    if state.nodes == 0:
        _admit_root(bench, frontier, state)
    while state.work < until and state.found == found and state.nodes < len(nodes):
        level, before = _neediest_level(frontier, state), state.work
        if level == NONE:
            return False
        index = pop(frontier, level)
        _visit(index, bench, frontier, state)
        push(frontier, _drift(index, bench, frontier, state))
        levels[level].work += state.work - before
    return True
