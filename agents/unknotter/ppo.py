"""The run behind `python -m agents.unknotter.train`: PPO from the rule's weights, with memory in play."""

import itertools
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from agents import swaps
from agents.interface import TIE_BREAK, moves_of
from agents.scripted import RuleAgent
from agents.training_run import TrainingRun, staggered_reset
from agents.unknotter.network import MODEL, Graph, LineNetwork, graph_of
from agents.unknotter.settings import Settings
from knotgym.envs.tiers import draw_images, load_pool
from knotgym.grid.features import MOVE_FEATURES, REMOVES_LINE
from knotgym.grid.moves import MIN_SIZE
from knotgym.knots.diagram import Diagram, stack
from knotgym.learning.muon import Muon
from knotgym.learning.resuming import check_finite

# A line is worth about the moves that it takes, so that discounting hardly favours haste over thrift.
MOVES_PER_LINE, DISCOUNT = 4.5, 0.97
_TRACE = 0.8  # GAE's lambda
_ROLLOUT = 24  # moves of each episode between updates
_CLIP, _ENTROPY, _VALUE, _VALUE_UNIT = 0.3, 0.02, 0.5, 4.0
_EPISODE_LIMIT, _STAGGER = 400, 170  # moves; the first episodes' starts are spread over the second
_BLOCK = 256  # of lines, since torch compiles a bfloat16 product for each new shape
_CRITIC_FIRST = 40_000  # moves during which the policy only keeps to the rule
_OPEN_SHARPNESS, _LOCKED_SHARPNESS = 0.7, 0.2  # of the rule's weights, at the start


class _Choices(NamedTuple):
    """One move of each episode in a batch."""

    graph: Graph
    owners: Tensor  # of all the moves
    charges: Tensor
    log_probabilities: Tensor
    chosen: Tensor  # an index among the moves, for each episode


def _log_softmax(logits: Tensor, owners: Tensor) -> Tensor:
    """Over each diagram's own moves."""
    blank = logits.new_zeros(int(owners[-1]) + 1)
    logits = logits - blank.scatter_reduce(0, owners, logits.detach(), "amax", include_self=False)[owners]
    return logits - blank.index_add(0, owners, logits.exp()).log().index_select(0, owners)


