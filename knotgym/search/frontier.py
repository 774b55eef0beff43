"""The links that a search by surgeries has met, and which to visit next.

A node holds one small diagram and the one step that led to it from its parent. Invariants only decide what
is worth keeping, and never join two nodes: two knots can share them all.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit_inline, jit_without_allocation
from knotgym.compiled.records import Record, record_type
from knotgym.compiled.rng import next_bits

NONE = -1
_LEVELS_PER_COST = 3
_SIGHTINGS_PER_NODE = 8
_MOST_SIGHTINGS = 2**14  # after which the count starts again

Node = Record
NODE = record_type(
    weight=np.float64,  # how unpromising it is
    # The step from the parent: a walk with this seed, growth and number of turns, then a surgery or 0.
    seed=np.uint64,
    parent=np.int32,
    growth=np.int8,
    turns=np.int8,
    action=np.int16,
    is_suspect=np.bool_,  # it had the unknot's value, so it settled for longer
    lines=np.int16,  # the size of its diagram
    components=np.int16,
    owes_join=np.bool_,  # a link that bounds no disks; its cost counts the join already
    cost=np.int16,
    least_total=np.int16,  # no path through it costs less
    origin=np.int32,  # the first of the nodes that have stood for this link, one after another
    visits=np.int32,
    left=np.int32,  # below it in its level's heap
    right=np.int32,
)
_LEVEL = record_type(work=np.int64, top=np.int64)
_SIGHTING = record_type(key=np.uint32, level=np.int16, times=np.int16)


class Frontier(NamedTuple):
    nodes: NDArray[Any]
    rows: NDArray[np.int8]  # [node, 2, width]
    levels: NDArray[Any]  # for each level: the work spent there, and the top of its heap
    sightings: NDArray[Any]  # a hash table that forgets an entry when another needs its slot


def bytes_per_node(width: int) -> int:
    return NODE.itemsize + 2 * width + _SIGHTINGS_PER_NODE * _SIGHTING.itemsize


def new_frontier(capacity: int, width: int, most_cost: int) -> Frontier:
    """`capacity` is a power of two."""
    levels = np.zeros(_LEVELS_PER_COST * (most_cost + 1), _LEVEL)
    levels["top"] = NONE
    rows, sightings = np.empty((capacity, 2, width), np.int8), _SIGHTINGS_PER_NODE * capacity
    return Frontier(np.zeros(capacity, NODE), rows, levels, np.zeros(sightings, _SIGHTING))


@jit_inline
def level_of(node: Node) -> int:
    """At each cost come the links that owe a join, then the knots, then the links that could bound disks."""
    return _LEVELS_PER_COST * node.cost + (-1 if node.owes_join else node.components > 1)


@jit_inline
def urgency(node: Node) -> float:
    """Lower comes first. Each fruitless visit makes it less likely that a node leads anywhere."""
    return (node.visits + 1) * node.weight


@jit_without_allocation
def _merge_heaps(nodes: NDArray[Any], first: int, second: int) -> int:
    """The top of two skew heaps made one."""
    top = above = NONE
    while True:
        if first == NONE or (second != NONE and urgency(nodes[second]) < urgency(nodes[first])):
            first, second = second, first
        if above == NONE:
            top = first
        else:
            nodes[above].left = first
        if second == NONE:
            return top
        above, first = first, nodes[first].right
        nodes[above].right = nodes[above].left


@jit_inline
def push(frontier: Frontier, index: int) -> None:
    node = frontier.nodes[index]
    node.left = node.right = NONE
    level = frontier.levels[level_of(node)]
    level.top = _merge_heaps(frontier.nodes, level.top, index)


@jit_inline
def pop(frontier: Frontier, level: int) -> int:
    index = frontier.levels[level].top
    node = frontier.nodes[index]
    frontier.levels[level].top = _merge_heaps(frontier.nodes, node.left, node.right)
    return index


@jit_without_allocation
def count_sighting(sightings: NDArray[Any], key: int, level: int) -> int:
    """Note a key, and return how often it has been met on this level: 0 if it was met on a lower one."""
    bits = next_bits(np.uint64(np.int64(key)))[1]
    sighting, check = sightings[bits & np.uint64(len(sightings) - 1)], np.uint32(bits >> np.uint64(32))
    if sighting.key != check or level < sighting.level:
        sighting.key, sighting.level, sighting.times = check, level, 0
    if level > sighting.level:
        return 0
    sighting.times = sighting.times % _MOST_SIGHTINGS + 1
    return sighting.times


@jit_inline
def deserves_another_look(times: int) -> bool:
    """Different knots can share a key, so one that keeps coming up is let through at each power of four."""
    return times & (times - 1) == 0 and times & 0x5555 != 0
