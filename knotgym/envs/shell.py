"""What the single and the vector shell share: a game, its present state, random streams and snapshots."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from gymnasium.error import ResetNeeded

from knotgym.compiled.rng import draw_seeds
from knotgym.envs.arguments import checked_seeds
from knotgym.envs.game import RENDER_MODES, Game
from knotgym.envs.rewards import Reward
from knotgym.envs.rules import Rules, Seeds
from knotgym.envs.state import State, checked_state

RENDER_METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 8}


class Snapshot:
    """The result of `get_state`. It can be restored any number of times, and pickled."""

    __slots__ = ("_kind", "_now", "_streams")

    def __init__(self, kind: tuple[str, Rules[Any]], now: Any, streams: Seeds) -> None:
        self._kind, self._now, self._streams = kind, now, streams


class Shell:
    """A game with its states. Each env draws its episodes' seeds from a stream of its own.

    What a shell holds is replaced and never written to, so no error or other thread finds it half changed.
    """

    game_type: ClassVar[Callable[..., Game]]
    render_mode: str | None

    def __init__(
        self,
        count: int | None,
        render_mode: str | None,
        game_type: Callable[..., Game] | None,
        settings: Mapping[str, Any],
    ) -> None:
        """`count` is None for a single env."""
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be 'ansi', 'rgb_array' or None, not {render_mode!r}")
        self._game = (game_type or type(self).game_type)(**settings)
        self._kind = "a single env" if count is None else f"{count} envs", self._game._rules
        self.render_mode = render_mode
        self._streams = checked_seeds([None] * (count or 1))
        self._now: Any = None  # the state, in the shell's own form

    @property
    def game(self) -> Game:
        return self._game

    @property
    def state(self) -> State:
        """The present state, for `game.step` and `game.expand`."""
        return self._state_of(self._held())

    def _held(self) -> Any:
        if (now := self._now) is None:
            raise ResetNeeded("call reset() first")
        return now

    def _state_of(self, now: Any) -> State:
        raise NotImplementedError

    @property
    def generator(self) -> Any:
        return self._game.generator

    @generator.setter
    def generator(self, generator: Any) -> None:
        self._game.generator = generator

    @property
    def reward(self) -> Reward:
        return self._game.reward

    @reward.setter
    def reward(self, reward: Reward) -> None:
        self._game.reward = reward

    def _starts(self, streams: Seeds, options: Mapping[str, Any]) -> tuple[State, Seeds]:
        """A new episode from each stream, and the advanced streams."""
        game, advanced = self._game, streams.copy()
        seeds = draw_seeds(advanced)
        if getattr(game.init, "__func__", None) is Game.init:  # which would check and draw them again
            return game._begin(seeds, options), advanced
        return self._checked(game.init(streams.copy(), **options), len(streams)), advanced

    def _checked(self, state: State, count: int) -> State:
        """What a subclass's `init` or `step` returned."""
        if len(checked_state(state, self._game._rules)) != count:
            raise ValueError(f"the game returned {len(state)} states, for {count}")
        return state

    def get_state(self) -> Snapshot:
        """The present state and the random streams."""
        return Snapshot(self._kind, self._held(), self._streams)

    def set_state(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this env, or of one made with the same arguments."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"expected the result of get_state(), not {type(snapshot).__name__}")
        if snapshot._kind != self._kind:
            theirs, ours = ("{} under {}".format(*kind) for kind in (snapshot._kind, self._kind))
            raise ValueError(
                f"the snapshot comes from an env of another kind, size or number: {theirs}, not {ours}"
            )
        self._now, self._streams = snapshot._now, snapshot._streams
