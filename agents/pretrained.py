"""Load the shipped agent, or one that `python -m agents.train` made."""

from pathlib import Path

from knotgym.extras import require_learn_extra

require_learn_extra()

import torch  # noqa: E402

from agents.network import MODEL, MoveScorer, NetworkAgent  # noqa: E402
from knotgym.learning.weights import load_weights  # noqa: E402

SHIPPED = {"unknotter": Path(__file__).parent / "data" / "unknotter.safetensors"}


def load(name: str | Path = "unknotter", seed: int | None = None) -> NetworkAgent:
    """An agent by its name, run folder or weights file. `seed` fixes the moves that it samples."""
    path = SHIPPED.get(name, name) if isinstance(name, str) else name
    if not Path(path).exists():
        raise FileNotFoundError(
            f"{name} is no run folder, weights file or shipped agent ({', '.join(SHIPPED)})"
        )
    network, _ = load_weights(path, {MODEL: lambda config: MoveScorer(config["width"])})
    return NetworkAgent(network, seed)


def untrained(seed: int | None = None) -> NetworkAgent:
    """The shipped agent's network with its weights drawn at random, as at the start of training."""
    network = load().network
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed or 0)
        return NetworkAgent(MoveScorer(network.width), seed)
