"""The kinds of knot model, by the names that weights files give them."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from classifiers.knots import bilstm
from classifiers.knots.classes import classes_of
from classifiers.knots.prototype_network import PrototypeNetwork
from classifiers.knots.settings import dimension
from classifiers.knots.softmax_network import SoftmaxNetwork
from knotgym.learning.weights import Config


def _outputs(config: Config) -> int:
    return 1 if "number" in config else len(classes_of(config))


def _build_our_own(config: Config) -> nn.Module:
    """What `train_transformer` trains. Files call it "transformer", whether it has attention or not."""
    trees, classes = dimension(config, "trees"), _outputs(config)
    if config.get("rejects"):
        return PrototypeNetwork(trees, classes)
    return SoftmaxNetwork(trees, dimension(config, "layers"), dimension(config, "width"), classes)


BUILDERS: dict[str, Callable[[Config], nn.Module]] = {
    "bilstm": lambda config: bilstm.build(config, _outputs(config)),
    "transformer": _build_our_own,
}

_CELLS_PER_PASS = {"cpu": 2**16, "cuda": 2**21}


def call_in_chunks(model: Callable[[Tensor], Tensor], diagrams: Tensor) -> Tensor:
    """Run a model on diagrams of one size, few enough at a time to keep memory flat."""
    chunk = max(1, _CELLS_PER_PASS[diagrams.device.type] // diagrams.shape[-1] ** 2)
    return torch.cat([model(part) for part in diagrams.split(chunk)])
