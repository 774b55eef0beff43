"""Dynnikov's moves on a knot's grid, until it is small enough."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy import empty
from numpy.typing import NDArray

from knotgym.compiled.numba_internals import entry_point
from knotgym.envs.knot_kernels import (
    REFUSED,
    Integers,
    load_all,
    mask_all,
    play_all,
    play_and_observe,
    store_all,
)
from knotgym.envs.rules import Actions, Flags, Frame, Info, Masks, Rules
from knotgym.grid.keys import translation_keys
from knotgym.grid.kinds import CROSS, action_count, action_of
from knotgym.grid.move_sets import NAMED, MoveSet
from knotgym.grid.moves import PADDING, ROWS, Rows
from knotgym.knots.diagram import Diagram

# These, and `empty` by its own name, are quicker to allocate with. A single env notices.
_BOOL, _INT8, _INT16, _INT32 = map(np.dtype, ("bool", "int8", "int16", "int32"))
_NO_MOVE = action_of(CROSS, 0)  # always refused


class KnotPosition(NamedTuple):
    grids: NDArray[Any]  # [count, 2, 2, max_size], in the narrowest type, since every step copies them
    sizes: Integers
    target_sizes: Integers


@dataclass(frozen=True)
class KnotRules(Rules[Any]):
    """A subclass may have another position, which has `grids` and `sizes` too."""

    max_size: int
    moves: MoveSet

    @cached_property
    def action_count(self) -> int:
        return action_count(self.max_size)

    def observation_space(self) -> Box:
        return Box(PADDING, self.max_size - 1, (2 * self.max_size,), np.int16)

    def check_fits(self, size: int) -> None:
        if size > self.max_size:
            raise ValueError(f"a diagram of size {size} is over max_size={self.max_size}: raise max_size")

    def grids_of(self, diagrams: Rows, sizes: Integers) -> NDArray[Any]:
        """From valid padded rows [count, 2, width]."""
        if diagrams.shape[2] > self.max_size:
            self.check_fits(sizes.max(initial=0))
        grids = np.zeros((len(sizes), 2, 2, self.max_size), _INT8 if self.max_size < 2**7 else _INT16)
        load_all(grids, diagrams, sizes)
        return grids

    def rows_of(self, grids: NDArray[Any], sizes: Integers) -> NDArray[np.int16]:
        """[count, 2 * max_size]: x, then o, each padded."""
        rows = empty((len(sizes), 2 * self.max_size), _INT16)
        store_all(grids, sizes, rows)
        return rows

    def play(self, position: Any, actions: Actions, ended: Flags) -> tuple[Integers, Flags]:
        removed, illegal = empty(len(actions), _INT32), empty(len(actions), _BOOL)
        play_all(position.grids, position.sizes, actions, ended, self.moves.bits, removed, illegal)
        return removed, illegal

    def ending(self, position: Any) -> tuple[Flags, Flags]:
        solved = position.sizes <= position.target_sizes
        return solved, solved.copy()

    def observations(self, position: Any) -> NDArray[Any]:
        return self.rows_of(position.grids, position.sizes)

    def masks(self, position: Any) -> Masks:
        masks = empty((len(position.sizes), self.action_count), _INT8)
        mask_all(position.grids, position.sizes, self.moves.bits, masks)
        return masks

    def describe(self, position: Any) -> Info:
        return {"size": position.sizes.copy(), "target_size": position.target_sizes.copy()}

    def keys(self, position: Any) -> NDArray[np.uint64]:
        return translation_keys(position.grids, position.sizes)

    def render(self, position: Any, index: int, mode: str) -> Frame:
        from knotgym import draw  # Pillow loads only for those who render

        rows = diagram_of(position, index).to_array()
        return draw.to_text(rows) if mode == "ansi" else draw.to_rgb(rows)

    def __repr__(self) -> str:
        moves = next((repr(name) for name, each in NAMED.items() if each == self.moves), self.moves)
        return f"{type(self).__name__}(max_size={self.max_size}, moves={moves})"


def diagram_of(position: Any, index: int) -> Diagram:
    return Diagram._from_valid_rows(position.grids[index, ROWS, :, : position.sizes[index]])


Point = tuple[NDArray[Any], int, int]  # a grid (flat, which is quicker to copy), its size and the target size


class KnotShortcut:
    def __init__(self, rules: KnotRules) -> None:
        self.allowed, self.width, self.action_count = rules.moves.bits, 2 * rules.max_size, rules.action_count
        self.rules, self.kernel = rules, self._first_call

    def _first_call(self, *arguments: Any) -> int:
        """The rules fix the types, so later calls skip numba's choice among them."""
        self.kernel = entry_point(play_and_observe, *arguments)
        return self.kernel(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rules,)

    def point_of(self, position: KnotPosition) -> Point:
        return position.grids.reshape(-1), position.sizes.item(), position.target_sizes.item()

    def position_of(self, point: Point) -> KnotPosition:
        grid, size, target = point
        return KnotPosition(grid.reshape(1, 2, 2, -1), np.array([size], _INT32), np.array([target], _INT32))

    def step(self, point: Point, action: int, ended: bool) -> tuple[Point, Rows, int, Info]:
        grid, before, target = point
        grid, observation, mask = grid.copy(), empty(self.width, _INT16), empty(self.action_count, _INT8)
        kernel = self.kernel  # which Python looks up faster than it would a method
        played = kernel(grid, before, _NO_MOVE if ended else action, self.allowed, observation, mask)
        size = before if played == REFUSED else played
        info = {
            "action_mask": mask,
            "size": size,
            "target_size": target,
            "is_success": size <= target,
            "illegal_action": played == REFUSED and not ended,
        }
        return (grid, size, target), observation, before - size, info
