"""Users' words and labels, from a CSV file."""

import reprlib
import unicodedata
from collections.abc import Iterator

from classifiers.labels import Spellings
from classifiers.words.settings import MAX_WORD_LENGTH
from knotgym.files.spreadsheet import column_key, read_columns


def too_long(word: str, max_length: int) -> str:
    return (
        f"the word {reprlib.repr(word)} has {len(word):,} letters, over the model's limit of {max_length} "
        f"(training sets it with --max-length, up to {MAX_WORD_LENGTH})"
    )


def read_words(path: str, columns: list[str], keep_spaces: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and its cells in `columns`, the word first. An accented letter is made one letter."""
    if len(set(map(column_key, columns))) < len(columns):
        raise ValueError(f"the words and the labels cannot both be in the column {columns[0]}")
    for line, written in read_columns(path, columns, spaced=not keep_spaces):
        word = written[0] if keep_spaces else written[0].strip()
        cells = [unicodedata.normalize("NFC", cell) for cell in (word, *map(str.strip, written[1:]))]
        if "" in cells:
            raise ValueError(f"{path}, line {line}: the column {columns[cells.index('')]} is empty")
        yield line, cells


def read_labelled(path: str, columns: list[str], max_length: int, keep_spaces: bool) -> list[tuple[str, str]]:
    """(word, label) for each row."""
    rows, spellings = [], Spellings(path)
    for line, (word, label) in read_words(path, columns, keep_spaces):
        if len(word) > max_length:
            raise ValueError(f"{path}, line {line}: {too_long(word, max_length)}")
        rows.append((word, spellings.check(label, line)))
    return rows
