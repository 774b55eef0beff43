"""The word classifiers. All read letters as numbers, and share one stored format."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from classifiers.words.combinatorial import MARGIN, STRIDE, CombinatorialFeatures, covering_side
from classifiers.words.csv_file import too_long
from classifiers.words.inputs import Layout
from classifiers.words.settings import MAX_WORD_LENGTH, MODEL
from knotgym.checks import check_integer
from knotgym.learning.weights import WEIGHTS_FILE, load_weights
from knotgym.words.patterns import PADDING

MAX_SIDE = 534  # the whole tensor of 32 letters
NETWORKS = ("combinatorial", "character", "combined", "equality")
_LETTERS_AT_ONCE = 10_240


@dataclass(frozen=True)
class Architecture:
    """Stored as JSON with the weights. `WordSettings` describes the fields that shape the tensor."""

    network: str
    classes: list[str]
    alphabet: str
    max_length: int
    longest_subword: int | None
    aligned: bool
    normalised: bool
    padded_side: int | None
    hidden_units: int = 512
    letter_filters: int = 64

    def __post_init__(self) -> None:
        if self.network not in NETWORKS:
            raise ValueError(f"network must be one of {', '.join(NETWORKS)}, not {self.network!r}")
        check_integer("hidden_units", self.hidden_units, 1, 4096)
        check_integer("letter_filters", self.letter_filters, 1, 1024)
        check_integer("max_length", self.max_length, 2, MAX_WORD_LENGTH)
        if self.longest_subword is not None:
            check_integer("longest_subword", self.longest_subword, 1, MAX_WORD_LENGTH)
        if (side := self.layout.side) > MAX_SIDE:
            raise ValueError(
                f"words of {self.max_length} letters have up to {side:,} subwords, over the network's limit "
                f"of {MAX_SIDE}: lower --longest-subword"
            )
        if self.padded_side is not None:
            check_integer("padded_side", self.padded_side, max(side, MARGIN + STRIDE), MAX_SIDE)

    @property
    def layout(self) -> Layout:
        return Layout(self.max_length, self.longest_subword or self.max_length, self.aligned, self.normalised)


class CharacterFeatures(nn.Module):
    """Two convolutions over embedded letters, by position and averaged, and the sum of the letters."""

    def __init__(self, letters: int, max_length: int, filters: int) -> None:
        super().__init__()
        self.unknown, self.width = letters + 1, filters * (max_length + 2)
        self.embedding = nn.Embedding(letters + 2, filters, padding_idx=self.unknown)
        self.layers = nn.Sequential(
            *(nn.Conv1d(filters, filters, 3, padding=1), nn.ReLU()),
            *(nn.Conv1d(filters, filters, 3, padding=1), nn.ReLU()),
        )

    def forward(self, words: Tensor) -> Tensor:
        embedded = self.embedding((words.long() - PADDING).clamp(max=self.unknown)).transpose(1, 2)
        maps = self.layers(embedded)
        return torch.cat([maps.flatten(1), maps.mean(2), embedded.sum(2) / words.shape[1] ** 0.5], dim=1)


class EqualityFeatures(nn.Module):
    """Whether each pair of positions holds the same letter, and whether each position holds one at all."""

    def __init__(self, max_length: int) -> None:
        super().__init__()
        self.width = max_length * (max_length + 1) // 2

    def forward(self, words: Tensor) -> Tensor:
        left, right = torch.triu_indices(words.shape[1], words.shape[1], device=words.device)
        return ((words[:, left] == words[:, right]) & (words[:, left] != PADDING)).float()


class WordClassifier(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, self.classes = architecture, architecture.classes
        network, layout = architecture.network, architecture.layout
        parts: dict[str, CombinatorialFeatures | CharacterFeatures | EqualityFeatures] = {}
        if network in ("combinatorial", "combined"):
            parts["tensor"] = CombinatorialFeatures(
                layout, architecture.padded_side or covering_side(layout.side)
            )
        if network in ("character", "combined"):
            parts["letters"] = CharacterFeatures(
                len(architecture.alphabet), architecture.max_length, architecture.letter_filters
            )
        if network == "equality":
            parts["equality"] = EqualityFeatures(architecture.max_length)
        self.features = nn.ModuleDict(parts)
        width = sum(part.width for part in parts.values())
        hidden = () if network == "equality" else (nn.Linear(width, architecture.hidden_units), nn.ReLU())
        self.hidden = nn.Sequential(*hidden)
        # The first class's logit is zero, so two classes have the paper's one sigmoid output.
        self.output = nn.Linear(architecture.hidden_units if hidden else width, len(self.classes) - 1)
        self._initialise()

    def _initialise(self) -> None:
        """As Keras does, which the paper used. Other layouts than the paper's have their own first layer."""
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d) and layer.bias is not None:
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)
        for part in self.features.values():
            if isinstance(part, CombinatorialFeatures):
                part.initialise_for_layout()

    def forward(self, words: Tensor) -> Tensor:
        """Logits [words, classes] of the result of `encode`."""
        features = torch.cat([part(words) for part in self.features.values()], dim=1)
        return nn.functional.pad(self.output(self.hidden(features)), (1, 0))

    def encode(self, words: Sequence[str]) -> Tensor:
        """Places in the alphabet [words, max_length]. Unknown letters get later, distinct numbers."""
        alphabet, limit = self.architecture.alphabet, self.architecture.max_length
        places = {letter: place for place, letter in enumerate(alphabet)}
        encoded = np.full((len(words), limit), PADDING, np.int16)
        for row, word in zip(encoded, words, strict=True):
            if len(word) > limit:
                raise ValueError(too_long(word, limit))
            row[: len(word)] = [places.get(letter, len(places) + word.index(letter)) for letter in word]
        return torch.from_numpy(encoded)

    @torch.no_grad()
    def logits(self, words: Sequence[str]) -> Tensor:
        """On the CPU, for any number of words, letter for letter as given."""
        if not words:
            return torch.empty(0, len(self.classes))
        batches = self.encode(words).split(_LETTERS_AT_ONCE // self.architecture.max_length)
        return torch.cat([self(batch.to(self.output.weight.device)).cpu() for batch in batches])

    def predict(self, words: Iterable[str]) -> NDArray[np.float32]:
        """Probabilities [words, classes], in the order of `classes`."""
        listed = list(words)
        if isinstance(words, str) or not all(isinstance(word, str) for word in listed):
            raise ValueError("predict takes a list of strings")
        return self.logits([unicodedata.normalize("NFC", word) for word in listed]).softmax(1).numpy()

    def classify(self, words: Iterable[str]) -> list[str]:
        """The likeliest label of each word."""
        return [self.classes[number] for number in self.predict(words).argmax(1)]


def load(path: str | Path) -> WordClassifier:
    """A trained model, from its run folder or its weights file."""
    inside = sorted(str(file.parent) for file in Path(path).glob(f"*/{WEIGHTS_FILE}"))
    if inside and not Path(path, WEIGHTS_FILE).exists():
        raise ValueError(f"{path} is not one model's folder: name one of {', '.join(inside)}")
    return load_weights(path, {MODEL: lambda config: WordClassifier(Architecture(**config))})[0]
