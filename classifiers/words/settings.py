"""The flags of the word commands. Importing this needs no torch."""

from dataclasses import dataclass
from typing import Any, Literal

from tyro.conf import Suppress

from classifiers.settings import Settings
from knotgym.checks import check_integer

MODEL = "words"  # in run folders and stored files
MAX_WORD_LENGTH = 256  # a network's work grows as the square of it
MAX_SHORT_LENGTH = 32  # longer words have other defaults
Network = Literal["combinatorial", "character", "combined"]


@dataclass(frozen=True, kw_only=True)
class WordSettings(Settings):
    task: Literal["palindrome", "palindrome-hard", "password"] | None = None
    """Learn from this task of WordCombinatorics-v0. Without --task or --csv: palindrome."""
    threshold: float | None = None
    """The password task's threshold, by default 0.7."""
    train_words: int = 64_000
    """How many of the task's words to train on."""
    held_out_words: int = 1000
    """How many of the task's words to validate on, and how many to test on."""
    csv: str | None = None
    """Learn from this file of words and labels instead: 80% to train, 10% to validate, 10% to test."""
    word_column: str = "word"
    """The name of the file's column of words."""
    label_column: str = "label"
    """The name of the file's column of labels."""
    keep_spaces: bool = False
    """Count spaces at the ends of the file's words as letters."""
    max_length: int | None = None
    """The length of a task's words. For a file, the longest word that the model will take. Up to 256."""
    network: Network = "combinatorial"
    """What the network reads: the tensor, the letters, or both."""
    longest_subword: int | None = 3
    """Keep the part of the tensor whose subwords have up to this many letters. None keeps it whole.
    For words of over 32 letters the default is 1, and that of --learning-rate is 0.0005."""
    aligned: bool = True
    """Give the tensor a row for each occurrence of a subword, so that rows mean the same in every word."""
    normalised: bool = True
    """Divide each product λ·μ by the sum of its counts."""
    padded_side: int | None = None
    """Pad the tensor to this size. By default, the least at which pooling drops nothing."""
    optimizer: Literal["adam", "rmsprop"] = "adam"
    """Adam, with a warm-up and a final decay; or RMSprop at a constant rate."""
    balanced: bool = True
    """Give each class the same weight in the loss, however rare it is."""
    words_checksum: Suppress[str | None] = None  # so that a run cannot be resumed on other words

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("train_words", self.train_words, 2, 10**7)
        check_integer("held_out_words", self.held_out_words, 2, 10**6)
        if self.csv is not None and (self.task or self.threshold is not None):
            raise ValueError("the words come from --csv or from a task: leave out --task and --threshold")


PRESETS = {
    "default": WordSettings(steps=2000, batch_size=32, learning_rate=2e-3, validate_every=250),
    "paper": WordSettings(
        steps=48 * 30,
        batch_size=32,
        learning_rate=1e-4,
        validate_every=8 * 30,
        train_words=2000,
        longest_subword=None,
        aligned=False,
        normalised=False,
        padded_side=211,
        optimizer="rmsprop",
        balanced=False,
    ),
}
# Single letters still determine the pattern, with a ninth of the cells.
LONG_WORD_DEFAULTS: dict[str, Any] = {"longest_subword": 1, "learning_rate": 5e-4}
