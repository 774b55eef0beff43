"""A word's pattern: its letters, numbered by first occurrence. Renaming the letters keeps it."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.compiled.rng import next_bits

Word: TypeAlias = Sequence[Hashable] | NDArray[Any]
# [words, length], as places in an alphabet or as patterns. PADDING follows a shorter word.
Letters: TypeAlias = NDArray[np.int16]
PADDING = -1


def letters_of(word: Word) -> Sequence[Hashable]:
    """A string as it is, and any other sequence as a tuple."""
    # The entries of a torch tensor hash by identity, so they would all look distinct.
    letters = word.tolist() if hasattr(word, "tolist") else word
    if not isinstance(letters, Sequence):
        raise ValueError(f"a word is a string or a sequence of tokens, not {type(word).__name__}")
    return letters if isinstance(letters, str) else tuple(letters)


def pattern(word: Word) -> tuple[int, ...]:
    """`pattern("abca")` is `(0, 1, 2, 0)`. A string's letters are its code points."""
    numbers: dict[Hashable, int] = {}
    try:
        return tuple(numbers.setdefault(letter, len(numbers)) for letter in letters_of(word))
    except TypeError as error:
        raise ValueError(f"a word's tokens must be hashable: {error}") from None


@jit_inline
def write_pattern(word: Letters, out: Letters) -> None:
    """`pattern` for one row of a batch."""
    distinct = 0
    for position in range(len(word)):
        first = 0
        while word[first] != word[position]:
            first += 1
        if word[position] == PADDING:
            out[position] = PADDING
        elif first == position:
            out[position] = distinct
            distinct += 1
        else:
            out[position] = out[first]


@jit
def patterns_of(words: Letters) -> Letters:
    patterns = np.empty_like(words)
    for index in range(len(words)):
        write_pattern(words[index], patterns[index])
    return patterns


@jit
def pattern_keys(patterns: Letters) -> NDArray[np.uint64]:
    """A hash of each pattern."""
    keys = np.zeros(len(patterns), np.uint64)
    for index in range(len(patterns)):
        for position, number in enumerate(patterns[index]):
            keys[index] += next_bits(np.uint64(position << 16 | int(number)))[1]
    return keys
