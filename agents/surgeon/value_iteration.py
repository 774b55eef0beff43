"""Fitted value iteration on the agent's own play: the run behind `python -m agents.surgeon.train`.

A surgery's result is worth as much as the best surgery that a walk from it passes. No known value is used.
"""

import dataclasses
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import trange

import knotgym
from agents.surgeon.features import FEATURES, FIELDS, describe_surgeries
from agents.surgeon.network import BASE, MODEL, Surgeon, SurgeryValue, squashed
from agents.surgeon.settings import Settings
from agents.surgeon.starts import MAX_SIZE, HeldOut, Starts
from agents.surgeon.wandering import best_rows, draw_moves, kinds_of_actions, read_observations
from agents.surgery import spare_lines
from knotgym.envs.state import State
from knotgym.learning.muon import Muon
from knotgym.learning.resuming import check_finite
from knotgym.learning.runs import new_run_folder
from knotgym.learning.weights import WEIGHTS_FILE, save_weights

BATCH_SIZE, _MOST_ROWS = 1024, 2**20
_LOG_TEMPERATURES = np.log(0.01), np.log(0.3)  # each choice has its own, so poor surgeries are valued too
_MOST_COST = 10  # of an episode
_OWN_ROWS_APART = 4  # a diagram's own value only sets the pace
_ROUNDS_PER_SAVE = 20

Rows = NDArray[np.record]  # of FIELDS


class Walks(NamedTuple):
    """What one walk from each state found."""

    own_rows: Rows  # of its first diagram
    values: NDArray[np.float64]  # the best score that it passed; 0 if it reached the unknot
    chosen_rows: Rows  # of the surgery that it then made
    has_chosen: NDArray[np.bool_]
    after: Any  # the states that followed


def walk(agent: Surgeon, game: Any, state: Any, settings: Settings) -> Walks:
    count, rng, weights = len(state), agent.rng, agent.weights[kinds_of_actions(game.action_space.n)]
    values, walking, looks = np.full(count, -np.inf), np.arange(count), []
    temperatures = np.exp(rng.uniform(*_LOG_TEMPERATURES, count))
    for look in range(settings.looks):
        for _ in range(settings.stride if look else 0):
            state = game.step(state, draw_moves(state.action_mask != 0, weights, rng.random(len(state))))
        batch = read_observations(state.observation, len(weights))
        surgeries = describe_surgeries(batch.diagrams, batch.sizes, agent.network.is_slicing)
        scores = np.where(surgeries.actions < 0, agent.score(surgeries), -np.inf)
        noisy = scores + temperatures[walking][surgeries.owners] * rng.gumbel(size=len(scores))
        chosen, own = best_rows(surgeries, noisy), surgeries.rows[surgeries.firsts]
        looks.append((state, walking, noisy[chosen], surgeries.actions[chosen], surgeries.rows[chosen], own))
        best = np.where(state.terminated, 0, np.maximum.reduceat(scores, surgeries.firsts))
        values[walking] = np.maximum(values[walking], best)
        going_on = values[walking] < -own["least_cost"] - agent.certainty
        if not going_on.any():
            break
        state, walking = state[going_on], walking[going_on]
    states, *columns = zip(*looks, strict=True)
    owners, noisy, actions, rows, own_rows = map(np.concatenate, columns)
    order = np.lexsort((-noisy, owners))
    kept = order[np.searchsorted(owners[order], np.arange(count))]
    after = game.step(State.concatenate(states)[kept], actions[kept] % len(weights))
    return Walks(own_rows[:count], values, rows[kept], actions[kept] < 0, after)


