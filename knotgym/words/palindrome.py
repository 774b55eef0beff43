"""The palindrome task, with the paper's negatives and with hard ones."""

import string

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit
from knotgym.compiled.rng import draw_seeds, next_below
from knotgym.words.patterns import Letters
from knotgym.words.task import Seeds, Task

_SHUFFLED, _NEARLY_RIGHT, _KINDS = 0, 1, 4  # the other two kinds stay palindromes


@jit
def _unequal_pairs(patterns: Letters) -> NDArray[np.int64]:
    """Numpy's three calls for this would be half of a single env's step."""
    count, length = patterns.shape
    pairs = np.zeros(count, np.int64)
    for index in range(count):
        for left in range(length // 2):
            pairs[index] += patterns[index, left] != patterns[index, length - 1 - left]
    return pairs


class Palindrome(Task):
    """Make the word read the same both ways. Draws are uniform words."""

    class_names = ("other", "palindrome")

    def __init__(self, length: int = 20, alphabet: str = string.ascii_lowercase[:16]) -> None:
        super().__init__(length, alphabet)

    def distance(self, patterns: Letters) -> NDArray[np.int64]:
        return _unequal_pairs(patterns)

    def best_actions(self, patterns: Letters) -> NDArray[np.int64]:
        """Copy the first letter that differs from its mirror image onto it."""
        left = (patterns != patterns[:, ::-1]).argmax(axis=1)
        return (self.length - 1 - left) * self.choices + patterns[np.arange(len(patterns)), left]


@jit
def _spoil_half(words: Letters, seeds: Seeds) -> None:
    length = words.shape[1]
    for index in range(len(words)):
        word = words[index]
        stream, kind = next_below(seeds[index], _KINDS)
        if kind == _SHUFFLED:
            for position in range(length - 1, 0, -1):
                stream, other = next_below(stream, position + 1)
                word[position], word[other] = word[other], word[position]
        elif kind == _NEARLY_RIGHT:
            stream, position = next_below(stream, length)
            stream, other = next_below(stream, length)
            word[position] = word[other]


class HardPalindrome(Palindrome):
    """Draws are palindromes, half of them spoiled: shuffled, or with one letter copied over another.

    Neither adds a letter: the number of distinct letters gives away most of the paper's negatives.
    """

    def __init__(self, length: int = 20, alphabet: str = string.ascii_lowercase[:16]) -> None:
        super().__init__(length, alphabet)
        if length < 3:
            raise ValueError("a palindrome of 2 letters cannot be spoiled by moving them: raise length")

    def draw(self, seeds: Seeds) -> Letters:
        streams = seeds.copy()
        words = super().draw(draw_seeds(streams))
        half = self.length // 2
        words[:, -half:] = words[:, half - 1 :: -1]
        _spoil_half(words, draw_seeds(streams))
        return words
