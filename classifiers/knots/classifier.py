"""A trained knot model, as users call it."""

import itertools
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from classifiers.knots.classes import add_classes, classes_of
from classifiers.knots.models import BUILDERS, call_in_chunks
from classifiers.knots.settings import LARGEST_SIZE
from classifiers.knots.views import advance
from knotgym.checks import check_integer
from knotgym.compiled.rng import as_stream, draw_seeds
from knotgym.knots.diagram import Diagram, stack
from knotgym.learning.weights import load_weights

Diagrams = Iterable[Diagram] | NDArray[np.integer]
Probabilities = NDArray[np.float32]

TTA_VIEWS, TTA_STRIDE = 16, 100


class KnotClassifier:
    """Guesses which of `names`, the classes that it was trained on, a diagram shows, up to mirror image.

    Any other knot is given one of them too. `knotgym.identify` is the proof.
    """

    def __init__(self, path: Path, device: str = "cpu") -> None:
        self.device = torch.device(device)
        if self.device.type != "cpu" and not (self.device.type == "cuda" and torch.cuda.is_available()):
            raise ValueError(f"device must be cpu, or cuda where torch finds one, not {device!r}")
        model, self.config = load_weights(path, BUILDERS, add_classes)
        self.model, self.names = model.to(self.device), classes_of(self.config)

    def predict(
        self,
        diagrams: Diagrams,
        tta: bool | int = False,
        *,
        stride: int = TTA_STRIDE,
        symmetry: bool | None = None,
        seed: int = 0,
    ) -> Probabilities:
        """Probabilities [len(diagrams), len(names)], in the order of `names`.

        Args:
            diagrams: Diagrams of any sizes up to 1,000, or a padded array such as `knotgym.sample`'s.
            tta: Average over this many views of each diagram, the first being itself. True means 16.
            stride: Random exchanges from one view to the next.
            symmetry: Also mirror, rotate and translate each view. By default, if the model was trained so.
            seed: Fixes the views. A diagram's views do not depend on the other diagrams.
        """
        count = (TTA_VIEWS if tta else 1) if isinstance(tta, bool) else check_integer("tta", tta, 1, 10**6)
        views = self.predict_views(diagrams, stride=stride, symmetry=symmetry, seed=seed)
        return sum(itertools.islice(views, count - 1), start=next(views)) / np.float32(count)

    def predict_views(
        self, diagrams: Diagrams, *, stride: int = TTA_STRIDE, symmetry: bool | None = None, seed: int = 0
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
        members = [np.flatnonzero(sizes == size) for size in np.unique(sizes)]
        groups = [np.ascontiguousarray(padded[indices, :, : sizes[indices[0]]]) for indices in members]
        yield self._predict_groups(members, groups)
        digests = (np.array([zlib.crc32(rows) for rows in group], np.uint64) for group in groups)
        streams = [draw_seeds(digest + first_stream) for digest in digests]
        while True:
            for group, group_streams in zip(groups, streams, strict=True):
                advance(group, stride, bool(self.config["external"]), symmetry, group_streams)
            yield self._predict_groups(members, groups)

    @torch.inference_mode()
    def _predict_groups(
        self, members: list[NDArray[np.intp]], groups: list[NDArray[np.int32]]
    ) -> Probabilities:
        probabilities = np.empty((sum(map(len, members)), len(self.names)), np.float32)
        for indices, group in zip(members, groups, strict=True):
            logits = call_in_chunks(self.model, torch.from_numpy(group).to(self.device).long())
            probabilities[indices] = logits.softmax(-1).cpu().numpy()
        return probabilities
