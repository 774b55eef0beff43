"""Unknotting-v0 and SliceGenus-v0: reach the unknot with the fewest crossing changes, or the least genus.

docs/unknotting-env.md and docs/slice-genus-env.md describe the spaces, rewards and arguments.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from knotgym.checks import check_integer
from knotgym.compiled.rng import draw_seeds
from knotgym.envs.arguments import checked_action
from knotgym.envs.game import Ending, Game
from knotgym.envs.generators import Generator
from knotgym.envs.knot import KnotDiagramEnv, KnotDiagramVectorEnv, KnotGame, KnotState
from knotgym.envs.knot_starts import checked_integers, given_diagrams
from knotgym.envs.rewards import Reward, Weights
from knotgym.envs.rules import Flags, Seeds
from knotgym.envs.surgery_kernels import MOST_COST_SHOWN
from knotgym.envs.surgery_pools import KnotStarts, load_knots
from knotgym.envs.surgery_rules import SurgeryPosition, SurgeryRules, SurgeryShortcut
from knotgym.grid.move import Move
from knotgym.grid.move_sets import MoveSet, isotopies
from knotgym.grid.moves import MIN_SIZE
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.claims import Bound, GenusBound, UnknottingBound

UNKNOWN = -1  # in place of a best known value
MAX_SIZE = 200  # every link that fits has a `fingerprint`, and every move's number is an int16


class SurgeryState(KnotState):
    """It has `size`, `components`, `cost` and `best_known` too. `key` depends on the diagram alone."""

    _rules: SurgeryRules

    @property
    def certificates(self) -> list[Certificate | None]:
        """For each state, the proof that its start's value is at most its cost; None before the unknot."""
        return [self._rules.certificate(self._position, index) for index in range(len(self))]


class SurgeryGame(KnotGame):
    env_id: ClassVar[str]  # whose knots it starts from
    claim: ClassVar[type[Bound]]
    option_names = ("diagram", "best_known")
    named_rewards: ClassVar[Mapping[str, Weights]] = {"halving": Weights(progress=1.0)}
    state_type = SurgeryState
    _rules: SurgeryRules

    def __init__(
        self,
        tier: str = "table",
        split: str = "training",
        max_size: int = 32,
        simplify: bool = True,
        invariants: bool = False,
        moves: str | MoveSet = "all",
        reward: Reward = "halving",
        generator: Generator | None = None,
        task: Ending | None = None,
    ) -> None:
        self._knots, dynnikov = load_knots(self.env_id, tier, split), isotopies(moves)
        for name, flag in ("simplify", simplify), ("invariants", invariants):
            if flag not in (True, False):
                raise ValueError(f"{name} must be True or False, not {flag!r}")
        rules = SurgeryRules(
            check_integer("max_size", max_size, MIN_SIZE, MAX_SIZE),
            replace(dynnikov, kinds=dynnikov.kinds + self.claim.moves.surgeries),
            self.claim,
            bool(simplify),
            bool(invariants),
        )
        Game.__init__(self, rules, reward, task, generator, None if invariants else SurgeryShortcut(rules))

    def action_of(self, move: Move) -> int:
        """A move's number in this game."""
        return checked_action(self._rules.number_of(move), self._action_count)

    def move_of(self, action: int) -> Move:
        return Move.from_action(self._rules.move_numbers[checked_action(action, self._action_count)])

    def actions_of_family(self, *families: str) -> Flags:
        """Which actions are of some families of moves, such as "exchange", "cross" or "saddle"."""
        return (MoveSet(families).bits >> self._rules.kinds & 1).astype(np.bool_)

    def _checked_generator(self, generator: Any) -> Any:
        generator = Game._checked_generator(self, generator)  # which refuses settings for scrambled knots
        return super()._checked_generator(KnotStarts(self._knots) if generator is None else generator)

    def _without_extras(self, option: Any) -> Any:
        """An observation stands for its diagram alone."""
        if not isinstance(option, str):
            with suppress(ValueError):  # lists of unequal lengths
                given = np.asarray(option)
                if given.dtype.kind in "iuf" and given.shape[-1:] == (self._rules.observation_width,):
                    return given[..., : 2 * self.max_size]
        return option

    def _start(self, seeds: Seeds, options: Mapping[str, Any]) -> SurgeryPosition:
        count, best = len(seeds), UNKNOWN
        if "diagram" in options:
            diagrams = self._without_extras(options["diagram"])
            rows, sizes = given_diagrams("diagram", diagrams, count, self.max_size)
        else:
            (rows, sizes), best = self._generate(seeds, "best known values")
        known = checked_integers(
            "best_known", options.get("best_known", best), count, UNKNOWN, MOST_COST_SHOWN
        )
        return self._rules.position_of(rows, sizes, draw_seeds(~seeds), known)  # not the generator's stream


class UnknottingGame(SurgeryGame):
    env_id, claim = "Unknotting-v0", UnknottingBound


class SliceGenusGame(SurgeryGame):
    env_id, claim = "SliceGenus-v0", GenusBound


class UnknottingEnv(KnotDiagramEnv):
    game_type = UnknottingGame


class UnknottingVectorEnv(KnotDiagramVectorEnv):
    game_type = UnknottingGame


class SliceGenusEnv(KnotDiagramEnv):
    game_type = SliceGenusGame


class SliceGenusVectorEnv(KnotDiagramVectorEnv):
    game_type = SliceGenusGame
