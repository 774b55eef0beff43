"""A trained knot model, as users call it."""

import itertools
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from classifiers.knots import shrinking
from classifiers.knots.classes import add_classes, classes_of
from classifiers.knots.models import BUILDERS, call_in_chunks
from classifiers.knots.prototype_network import DOUBT, PrototypeNetwork
from classifiers.knots.rescrambling import rescrambled, wants_rescrambling
from classifiers.knots.settings import LARGEST_SIZE
from classifiers.knots.views import advance
from knotgym.checks import check_integer
from knotgym.compiled.rng import as_stream, draw_seeds
from knotgym.knots.diagram import Diagram, stack
from knotgym.learning.weights import load_weights

Diagrams = Iterable[Diagram] | NDArray[np.integer]
Probabilities = NDArray[np.float32]
Padded = NDArray[np.int32]

TTA_VIEWS, TTA_STRIDE = 16, 100
_PATIENT_KICKS = 1000


class KnotClassifier:
    """Guesses which of `names`, the classes that it was trained on, a diagram shows.

    If it `rejects`, it can answer "none of these". Otherwise it assumes that the diagram shows one of them.
    `knotgym.identify` is the proof. A model of a number has one name, and predicts that number.
    """

    def __init__(self, path: Path, device: str = "cpu") -> None:
        self.device = torch.device(device)
        if self.device.type != "cpu" and not (self.device.type == "cuda" and torch.cuda.is_available()):
            raise ValueError(f"device must be cpu, or cuda where torch finds one, not {device!r}")
        model, self.config = load_weights(path, BUILDERS, add_classes)
        self.model, self._number = model.to(self.device), self.config.get("number")
        self.names = (self.config["number_column"],) if self._number else classes_of(self.config)
        self.rejects = isinstance(model, PrototypeNetwork)

    def predict(
        self,
        diagrams: Diagrams,
        tta: bool | int = False,
        *,
        shrink: bool = True,
        stride: int = TTA_STRIDE,
        symmetry: bool | None = None,
        seed: int = 0,
    ) -> Probabilities:
        """Probabilities [len(diagrams), len(names)]. What a row lacks of 1 is the chance of "none of these".

        Args:
            diagrams: Diagrams of any sizes up to 1,000, or a padded array such as `knotgym.sample`'s.
            tta: Average over this many views of each diagram, the first being itself. True means 16.
            shrink: Shrink each view by Dynnikov's moves first, if the model `rejects`. If it learned from
                balanced diagrams or a CSV file, each view is then scrambled anew as in training.
            stride: Random exchanges from one view to the next.
            symmetry: Also mirror, rotate and translate each view. By default, if the model was trained so.
            seed: Fixes the views. A diagram's views do not depend on the other diagrams.
        """
        count = (TTA_VIEWS if tta else 1) if isinstance(tta, bool) else check_integer("tta", tta, 1, 10**6)
        views = self.predict_views(diagrams, shrink=shrink, stride=stride, symmetry=symmetry, seed=seed)
        return sum(itertools.islice(views, count - 1), start=next(views)) / np.float32(count)

    def classify(self, diagrams: Diagrams, tta: bool | int = False, **options: Any) -> list[str | None]:
        """For each diagram, the class that `predict` gives more than a half, or None."""
        if self._number:
            raise ValueError(f"this model predicts a number, {self.names[0]}: call predict")
        probabilities = self.predict(diagrams, tta, **options)
        return [self.names[row.argmax()] if row.max() > 0.5 else None for row in probabilities]

    def predict_views(
        self,
        diagrams: Diagrams,
        *,
        shrink: bool = True,
        stride: int = TTA_STRIDE,
        symmetry: bool | None = None,
        seed: int = 0,
    ) -> Iterator[Probabilities]:
        """The single predictions that `predict` averages, one view after another, without end."""
        if isinstance(diagrams, Diagram):
            raise TypeError("expected a list of diagrams: write [diagram] for one")
        stride, first_stream = check_integer("stride", stride, 0, 10**9), as_stream(seed)
        symmetry = bool(self.config["symmetry"] if symmetry is None else symmetry)
        padded, sizes = stack(diagrams)
        if sizes.max(initial=0) > LARGEST_SIZE:
            raise ValueError(
                f"diagram {sizes.argmax()} has size {sizes.max():,}, over the limit of {LARGEST_SIZE:,}"
            )
        views = padded.copy()
        digests = [zlib.crc32(rows[:, :size].tobytes()) for rows, size in zip(views, sizes, strict=True)]
        streams = draw_seeds(np.array(digests, np.uint64) + first_stream)
        if shrink and wants_rescrambling(self.config):
            for view in rescrambled(self.config, padded, sizes, streams):
                yield self._run(self._unshrunk, *view)
        while True:
            if self.rejects and shrink:
                yield self._predict_shrunk(views, streams)
            else:
                yield self._run(self._unshrunk, views, sizes)
            advance(views, sizes, stride, bool(self.config["external"]), symmetry, streams)

    def _unshrunk(self, diagrams: Tensor) -> Tensor:
        if self._number:
            return self._number["mean"] + self._number["spread"] * self.model(diagrams)
        return self.model(diagrams, False).exp() if self.rejects else self.model(diagrams).softmax(-1)

    def _shrunk(self, diagrams: Tensor) -> Tensor:
        return self.model(diagrams).exp()

    def _predict_shrunk(self, views: Padded, streams: NDArray[np.uint64]) -> Probabilities:
        smaller, sizes = shrinking.shrink(views, streams)
        probabilities = self._run(self._shrunk, smaller, sizes)
        # Where only the counts refuse a class, the diagram may be a hard one of it: search for longer.
        best = probabilities.max(1)
        if (doubted := (best > DOUBT / 2) & (best <= 0.5)).any():
            smallest = shrinking.shrink(smaller[doubted], streams[doubted], _PATIENT_KICKS)
            probabilities[doubted] = self._run(self._shrunk, *smallest)
        return probabilities

    @torch.inference_mode()
    def _run(self, network: Callable[[Tensor], Tensor], padded: Padded, sizes: Padded) -> Probabilities:
        probabilities = np.empty((len(sizes), len(self.names)), np.float32)
        for size in np.unique(sizes):
            group = torch.from_numpy(padded[sizes == size, :, :size]).to(self.device).long()
            probabilities[sizes == size] = call_in_chunks(network, group).cpu().numpy()
        return probabilities
