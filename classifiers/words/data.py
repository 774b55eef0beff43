"""Training, validation and test words, from a task or a file. No word is in two of them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.presets import parse_settings
from classifiers.words.csv_file import read_labelled
from classifiers.words.settings import (
    LONG_WORD_DEFAULTS,
    MAX_SHORT_LENGTH,
    MAX_WORD_LENGTH,
    MODEL,
    WordSettings,
)
from knotgym.checks import check_integer
from knotgym.compiled.rng import spawn_seeds
from knotgym.envs.word import make_task
from knotgym.envs.word_stream import labelled_words
from knotgym.words import Task

MIN_WORDS_PER_CLASS = 10
MAX_LETTERS = 10_000  # the character CNN takes rarer ones as unknown
_MAX_ROUNDS = 20

Row = tuple[str, str]  # a word and its label


class Split(NamedTuple):
    words: list[str]
    labels: NDArray[np.int64]


@dataclass(frozen=True)
class WordData:
    classes: list[str]
    max_length: int
    train: Split
    validation: Split
    test: Split

    def alphabet(self) -> str:
        """The letters of the training words."""
        counts = Counter("".join(self.train.words))
        return "".join(sorted(letter for letter, _ in counts.most_common(MAX_LETTERS)))

    def class_weights(self, balanced: bool) -> NDArray[np.float64]:
        """The weight of a training word of each class. Their mean over the words is 1."""
        sizes = np.bincount(self.train.labels, minlength=len(self.classes))
        equal_shares = sizes.sum() / np.count_nonzero(sizes) / np.maximum(sizes, 1)
        return equal_shares if balanced else np.ones(len(sizes))

    def checksum(self) -> str:
        content = [(split.words, split.labels.tolist()) for split in (self.train, self.validation, self.test)]
        return hashlib.sha256(ascii([self.classes, content]).encode()).hexdigest()[:16]

    def permuted_test(self, seed: int) -> Split:
        """The test words under one random permutation of the alphabet, which moves every letter."""
        letters = sorted(set("".join(self.train.words + self.test.words)))
        np.random.default_rng(seed).shuffle(letters)
        renaming = str.maketrans(dict(zip(letters, letters[1:] + letters[:1], strict=True)))
        return Split([word.translate(renaming) for word in self.test.words], self.test.labels)


def settings_and_data(
    presets: Mapping[str, WordSettings], description: str | None, args: Sequence[str] | None
) -> tuple[WordSettings, WordData]:
    """A command's flags and the words that they name. The default recipe depends on the words' length."""
    settings = parse_settings(MODEL, presets, description, args)
    data = load_data(settings)
    if data.max_length > MAX_SHORT_LENGTH:
        presets = {**presets, "default": replace(presets["default"], **LONG_WORD_DEFAULTS)}
        settings = parse_settings(MODEL, presets, description, args)
    return settings, data


def load_data(settings: WordSettings) -> WordData:
    if settings.max_length is not None:
        check_integer("max_length", settings.max_length, 2, MAX_WORD_LENGTH)
    if settings.csv is None:
        given = {"length": settings.max_length, "threshold": settings.threshold}
        task = make_task(settings.task or "palindrome", **{k: v for k, v in given.items() if v is not None})
        return task_data(task, settings.train_words, settings.held_out_words, settings.seed)
    columns = [settings.word_column, settings.label_column]
    rows = read_labelled(settings.csv, columns, settings.max_length or MAX_WORD_LENGTH, settings.keep_spaces)
    return split_rows(rows, settings.seed, settings.max_length)


def task_data(task: Task, train_words: int, held_out_words: int, seed: int) -> WordData:
    """Distinct words of the environment, with the classes in turn. The held-out ones are drawn first."""
    total = train_words + 2 * held_out_words
    distinct: tuple[dict[str, None], ...] = ({}, {})
    for round_number, round_seed in enumerate(spawn_seeds(seed, _MAX_ROUNDS).tolist()):
        words, labels = labelled_words(task, total if round_number else 2 * held_out_words, round_seed)
        for word, label in zip(task.to_text(words), labels.tolist(), strict=True):
            distinct[label][word] = None
        if 2 * min(map(len, distinct)) >= total:
            break
    else:
        found = 2 * min(map(len, distinct))
        raise ValueError(
            f"the task gave {found:,} distinct words of the {total:,} needed: lower --train-words"
        )
    mixed = [word for pair in zip(*distinct, strict=False) for word in pair]
    parts = slice(2 * held_out_words, total), slice(held_out_words, 2 * held_out_words), slice(held_out_words)
    splits = (Split(mixed[part], np.arange(total)[part] % 2) for part in parts)
    return WordData(list(task.class_names), task.length, *splits)


def split_rows(rows: list[Row], seed: int, max_length: int | None = None) -> WordData:
    """Hold out two tenths of each class. A word's rows stay together, and their order does not matter."""
    rows = sorted(rows)
    classes = sorted({label for _, label in rows})
    if len(classes) < 2:
        raise ValueError(f"there must be words with at least two labels, but the labels are {classes}")
    for label, count in Counter(label for _, label in dict.fromkeys(rows)).items():
        if count < MIN_WORDS_PER_CLASS:
            raise ValueError(
                f"the label {label!r} needs at least {MIN_WORDS_PER_CLASS} distinct words, and has {count}"
            )
    by_class = defaultdict(list)
    for word, label in dict(rows).items():
        by_class[label].append(word)
    generator, tenth_of = np.random.default_rng(seed), dict[str, int]()
    for words in by_class.values():
        tenth_of.update(zip(words, (generator.permutation(len(words)) % 10).tolist(), strict=True))
    numbers = {label: number for number, label in enumerate(classes)}

    def split(tenths: range) -> Split:
        chosen = [row for row in rows if tenth_of[row[0]] in tenths]
        return Split(
            [word for word, _ in chosen], np.array([numbers[label] for _, label in chosen], np.int64)
        )

    longest = max_length or max(2, *(len(word) for word, _ in rows))
    return WordData(classes, longest, split(range(2, 10)), split(range(1, 2)), split(range(1)))
