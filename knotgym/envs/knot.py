"""KnotDiagram-v0: reduce a rectangular diagram to a target size with few Dynnikov moves.

docs/knot-diagram.md describes the spaces, rewards and arguments.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

from knotgym.checks import check_integer
from knotgym.envs.game import Ending, Game
from knotgym.envs.generators import DEFAULT_LARGEST, Generator, ScrambledKnots
from knotgym.envs.knot_rules import KnotPosition, KnotRules, KnotShortcut, diagram_of
from knotgym.envs.knot_starts import checked_integers, generated_diagrams, given_diagrams
from knotgym.envs.rewards import Reward
from knotgym.envs.rules import Seeds
from knotgym.envs.single import GameEnv
from knotgym.envs.state import State
from knotgym.envs.vector import GameVectorEnv
from knotgym.grid.move_sets import MoveSet, isotopies
from knotgym.grid.moves import MIN_SIZE
from knotgym.knots.diagram import Diagram
from knotgym.knots.sample import MAX_SIZE


class KnotState(State):
    """It has `size` and `target_size` too. `key` is equal for translations of one diagram."""

    @property
    def diagrams(self) -> list[Diagram]:
        return [diagram_of(self._position, index) for index in range(len(self))]


class KnotGame(Game):
    option_names: ClassVar[tuple[str, ...]] = ("diagram", "target_size")
    rules_type: ClassVar[type[KnotRules]] = KnotRules
    state_type = KnotState
    _rules: KnotRules

    def __init__(
        self,
        max_size: int = 40,
        moves: str | MoveSet = "all",
        reward: Reward = "shaped",
        generator: Generator | Mapping[str, Any] | None = None,
        task: Ending | None = None,
    ) -> None:
        rules = self.rules_type(check_integer("max_size", max_size, MIN_SIZE, MAX_SIZE), isotopies(moves))
        shortcut = KnotShortcut(rules) if self.rules_type is KnotRules else None
        super().__init__(rules, reward, task, generator, shortcut)

    @property
    def max_size(self) -> int:
        return self._rules.max_size

    @property
    def moves(self) -> MoveSet:
        return self._rules.moves

    def _checked_generator(self, generator: Any) -> Any:
        if generator is None or isinstance(generator, Mapping):
            # The defaults fit the env: within its size, and undone by its own moves.
            defaults = {"max_size": min(DEFAULT_LARGEST, self.max_size), "external": self.moves.external}
            settings: dict[str, Any] = {**defaults, **(generator or {})}
            generator = ScrambledKnots(**settings)
        if not callable(generator):
            raise ValueError(f"generator must be a callable or a dict of settings, not {generator!r}")
        self._rules.check_fits(getattr(generator, "max_size", MIN_SIZE))
        return generator

    def _generate(self, seeds: Seeds, targets: str) -> tuple[Any, Any]:
        starts = self._generator(seeds)
        if not isinstance(starts, tuple) or len(starts) != 2:
            raise ValueError(f"the generator must return a tuple: the diagrams, and their {targets}")
        return generated_diagrams(starts[0], len(seeds)), starts[1]

    def _start(self, seeds: Seeds, options: Mapping[str, Any]) -> Any:
        count, targets = len(seeds), MIN_SIZE
        if "diagram" in options:
            rows, sizes = given_diagrams("diagram", options["diagram"], count, self.max_size)
        else:
            (rows, sizes), targets = self._generate(seeds, "target sizes")
        wanted = checked_integers(
            "target_size", options.get("target_size", targets), count, MIN_SIZE, MAX_SIZE
        )
        return KnotPosition(self._rules.grids_of(rows, sizes), sizes, wanted)


class KnotDiagramEnv(GameEnv):
    game_type: ClassVar[type[KnotGame]] = KnotGame

    @property
    def diagram(self) -> Diagram:
        return diagram_of(self._position(), 0)


class KnotDiagramVectorEnv(GameVectorEnv):
    game_type: ClassVar[type[KnotGame]] = KnotGame

    @property
    def diagrams(self) -> list[Diagram]:
        return self.state.diagrams
