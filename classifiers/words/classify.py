"""Classify words with a saved model. Prints one line of JSON for each.

A word that is too long for the model gets an error in place of a label, and the command then ends with one.
"""

import json
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import tyro

from classifiers.words.csv_file import read_words, too_long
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


def _words(given: Arguments) -> Iterator[tuple[str, str]]:
    """Each word, after where it was given."""
    if given.csv is None:
        for place, word in enumerate(given.words, 1):
            yield f"word {place}", unicodedata.normalize("NFC", word)
    else:
        for line, (word,) in read_words(given.csv, [given.word_column], given.keep_spaces):
            yield f"{given.csv}, line {line}", word


def _print_json(answer: dict[str, object]) -> None:
    """Letters as they are, unless a terminal would obey one of them: escapes read back as the same word."""
    line = json.dumps(answer, ensure_ascii=False)
    print(line if line.isprintable() else json.dumps(answer))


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
        words, limit = _words(given), model.architecture.max_length
        first_error, errors = "", 0
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        while batch := list(islice(words, 4096)):
            predictions = iter(model.predict(word for _, word in batch if len(word) <= limit))
            for place, word in batch:
                if len(word) > limit:
                    error = too_long(word, limit)
                    _print_json({"word": word, "label": None, "probability": None, "error": error})
                    first_error, errors = first_error or f"{place}: {error}", errors + 1
                    continue
                chances = next(predictions)
                label, probability = model.classes[chances.argmax()], round(float(chances.max()), 4)
                _print_json({"word": word, "label": label, "probability": probability})
        if errors:
            raise ValueError(first_error + (f". In all, {errors:,} words are too long" if errors > 1 else ""))


if __name__ == "__main__":
    main()
