"""What an agent remembers: which lines have passed each other since a line was last removed.

A policy that always makes its best move goes round in circles, and one that samples wastes moves. Charging
for each repeat of a swap lets it be sure of itself, and still drives it out of a lock.
"""

import itertools
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.kinds import DESTABILISE, EXCHANGE, kind_and_line
from knotgym.grid.moves import Rows, exchange, following, load, new_grid, store

# A row for each episode: the number of swaps, the latest of them, and then the name of the line at each place
# of each axis, as its distance from that place. So a new memory is all zeros.
Memories: TypeAlias = NDArray[np.int32]
Sizes: TypeAlias = NDArray[np.int32]
Actions: TypeAlias = NDArray[np.int64]

_KEPT = 512  # swaps
_COUNT, _SWAPS, _NAMES = 0, 1, 1 + _KEPT
_CHARGE = 1.5  # off a move's score, for each earlier swap of its two lines; chosen on the training pools
_SPARE_EPISODES = 1024  # remembered beyond a call's own, for an agent that plays several envs in turn


def new_memories(count: int, max_size: int) -> Memories:
    return np.zeros((count, _NAMES + 2 * max_size), np.int32)


@jit_inline
def _name(memory: Memories, axis: int, line: int) -> int:
    return line + memory[_NAMES + 2 * line + axis]


@jit_inline
def _swap_at(memory: Memories, size: int, axis: int, line: int) -> int:
    """One number for an axis and two names, in either order."""
    first, second = _name(memory, axis, line), _name(memory, axis, following(line, size))
    return 2 * (min(first, second) * size + max(first, second)) + axis


@jit
def charges(memories: Memories, sizes: Sizes, owners: Actions, actions: Actions) -> NDArray[np.float32]:
    """For moves of the episodes `owners`, what their repeats take off their scores."""
    charged = np.zeros(len(actions), np.float32)
    for move in range(len(actions)):
        memory, (kind, line) = memories[owners[move]], kind_and_line(actions[move])
        if kind < DESTABILISE:
            swap, count = _swap_at(memory, sizes[owners[move]], kind - EXCHANGE, line), 0
            for earlier in range(min(memory[_COUNT], _KEPT)):
                count += memory[np.uintp(_SWAPS + earlier)] == swap
            charged[move] = _CHARGE * count
    return charged


@jit
def remember(memories: Memories, sizes: Sizes, actions: Actions) -> None:
    """Note one move of each episode. Any but an exchange starts its memory afresh."""
    for episode in range(len(actions)):
        memory, (kind, line) = memories[episode], kind_and_line(actions[episode])
        if kind >= DESTABILISE or line >= sizes[episode]:
            memory[_COUNT] = memory[_NAMES:] = 0
            continue
        axis, other = kind - EXCHANGE, following(line, sizes[episode])
        memory[_SWAPS + memory[_COUNT] % _KEPT] = _swap_at(memory, sizes[episode], axis, line)
        memory[_COUNT] += 1
        first, second = _name(memory, axis, line), _name(memory, axis, other)
        memory[_NAMES + 2 * line + axis], memory[_NAMES + 2 * other + axis] = second - line, first - other


@jit
def _make_exchanges(diagrams: Rows, sizes: Sizes, actions: Actions) -> None:
    grid = new_grid(diagrams.shape[2])
    for index, size in enumerate(sizes):
        kind, line = kind_and_line(actions[index])
        if kind < DESTABILISE and line < size:
            load(grid, diagrams[index], size)
            exchange(grid, kind - EXCHANGE, line, following(line, size))
            store(grid, size, diagrams[index])


class EpisodeMemories:
    """Knows an episode by the diagram that its last move led to.

    So batches may shrink or change order, and a reset needs no notice.
    """

    def __init__(self) -> None:
        self._by_diagram: dict[bytes, Memories] = {}  # oldest first

    def take(self, diagrams: Rows) -> Memories:
        """For `diagrams` [count, 2, max_size]. One that was not expected starts a new episode."""
        memories, keys = new_memories(len(diagrams), diagrams.shape[2]), [rows.tobytes() for rows in diagrams]
        for memory, key in zip(memories, keys, strict=True):
            if key in self._by_diagram:
                memory[:] = self._by_diagram[key]
        for key in keys:  # only now, since episodes that meet share a memory
            self._by_diagram.pop(key, None)
        for key in list(itertools.islice(self._by_diagram, max(0, len(self._by_diagram) - _SPARE_EPISODES))):
            del self._by_diagram[key]
        return memories

    def put(self, diagrams: Rows, sizes: Sizes, memories: Memories, actions: Actions) -> None:
        """Keep those memories, with the moves chosen, for the diagrams that follow."""
        remember(memories, sizes, actions)
        _make_exchanges(diagrams := diagrams.copy(), sizes, actions)
        for episode in np.flatnonzero(memories[:, _COUNT]):
            self._by_diagram[diagrams[episode].tobytes()] = memories[episode].copy()