def _starts(settings: Settings) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The tiers' training diagrams, and some redrawn as a user's knot codes are. Padded rows, and sizes."""

    def pool(tier: str) -> list[Diagram]:
        return list(map(Diagram.from_array, load_pool(tier, "training").diagrams))

    redrawn = [Diagram.from_pd(diagram.to_pd()) for diagram in pool("medium")[: settings.redrawn]]
    return stack(itertools.chain(*map(pool, settings.tiers), redrawn))


class _Episodes:
    """A batch of envs, and what the agent remembers in each."""

    def __init__(
        self,
        settings: Settings,
        starts: NDArray[np.int32],
        sizes: NDArray[np.int32],
        rng: np.random.Generator,
    ) -> None:
        self.settings, self.rng = settings, rng
        count, rule = settings.batch_size, RuleAgent(int(rng.integers(2**32)))
        self.envs = gym.make_vec(
            "KnotDiagram-v0",
            count,
            generator=lambda seeds: (draw_images(starts, sizes, seeds)[0], MIN_SIZE),
            max_size=starts.shape[2],
            max_episode_steps=_EPISODE_LIMIT,
            autoreset_mode="SameStep",
        )
        self.observations, _ = staggered_reset(self.envs, rule, _STAGGER, rng)
        self.memories = swaps.new_memories(count, starts.shape[2])

    @torch.no_grad()
    def roll_out(self, network: LineNetwork) -> tuple[list[_Choices], Tensor, Tensor, float]:
        """The choices, their advantages and returns [moves, episodes], and the lines removed."""
        made, shape = [], (_ROLLOUT + 1, self.settings.batch_size)
        values, removed = np.zeros((2, *shape), np.float32)
        solved, cut = np.zeros((2, *shape), np.bool_)
        for step in range(_ROLLOUT + 1):
            moves = moves_of(self.observations)
            graph, owners = graph_of(moves, block=_BLOCK), torch.from_numpy(moves.owners)
            logits, valued = network.assess(graph, self.settings.bfloat16)
            values[step] = valued[:, 0].numpy()
            if step == _ROLLOUT:
                break
            charges = torch.from_numpy(swaps.charges(self.memories, moves.sizes, moves.owners, moves.actions))
            log_probabilities = _log_softmax(logits - charges, owners)
            noise = np.where(moves.is_locked, TIE_BREAK, 1) * self.rng.gumbel(size=len(owners))
            chosen = moves.best(log_probabilities.numpy() + noise)
            made.append(_Choices(graph, owners, charges, log_probabilities, torch.from_numpy(chosen)))
            removed[step] = moves.features[chosen, REMOVES_LINE]
            swaps.remember(self.memories, moves.sizes, moves.actions[chosen])
            self.observations, _, solved[step], cut[step], _ = self.envs.step(moves.actions[chosen])
            self.memories[cut[step]] = 0
        advantages = _advantages(MOVES_PER_LINE * removed - 1, values, solved, cut)
        return made, torch.from_numpy(advantages), torch.from_numpy(advantages + values[:-1]), removed.sum()


def _advantages(
    rewards: NDArray[Any], values: NDArray[Any], solved: NDArray[Any], cut: NDArray[Any]
) -> NDArray[Any]:
    """GAE. Nothing is learnt from the move at which an episode is cut short."""
    advantages = np.zeros_like(values)
    for step in reversed(range(len(values) - 1)):
        future = DISCOUNT * ~solved[step] * (values[step + 1] + _TRACE * advantages[step + 1])
        advantages[step] = ~cut[step] * (rewards[step] + future - values[step])
    return advantages[:-1]


def _losses(
    network: LineNetwork, choices: _Choices, advantages: Tensor, returns: Tensor, bfloat16: bool
) -> tuple[Tensor, Tensor, Tensor]:
    """PPO's loss for the policy, the cross-entropy from the policy that played, and the critic's loss."""
    logits, values = network.assess(choices.graph, bfloat16)
    log_probabilities = _log_softmax(logits - choices.charges, choices.owners)
    ratios = (log_probabilities - choices.log_probabilities)[choices.chosen].exp()
    gain = torch.minimum(ratios * advantages, ratios.clamp(1 / (1 + _CLIP), 1 + _CLIP) * advantages).mean()
    entropy = -(log_probabilities.exp() * log_probabilities).sum() / len(values)
    drift = -(choices.log_probabilities.exp() * log_probabilities).sum() / len(values)
    error = torch.nn.functional.huber_loss(values[:, 0] / _VALUE_UNIT, returns / _VALUE_UNIT)
    return -gain - _ENTROPY * entropy, drift, _VALUE * error


def _update(
    network: LineNetwork,
    optimizers: list[torch.optim.Optimizer],
    batches: list[_Episodes],
    settings: Settings,
    steps: int,
) -> float:
    """Play on in every episode, and learn once from each move. Returns the lines removed."""
    made, advantage_parts, return_parts, removed = zip(
        *(each.roll_out(network) for each in batches), strict=True
    )
    choices = list(itertools.chain(*made))
    advantages, returns = torch.cat(advantage_parts), torch.cat(return_parts)
    advantages = ((advantages - advantages.mean()) / (advantages.std() + 1e-8)).clamp(-4, 4)
    for optimizer in optimizers:
        optimizer.param_groups[0]["lr"] = settings.learning_rate * min(1, 1.5 * (1 - steps / settings.steps))
    for index in batches[0].rng.permutation(len(choices)):
        policy, drift, critic = _losses(
            network, choices[index], advantages[index], returns[index], settings.bfloat16
        )
        (critic + (drift if steps < _CRITIC_FIRST else policy)).backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
    return sum(removed)


def _start(settings: Settings) -> tuple[LineNetwork, list[torch.optim.Optimizer]]:
    """A network that plays as the rule does. Muon trains its hidden matrices, and Adam the rest."""
    torch.manual_seed(settings.seed)
    network, rule = LineNetwork(settings.width, settings.layers), torch.from_numpy(RuleAgent().weights)
    rule[REMOVES_LINE] = 0
    network.direct.weight.data.zero_()[0, :MOVE_FEATURES] = _OPEN_SHARPNESS * rule
    # In a deep lock every advantage is noise and PPO does harm, so locks are neither learnt nor explored.
    network.in_locks.weight.requires_grad_(False)[0] = _LOCKED_SHARPNESS * rule
    hidden = [weight for weight in network.parameters() if weight.ndim == 2 and min(weight.shape) > 3]
    rest = [weight for weight in network.parameters() if not any(weight is each for each in hidden)]
    return network, [
        Muon(hidden, settings.learning_rate),
        torch.optim.Adam(rest, betas=(0.9, 0.99), fused=True),
    ]


def train(settings: Settings) -> Path:
    """Train until `settings.steps` moves have been played, and return the run folder."""
    network, optimizers = _start(settings)
    run, starts = TrainingRun(MODEL, settings, network, optimizers), _starts(settings)
    rng = np.random.default_rng([settings.seed, run.steps])
    batches = [_Episodes(settings, *starts, rng) for _ in range(settings.batches)]
    played = _ROLLOUT * settings.batches * settings.batch_size
    run.open("unknotter")
    with tqdm(total=settings.steps, initial=run.steps, unit=" moves", unit_scale=True, mininterval=1) as bar:
        while run.steps < settings.steps:
            removed = _update(network, optimizers, batches, settings, run.steps)
            check_finite(network.parameters(), run.steps + played)
            run.reach(run.steps + played)
            bar.set_postfix_str(f"{played / max(removed, 1):.2f} moves a line", refresh=False)
            bar.update(min(run.steps, settings.steps) - bar.n)
    print(f"Trained for {run.steps:,} moves. To compare it with the scripted agents:")
    print(f"python -m agents.evaluate --on {settings.tiers[0]} --agents rule rule-with-memory {run.folder}")
    return run.folder
