"""Baselines that learn nothing. None of them needs torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

import knotgym
from agents.interface import Actions, Agent, Masks, Moves, ScoringAgent
from knotgym.grid.features import MOVE_FEATURE_NAMES, REMOVES_LINE
from knotgym.grid.kinds import actions_of_family
from knotgym.knots.diagram import Diagram

# Found by `python -m agents.tune_rule`, on the hard tier's training pool.
TUNED_WEIGHTS = {
    "relative_open_cost": 12.13,
    "relative_opening_cost": 5.71,
    "relative_best_key_gain": 1.77,
    "key_gain": 3.62,
    "key_loss": -4.0,
    "key_freed": 1.86,
    "key_spoilt": 0.14,
    "opens": 4.24,
    "closes": -2.69,
    "loosens": 0.93,
    "tightens": 0.68,
    "ties": -1.21,
    "new_links": -1.64,
    "new_length": 0.34,
    "new_nearness": 0.55,
    "frees_across": 1.22,
}


class RandomAgent(Agent):
    """Any legal move."""

    def act(self, observations: NDArray[Any], masks: Masks, deterministic: bool) -> Actions:
        return self.choose_any(masks)


class GreedyAgent(Agent):
    """Destabilise if you can, else exchange at random."""

    def act(self, observations: NDArray[Any], masks: Masks, deterministic: bool) -> Actions:
        for family in ("destabilise", "exchange"):
            wanted = masks & actions_of_family(family, observations.shape[1] // 2)
            masks = np.where(wanted.any(axis=1, keepdims=True), wanted, masks)
        return self.choose_any(masks)


class RuleAgent(ScoringAgent):
    """Destabilise if you can, else favour exchanges by a weighted sum of the network's own features.

    While no goal is open the sum is divided by `locked_temperature`, for a sure rule goes round in circles.
    """

    def __init__(
        self,
        seed: int | None = None,
        weights: Mapping[str, float] = TUNED_WEIGHTS,
        locked_temperature: float = 2.5,
        memory: bool = False,
    ) -> None:
        super().__init__(seed, memory)
        self.locked_temperature = locked_temperature
        self.weights = np.zeros(len(MOVE_FEATURE_NAMES), np.float32)
        for name, weight in weights.items():
            self.weights[MOVE_FEATURE_NAMES.index(name)] = weight
        self.weights[REMOVES_LINE] = 1e4

    def score(self, moves: Moves) -> NDArray[np.float32]:
        scores = moves.features @ self.weights
        scores[moves.is_locked] /= self.locked_temperature
        return scores


class SimplifierAgent(Agent):
    """Plays the certificate of `knotgym.simplify`; at random once that ends or its next move is masked."""

    is_metered = False  # it searches on its own, where no game can count its states

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(seed)
        self._seed = seed or 0
        self._plans: dict[Diagram, Actions] = {}  # for each diagram expected next, the moves left

    def act(self, observations: NDArray[Any], masks: Masks, deterministic: bool) -> Actions:
        actions = self.choose_any(masks)
        plans, self._plans = self._plans, {}
        for env, observation in enumerate(observations):
            diagram = Diagram.from_array(observation)
            if (plan := plans.get(diagram)) is None:
                result = knotgym.simplify(diagram, seed=self._seed, stabilise=False)
                plan = np.array(result.certificate.actions(), np.int64)
            if len(plan) and plan[0] < masks.shape[1] and masks[env, plan[0]]:
                actions[env], plan = plan[0], plan[1:]
            else:
                plan = plan[:0]
            following = diagram.apply(actions[env])
            # Envs that meet share the shorter plan, so that neither can be led in a circle.
            self._plans[following] = min(plan, self._plans.get(following, plan), key=len)
        return actions
