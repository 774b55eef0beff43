"""Classify words with a saved model. Prints one line of JSON for each."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import tyro

from classifiers.words.csv_file import read_words
from knotgym.learning.command import learning_command


@dataclass(frozen=True)
class Arguments:
    model: tyro.conf.Positional[Path]
    """A run folder or a weights file."""
    words: tyro.conf.Positional[tuple[str, ...]] = ()
    """The words to classify."""
    csv: str | None = None
    """A file of words to classify instead."""
    word_column: str = "word"
    """The name of the file's column of words."""
    keep_spaces: bool = False
    """Count spaces at the ends of the file's words as letters."""


def main(args: Sequence[str] | None = None) -> None:
    given = tyro.cli(Arguments, args=args, description=__doc__)
    with learning_command():
        from classifiers.words.model import load

        if bool(given.words) == (given.csv is not None):
            raise ValueError("give either some words or --csv FILE")
        for word in given.words:
            if word.lower().endswith((".csv", ".tsv", ".txt")) and Path(word).is_file():
                raise ValueError(f"{word} is a file: write --csv {word} to classify its words")
        model = load(given.model)
        words: Iterator[str] = iter(given.words)
        if given.csv is not None:
            rows = read_words(
                given.csv, [given.word_column], model.architecture.max_length, given.keep_spaces
            )
            words = (word for _, (word,) in rows)
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        while batch := list(islice(words, 4096)):
            for word, chances in zip(batch, model.predict(batch), strict=True):
                label, probability = model.classes[chances.argmax()], round(float(chances.max()), 4)
                print(
                    json.dumps({"word": word, "label": label, "probability": probability}, ensure_ascii=False)
                )


if __name__ == "__main__":
    main()