class Memory:
    """Rows with their targets. The older half is not drawn, since a weaker network valued it."""

    def __init__(self) -> None:
        self.features, self.shares, self.count = torch.empty(_MOST_ROWS, FEATURES), torch.empty(_MOST_ROWS), 0

    def add(self, rows: Rows, values: NDArray[np.float64]) -> None:
        """`values` are those of the rows' results."""
        added, self.count = (
            torch.arange(self.count, self.count + len(rows)) % _MOST_ROWS,
            self.count + len(rows),
        )
        self.features[added] = torch.from_numpy(rows.view(np.float32).reshape(-1, FEATURES))
        self.shares[added] = torch.from_numpy(
            BASE ** (values - rows["cost"] + rows["least_cost"]).clip(max=0)
        ).float()

    def draw(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        drawn = torch.from_numpy(rng.integers(self.count // 2, self.count, BATCH_SIZE) % _MOST_ROWS)
        return self.features[drawn], self.shares[drawn]


class SelfPlay:
    """Episodes that go on from round to round, and start anew when they end."""

    def __init__(self, agent: Surgeon, settings: Settings) -> None:
        self.agent, self.settings, self.is_held_out = agent, settings, HeldOut(settings.env)
        self.game = knotgym.make(settings.env, max_size=MAX_SIZE, generator=Starts(settings.env))
        self.state: Any = self._new_episodes(settings.episodes)
        self.causes = np.empty(0, FIELDS)  # the surgeries that led to the first states

    def _new_episodes(self, count: int) -> State:
        return self.game.init(self.agent.rng.integers(2**63, size=count))

    def play_round(self, memory: Memory) -> None:
        before, caused = self.state, slice(len(self.causes))
        batch = read_observations(before.observation, int(self.game.action_space.n))
        may_learn = ~self.is_held_out(batch.diagrams, batch.sizes)
        own_rows, values, rows, has_chosen, after = walk(self.agent, self.game, before, self.settings)
        memory.add(self.causes[may_learn[caused]], values[caused][may_learn[caused]])
        some = np.flatnonzero(may_learn)[::_OWN_ROWS_APART]
        memory.add(own_rows[some], values[some])
        # A free saddle that only cuts off a loop leaves the value as it was, and would be made for ever.
        is_idle = (rows["is_zero"] > rows["cost"]) & (spare_lines(after) >= spare_lines(before))
        ends = has_chosen & may_learn & (after.terminated | is_idle)
        memory.add(rows[ends], np.where(after.terminated, 0, -np.inf)[ends])
        goes_on = has_chosen & may_learn & ~ends & (after.cost < _MOST_COST)
        fresh = [self._new_episodes(count)] if (count := int(np.count_nonzero(~goes_on))) else []
        self.state, self.causes = State.concatenate([after[goes_on], *fresh]), rows[goes_on]


def _standardise(network: SurgeryValue, memory: Memory) -> None:
    spread, network.centre = torch.std_mean(squashed(memory.features[: memory.count]), 0, correction=0)
    network.spread = spread.clamp(min=0.25)


def _optimizers(network: SurgeryValue, learning_rate: float) -> list[torch.optim.Optimizer]:
    matrices = [each for each in network.parameters() if each.ndim == 2 and len(each) > 1]
    others = [each for each in network.parameters() if each.ndim < 2 or len(each) == 1]
    return [Muon(matrices, learning_rate), torch.optim.Adam(others, learning_rate)]


def train(settings: Settings) -> Path:
    """Returns the run folder."""
    started = time.process_time()
    torch.manual_seed(settings.seed)
    network = SurgeryValue(settings.env, settings.width)
    agent, folder = Surgeon(network, settings.seed), new_run_folder("surgeon", settings.out)
    play, memory = SelfPlay(agent, settings), Memory()
    optimizers = _optimizers(network, settings.learning_rate)
    record = {name: value for name, value in dataclasses.asdict(settings).items() if name != "out"}
    print(f"Training into {folder}")
    for done in (bar := trange(1, settings.rounds + 1, unit=" rounds", mininterval=1)):
        play.play_round(memory)
        if done <= 2:  # the second round brings the first surgeries
            _standardise(network, memory)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - (done - 1) / settings.rounds)
        for _ in range(settings.updates):
            features, shares = memory.draw(agent.rng)
            loss = nn.functional.binary_cross_entropy_with_logits(network(features), shares)
            network.zero_grad()
            loss.backward()
            for optimizer in optimizers:
                optimizer.step()
        bar.set_postfix(loss=loss.item(), refresh=False)
        if done % _ROUNDS_PER_SAVE == 0 or done == settings.rounds:
            check_finite(network.parameters(), done * settings.updates)
            config = {"env_id": settings.env, "width": settings.width, "settings": record, "rounds": done}
            minutes = (time.process_time() - started) / 60
            save_weights(
                folder / WEIGHTS_FILE, MODEL, config | {"cpu_minutes": minutes}, network.state_dict()
            )
    return folder
