"""Load a shipped agent, or one that a training command made."""

# ruff: noqa: E402
from collections.abc import Callable
from pathlib import Path
from typing import Any

from knotgym.extras import require_learn_extra

require_learn_extra()

import torch
from torch import nn

from agents import masked_ppo
from agents.move_scorer import MODEL, MoveScorer
from agents.network import NetworkAgent
from agents.shipped import SHIPPED
from agents.surgeon import network as surgeon
from agents.tokens import network as token_network
from agents.tokens.policy import TokenAgent
from agents.unknotter import network as line_network
from knotgym.learning.weights import Config, load_weights

# How each model that weights can name is rebuilt, and the agent that plays each kind of network.
_BUILDERS: dict[str, Callable[[Config], nn.Module]] = {
    MODEL: lambda config: MoveScorer(config["width"]),
    line_network.MODEL: line_network.build,
    token_network.MODEL: token_network.build,
    masked_ppo.MODEL: masked_ppo.build,
    surgeon.MODEL: surgeon.build,
}
_AGENTS: dict[type[nn.Module], Callable[[Any, int | None], Any]] = {
    MoveScorer: NetworkAgent,
    line_network.LineNetwork: NetworkAgent,
    token_network.TokenNetwork: TokenAgent,
    masked_ppo.ActorCritic: masked_ppo.MlpAgent,
    surgeon.SurgeryValue: surgeon.Surgeon,
}


def load(name: str | Path = "unknotter", seed: int | None = None) -> Any:
    """An agent by its name, run folder or weights file. `seed` fixes the moves that it samples."""
    path = SHIPPED.get(name, name) if isinstance(name, str) else name
    if not Path(path).exists():
        raise FileNotFoundError(
            f"{name} is no run folder, weights file or shipped agent ({', '.join(SHIPPED)})"
        )
    network, _ = load_weights(path, _BUILDERS)
    return _AGENTS[type(network)](network, seed)


def untrained(seed: int | None = None) -> NetworkAgent:
    """The small network with its weights drawn at random, as `agents.train` starts. It samples its moves."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed or 0)
        return NetworkAgent(MoveScorer(), seed, memory=False)
