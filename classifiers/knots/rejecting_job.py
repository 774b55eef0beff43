"""The job of `train_transformer` for a model that can answer "none of these"."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from classifiers.job import Draw, Forward
from classifiers.knots.jobs import VALIDATION_SEED
from classifiers.knots.models import call_in_chunks
from classifiers.knots.other_knots import Share, other_knots
from classifiers.knots.prototype_network import Lesson
from classifiers.knots.shrinking import shrink
from classifiers.knots.transformer_job import TransformerJob
from knotgym.compiled.rng import spawn_seeds
from knotgym.grid.moves import PADDING, Rows
from knotgym.knots.diagram import Diagram
from knotgym.knots.identify import identify
from knotgym.knots.sample import Scrambler
from knotgym.knots.starts import Starts, read_starts, starts_of
from knotgym.table.small_knots import PAPER_CLASSES

# Beside its classes, a batch has several diagrams each of a few knots, so that there are pairs to agree on.
_KNOTS, _DIAGRAMS = 8, 32
_OTHERS_SIZE, _OTHERS_MOVES = 20, 300
_LESSON_SIZE, _LESSON_MOVES = 11, 1000


def _shrunk(diagrams: Sequence[Rows], seed: int) -> Tensor:
    """Padded as the network takes them: with rows whose X is on their O."""
    padded = starts_of(diagrams, labels=(), names=()).grids
    smaller, sizes = shrink(padded, spawn_seeds(seed, len(padded)))
    smaller = smaller[..., : sizes.max()]
    return torch.from_numpy(np.where(smaller == PADDING, np.arange(sizes.max()), smaller))


def _seeds(random: np.random.Generator) -> NDArray[np.uint64]:
    return random.integers(2**64, size=_DIAGRAMS, dtype=np.uint64)


def _draw_small_knots(random: np.random.Generator) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
    """The tree heads learn on the paper's knots, whatever the classes: on larger ones few succeed."""
    few = read_starts(None).only(random.choice(PAPER_CLASSES, _KNOTS, replace=False))
    return Scrambler(few, _LESSON_SIZE, int(_LESSON_MOVES ** random.random()), True, True)(_seeds(random))


class RejectingJob(TransformerJob):
    """Shrinks the stream's diagrams, and adds other knots."""

    def config(self) -> dict[str, Any]:
        config = super().config() | {"rejects": True}
        config.pop("balance", None)  # shrinking undoes any mixing, so inputs need none
        return config

    def _has_the_tasks_labels(self) -> bool:
        return True

    def _others(self, share: Share) -> Starts:
        classes = {identify(Diagram.from_array(rows)).name for rows in self.task.starts.grids}
        return other_knots(share, classes)

    @functools.cached_property
    def _training_others(self) -> Starts:
        return self._others("training")

    def _draw_others(self, random: np.random.Generator) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
        """Each size is as likely as the next: the few small knots are the ones most like the classes."""
        pool = self._training_others
        weights = 1 / np.bincount(pool.sizes)[pool.sizes]
        few = pool.only(random.choice(len(weights), _KNOTS, p=weights / weights.sum()))
        return Scrambler(few, _OTHERS_SIZE, _OTHERS_MOVES, True, self.stream.symmetry)(_seeds(random))

    def batch(self, draw: Draw) -> Any:
        random = np.random.default_rng([draw.seed, 1])
        diagrams, labels = (part.cpu().numpy() for part in super().batch(draw))
        others, other_labels = self._draw_others(random)
        labels = np.concatenate([labels, len(self.task.classes) + other_labels])
        lesson = Lesson(*(torch.from_numpy(part).long() for part in (labels, *_draw_small_knots(random))))
        return _shrunk([*diagrams, *others], draw.seed), lesson

    def loss(self, model: Forward, batch: Any) -> Tensor:
        diagrams, lesson = batch
        return model(diagrams, lesson=lesson)

    @functools.cached_property
    def _validation_views(self) -> tuple[Tensor, Tensor]:
        scrambler = Scrambler(self._others("validation"), _OTHERS_SIZE, _OTHERS_MOVES, True, True)
        others, _ = scrambler(spawn_seeds(VALIDATION_SEED, self.settings.validation_count))
        return _shrunk(list(self.validation_set[0].numpy()), 0), _shrunk(list(others), 0)

    def validate(self, model: Forward, device: torch.device) -> dict[str, float]:
        """A diagram counts as named if a class gets over a half, as in `classify`."""
        classes, others = (call_in_chunks(model, views.to(device)).cpu() for views in self._validation_views)
        own = classes.gather(1, self.validation_set[1][:, None])
        figures = {
            "accuracy": (own.exp() > 0.5).double().mean().item(),
            "loss": -own.mean().item(),
            "others_named": (others.exp() > 0.5).any(1).double().mean().item(),
        }
        return figures if np.isnan(self.shortcut) else figures | {"shortcut_accuracy": self.shortcut}

    def summary(self, metrics: Mapping[str, float]) -> str:
        named = f"{metrics['others_named']:.2%} of the diagrams of other, held-out knots got a class."
        return f"{super().summary(metrics)}\n{named}"
