"""KnotDiagram-v0: reduce a rectangular diagram to a target size with few Dynnikov moves.

docs/knot-diagram.md describes the spaces, rewards and arguments.
"""

from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.envs.game import Game, Info, States, one_for_each, reward_weights
from knotgym.envs.generators import DEFAULT_LARGEST, Generator, ScrambledKnots
from knotgym.envs.knot_kernels import load_all, observe_all, play_all, play_and_observe_first
from knotgym.envs.single import GameEnv
from knotgym.envs.vector import Flags, GameVectorEnv
from knotgym.grid.kinds import action_count
from knotgym.grid.move_sets import MoveSet, isotopies
from knotgym.grid.moves import MIN_SIZE, PADDING, ROWS
from knotgym.knots.diagram import Diagram, stack
from knotgym.knots.parse import parse
from knotgym.knots.sample import MAX_SIZE


class KnotGame(Game):
    """States are grids [envs, 2, 2, max_size], sizes [envs] and target sizes [envs]."""

    option_names = ("diagram", "target_size")

    def __init__(
        self,
        max_size: int = 40,
        moves: str | MoveSet = "all",
        reward: str = "shaped",
        generator: Generator | Mapping[str, Any] | None = None,
    ) -> None:
        self.max_size = check_integer("max_size", max_size, MIN_SIZE, MAX_SIZE)
        self.moves = isotopies(moves)
        self.weights = reward_weights(reward)
        self.generator = self._checked_generator({} if generator is None else generator)
        self.observation_space = Box(PADDING, self.max_size - 1, (2 * self.max_size,), np.int16)
        self._action_count = action_count(self.max_size)
        self.action_space = Discrete(self._action_count)

    def _checked_generator(self, generator: Generator | Mapping[str, Any]) -> Generator:
        if isinstance(generator, Mapping):
            # The defaults fit the env: within its size, and undone by its own moves.
            largest, external = min(DEFAULT_LARGEST, self.max_size), self.moves.external
            generator = ScrambledKnots(**{"max_size": largest, "external": external, **generator})
        if not callable(generator):
            raise ValueError(f"generator must be a callable or a dict of settings, not {generator!r}")
        self._check_fits(getattr(generator, "max_size", MIN_SIZE))
        return generator

    def _check_fits(self, size: int) -> None:
        if size > self.max_size:
            raise ValueError(f"a diagram of size {size} is over max_size={self.max_size}: raise max_size")

    def start(self, seeds: NDArray[np.uint64], options: Mapping[str, Any]) -> States:
        count = len(seeds)
        diagrams: Any
        targets: Any
        if "diagram" in options:
            diagrams, targets = _given_diagrams(options["diagram"], count), MIN_SIZE
        else:
            starts = self.generator(seeds)
            if not isinstance(starts, tuple) or len(starts) != 2:
                raise ValueError("the generator must return a tuple: the diagrams, and their target sizes")
            diagrams, targets = starts
        rows, sizes = stack(diagrams)
        if len(sizes) != count:
            raise ValueError(f"the generator returned {len(sizes)} diagrams for {count} seeds")
        self._check_fits(sizes.max())
        targets = np.asarray(options.get("target_size", targets))
        if (
            targets.shape not in ((), (count,))
            or targets.dtype.kind not in "iu"
            or not MIN_SIZE <= targets.min() <= targets.max() <= MAX_SIZE
        ):
            raise ValueError(
                f"target_size must be an integer from {MIN_SIZE} to {MAX_SIZE:,}, or one for each env, "
                f"not {targets.tolist()!r}"
            )
        return load_all(rows, sizes, self.max_size), sizes, np.full(count, targets, np.int32)

    def step(self, states: States, actions: NDArray[np.int64]) -> tuple[NDArray[np.float64], Flags, Flags]:
        grids, sizes, targets = states
        rewards, illegal = np.empty(len(sizes)), np.empty(len(sizes), np.bool_)
        play_all(grids, sizes, targets, actions, self.moves.bits, self.weights, rewards, illegal)
        return rewards, sizes <= targets, illegal

    def observe(self, states: States) -> tuple[NDArray[np.int16], Info]:
        grids, sizes, targets = states
        rows = np.empty((len(sizes), 2, self.max_size), np.int16)
        masks = np.empty((len(sizes), self._action_count), np.int8)
        observe_all(grids, sizes, self.moves.bits, rows, masks)
        info = {"action_mask": masks, "size": sizes.copy(), "target_size": targets.copy()}
        return rows.reshape(len(sizes), -1), info

    def step_one(self, states: States, action: int) -> tuple[NDArray[np.int16], float, bool, bool, Info]:
        grids, sizes, targets = states
        per_step, per_line_removed, per_success = self.weights
        observation, mask = np.empty(2 * self.max_size, np.int16), np.empty(self._action_count, np.int8)
        size, target, reward, illegal = play_and_observe_first(
            grids, sizes, targets, action, self.moves.bits, per_step, per_line_removed, per_success,
            observation, mask,
        )  # fmt: skip
        solved = size <= target
        info = {
            "action_mask": mask,
            "size": size,
            "target_size": target,
            "is_success": solved,
            "illegal_action": illegal,
        }
        return observation, reward, solved, False, info

    def render(self, states: States, index: int, mode: str) -> str | NDArray[np.uint8]:
        from knotgym import draw  # Pillow loads only for those who render

        rows = diagram_of(states, index).to_array()
        return draw.to_text(rows) if mode == "ansi" else draw.to_rgb(rows)


def _given_diagrams(option: Any, count: int) -> list[Diagram]:
    """One knot for all envs, or one for each. A PD code or a grid is a list too, but of lists of numbers."""
    first, depth = option, 0
    while depth < 2 and isinstance(first, list | tuple | np.ndarray) and len(first):
        first, depth = first[0], depth + 1
    if depth == 0 or isinstance(first, Number):
        return [parse(option)] * count
    return [parse(code) for code in one_for_each("diagram", option, count)]


def diagram_of(states: States, index: int) -> Diagram:
    grids, sizes, _ = states
    return Diagram._from_valid_rows(grids[index, ROWS, :, : sizes[index]])


class KnotDiagramEnv(GameEnv):
    game_type = KnotGame

    @property
    def diagram(self) -> Diagram:
        return diagram_of(self.states, 0)


class KnotDiagramVectorEnv(GameVectorEnv):
    game_type = KnotGame

    @property
    def diagrams(self) -> list[Diagram]:
        return [diagram_of(self.states, index) for index in range(self.num_envs)]
