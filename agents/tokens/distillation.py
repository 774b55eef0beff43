"""The run behind `python -m agents.tokens.train`.

The rule labels each diagram with its probabilities for every move. The network takes over the play as it
learns, so that it is taught on the diagrams that its own mistakes lead to (DAgger).
"""

import math
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from agents.interface import moves_of
from agents.scripted import RuleAgent
from agents.tokens.network import ILLEGAL, MODEL, TokenNetwork
from agents.tokens.settings import Settings
from agents.training_run import TrainingRun, staggered_reset
from knotgym.envs.tiers import TierStarts, tier_id
from knotgym.grid.kinds import actions_of_family
from knotgym.grid.tokens import tokens
from knotgym.learning.resuming import check_finite

# This share of each round's diagrams is learnt from. Most of the rest have a line to remove, which is easy.
_STUDIED = 0.8
_STAGGER = 150  # moves over which the first episodes' starts are spread
_WARM_UP = 2000  # diagrams over which the learning rate rises


class _Lessons:
    """A vector env, with its diagrams as tokens and the rule's choices there, in the tokens' numbering."""

    def __init__(self, settings: Settings, rng: np.random.Generator) -> None:
        self.rule, self.rng = RuleAgent(int(rng.integers(2**32))), rng
        starts = TierStarts(*settings.tiers)
        # Stabilisations are legal, so that the network learns to leave them alone.
        rules: dict[str, Any] = {"generator": starts, "max_size": starts.max_size + 1, "moves": "all"}
        self.envs = gym.make_vec(
            tier_id(settings.tiers[0]), settings.envs, autoreset_mode="SameStep", **rules
        )
        self.removals = actions_of_family("destabilise", rules["max_size"])
        observations, info = staggered_reset(self.envs, self.rule, _STAGGER, rng)
        self._label(observations, info["action_mask"])

    def _label(self, observations: NDArray[Any], masks: NDArray[np.int8]) -> None:
        self.features, self.neighbours, self.actions = map(torch.from_numpy, tokens(observations))
        moves, scores = moves_of(observations), np.full(masks.shape, ILLEGAL, np.float32)
        scores[moves.owners, moves.actions] = self.rule.score(moves)
        self.taught = torch.from_numpy(scores).gather(1, self.actions).log_softmax(1)
        self.legal = torch.from_numpy(masks).bool().gather(1, self.actions)
        self.can_remove = masks[:, self.removals].any(1)

    def batches(self, size: int) -> tuple[Tensor, ...]:
        ranks = np.argsort(self.rng.random(self.envs.num_envs) + _STUDIED * self.can_remove)
        return torch.from_numpy(self.rng.permutation(ranks[: math.ceil(_STUDIED * len(ranks))])).split(size)

    def play(self, logits: Tensor) -> None:
        """Sample a move for each env, among those that the rule scores."""
        noisy = logits + torch.from_numpy(self.rng.gumbel(size=logits.shape))
        chosen = noisy.masked_fill(self.taught < ILLEGAL / 2, -math.inf).argmax(1, keepdim=True)
        observations, *_, info = self.envs.step(self.actions.gather(1, chosen)[:, 0].numpy())
        self._label(observations, info["action_mask"])


def _optimizers(network: TokenNetwork) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, and Adam for the rest."""
    hidden = [network.embed.weight, network.broadcast.weight]
    hidden += [weight for weight in network.layers.parameters() if weight.ndim == 2]
    rest = [weight for weight in network.parameters() if not any(weight is each for each in hidden)]
    return [
        torch.optim.Muon(hidden, weight_decay=0.01, momentum=0.9),
        torch.optim.Adam(rest, betas=(0.9, 0.99), fused=True),
    ]


def _study(
    network: TokenNetwork,
    optimizers: list[torch.optim.Optimizer],
    lessons: _Lessons,
    settings: Settings,
    steps: int,
) -> tuple[int, float]:
    """Learn from the envs' diagrams, and move in each. Returns the new count of steps and the mean loss."""
    played, losses = lessons.taught.clone(), []
    own_moves = torch.from_numpy(lessons.rng.random((settings.envs, 1)) < 2 * steps / settings.steps)
    for batch in lessons.batches(settings.batch_size):
        if steps >= settings.steps:
            break
        with torch.autocast("cpu", torch.bfloat16, enabled=settings.bfloat16):
            logits, _ = network(lessons.features[batch], lessons.neighbours[batch])
        log_probs = torch.where(lessons.legal[batch], logits, ILLEGAL).log_softmax(1)
        taught = lessons.taught[batch]
        divergence = (taught.softmax(1) * (taught - log_probs)).sum(1).mean()
        divergence.backward()
        schedule = min((steps + len(batch)) / _WARM_UP, 1, 1.6 * (1 - steps / settings.steps))
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = settings.learning_rate * schedule
            optimizer.step()
            optimizer.zero_grad()
        played[batch] = torch.where(own_moves[batch], log_probs.detach(), taught)
        losses.append(divergence.item())
        steps += len(batch)
    check_finite(network.parameters(), steps)
    lessons.play(played)
    return steps, float(np.mean(losses))


def train(settings: Settings) -> Path:
    """Learn from `settings.steps` diagrams, and return the run folder."""
    torch.manual_seed(settings.seed)
    network = TokenNetwork(settings.width, settings.layers)
    optimizers = _optimizers(network)
    run = TrainingRun(MODEL, settings, network, optimizers)
    lessons = _Lessons(settings, np.random.default_rng([settings.seed, run.steps]))
    run.open("token-agent")
    with tqdm(
        total=settings.steps, initial=run.steps, unit=" diagrams", unit_scale=True, mininterval=1
    ) as bar:
        while run.steps < settings.steps:
            steps, divergence = _study(network, optimizers, lessons, settings, run.steps)
            run.reach(steps)
            bar.set_postfix_str(f"KL from the rule {divergence:.3f}", refresh=False)
            bar.update(min(steps, settings.steps) - bar.n)
    print(f"Learnt from {run.steps:,} diagrams. To compare it with the scripted agents:")
    print(f"python -m agents.evaluate --on {settings.tiers[-1]} --agents greedy rule {run.folder}")
    return run.folder
