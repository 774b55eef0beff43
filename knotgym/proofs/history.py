"""A long series of moves that takes little room."""

import functools
import operator
from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.move import Move
from knotgym.grid.packed_moves import LENGTH, Runs, action_in_run, sizes_along, unpack

_RUNS_AT_ONCE = 64


class History(Sequence[Move]):
    """The moves of a simplification, made into `Move`s only as they are asked for."""

    def __init__(self, runs: Runs, start_size: int) -> None:
        self._runs, self._start_size = runs, start_size

    @functools.cached_property
    def _sizes(self) -> NDArray[np.int64]:
        return sizes_along(self._runs, self._start_size)

    @functools.cached_property
    def _moves_before(self) -> NDArray[np.int64]:
        return np.cumsum(np.concatenate([[0], np.abs(self._runs[:, LENGTH])]))

    @property
    def largest_size(self) -> int:
        """The `max_size` that an environment needs to play these moves."""
        return int(self._sizes.max())

    def actions(self) -> Iterator[int]:
        for first in range(0, len(self._runs), _RUNS_AT_ONCE):
            runs = self._runs[first : first + _RUNS_AT_ONCE]
            actions = np.empty(np.abs(runs[:, LENGTH]).sum(), np.int64)
            unpack(runs, self._sizes[first:], actions)
            yield from actions.tolist()

    def __len__(self) -> int:
        return int(self._moves_before[-1])

    def __iter__(self) -> Iterator[Move]:
        return map(functools.cache(Move.from_action), self.actions())

    @overload
    def __getitem__(self, index: int) -> Move: ...
    @overload
    def __getitem__(self, index: slice) -> list[Move]: ...
    def __getitem__(self, index: int | slice) -> Move | list[Move]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        position = range(len(self))[index]
        run = np.searchsorted(self._moves_before, position, side="right") - 1
        action, length = self._runs[run].tolist()
        step = position - int(self._moves_before[run])
        return Move.from_action(action_in_run(action, length, step, int(self._sizes[run])))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        return f"<{len(self):,} moves>"
