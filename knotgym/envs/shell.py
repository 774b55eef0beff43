"""What the single and the vector shell share: states, random streams and snapshots."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from knotgym.compiled.rng import as_stream, draw_seeds
from knotgym.envs.game import Game, States

RENDER_METADATA = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}


class Snapshot:
    """The result of `get_state`. It can be restored any number of times, and pickled."""

    __slots__ = ("_arrays",)

    def __init__(self, arrays: States) -> None:
        self._arrays = tuple(array.copy() for array in arrays)


class Shell:
    """A game with its states. Each env draws its episodes' seeds from a stream of its own."""

    game_type: ClassVar[Callable[..., Game]]
    render_mode: str | None

    def __init__(self, count: int, render_mode: str | None, settings: Mapping[str, Any]) -> None:
        if render_mode not in (None, "ansi", "rgb_array"):
            raise ValueError(f"render_mode must be 'ansi', 'rgb_array' or None, not {render_mode!r}")
        self.game = type(self).game_type(**settings)
        self.render_mode = render_mode
        self._streams = np.array([as_stream(None) for _ in range(count)])
        self._states: States = ()

    @property
    def states(self) -> States:
        """The live arrays. Writing to them skips every check."""
        if not self._states:
            raise ResetNeeded("call reset() first")
        return self._states

    def _restart(
        self, envs: NDArray[np.intp], seeds: Sequence[int | None], options: Mapping[str, Any] | None
    ) -> None:
        """Start new episodes in `envs`, reseeding those with a seed. An error changes nothing."""
        streams = self._streams[envs]
        for index, seed in enumerate(seeds):
            if seed is not None:
                streams[index] = as_stream(seed)
        fresh = self.game.start(draw_seeds(streams), self.game.checked_options(options))
        if len(envs) == len(self._streams):
            self._states = fresh
        else:
            for array, replacement in zip(self.states, fresh, strict=True):
                array[envs] = replacement
        self._streams[envs] = streams

    def _counters(self) -> States:
        """What a snapshot holds beside the game's states."""
        return (self._streams,)

    def get_state(self) -> Snapshot:
        """A copy of the current state and the random stream."""
        return Snapshot(self._counters() + self.states)

    def set_state(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this env, or of one made with the same arguments."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"expected the result of get_state(), not {type(snapshot).__name__}")
        states = self._states or self.game.start(self._streams.copy(), {})
        arrays = self._counters() + states
        if [array.shape for array in arrays] != [array.shape for array in snapshot._arrays]:
            raise ValueError("the snapshot comes from an env of another kind, size or number")
        for array, saved in zip(arrays, snapshot._arrays, strict=True):
            array[...] = saved
        self._states = states

    def _render(self, index: int) -> Any:
        return self.render_mode and self.game.render(self.states, index, self.render_mode)
