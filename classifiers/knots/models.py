"""The kinds of knot model, by the names that weights files give them."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from classifiers.knots import bilstm
from classifiers.knots.classes import classes_of
from classifiers.knots.settings import dimension
from classifiers.knots.transformer import Transformer
from knotgym.learning.weights import Config


def _outputs(config: Config) -> int:
    return 1 if "number" in config else len(classes_of(config))


BUILDERS: dict[str, Callable[[Config], nn.Module]] = {
    "bilstm": lambda config: bilstm.build(config, _outputs(config)),
    "transformer": lambda config: Transformer(
        trees=dimension(config, "trees"),
        layers=dimension(config, "layers"),
        width=dimension(config, "width"),
        classes=_outputs(config),
    ),
}

_CELLS_PER_PASS = {"cpu": 2**16, "cuda": 2**21}


def call_in_chunks(model: Callable[[Tensor], Tensor], diagrams: Tensor) -> Tensor:
    """Run a model on diagrams of one size, few enough at a time to keep memory flat."""
    chunk = max(1, _CELLS_PER_PASS[diagrams.device.type] // diagrams.shape[-1] ** 2)
    return torch.cat([model(part) for part in diagrams.split(chunk)])
