"""The password task: raise a word's strength above a threshold."""

import math
import numbers
import string

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit
from knotgym.compiled.rng import next_below, next_bits
from knotgym.words.edits import unused_letter
from knotgym.words.patterns import Letters, Word, pattern
from knotgym.words.task import Seeds, Task

# Strength climbs linearly to a third at 30 bits. From there the gap to 1 decays, to 0.05 at 120 bits.
_WEAK_BITS, _WEAK_STRENGTH = 30, 0.333333333
_DECAY_BITS, _FINAL_GAP = 90, 0.05


def _strength(length: int, distinct: int) -> float:
    bits = length * math.log2(max(distinct, 1))
    if bits <= _WEAK_BITS:
        return _WEAK_STRENGTH * bits / _WEAK_BITS
    gap = 1 - _WEAK_STRENGTH
    return 1 - gap * (_FINAL_GAP / gap) ** ((bits - _WEAK_BITS) / _DECAY_BITS)


def password_strength(word: Word) -> float:
    """The `password_strength` package's score, from 0 to 1. It is no guide to a real password's safety."""
    letters = pattern(word)
    return _strength(len(letters), len(set(letters)))


def _fresh_chances(length: int, alphabet_size: int, wanted: NDArray[np.bool_]) -> NDArray[np.float64]:
    """[position, distinct letters before it]: the chance of a fresh letter there, in a uniform word whose
    final number of distinct letters is `wanted`."""
    fresh = np.maximum(1 - np.arange(length + 1) / alphabet_size, 0)
    chances, ends_well = np.zeros((length, length + 1)), wanted.astype(float)
    for position in reversed(range(length)):
        by_fresh = fresh * np.append(ends_well[1:], 0)
        ends_well = by_fresh + (1 - fresh) * ends_well
        np.divide(by_fresh, ends_well, out=chances[position], where=ends_well > 0)
    return chances


@jit
def _draw_either_class(seeds: Seeds, chances: NDArray[np.float64], alphabet_size: int) -> Letters:
    length = chances.shape[1]
    words, used = np.empty((len(seeds), length), np.int16), np.empty(length, np.int16)
    for index in range(len(seeds)):
        stream, strong = next_below(seeds[index], 2)
        distinct = 0
        for position in range(length):
            stream, bits = next_bits(stream)
            if (bits >> np.uint64(11)) / 2.0**53 < chances[strong, position, distinct]:
                stream, used[distinct] = unused_letter(stream, used[:distinct], alphabet_size)
                number = distinct
                distinct += 1
            else:
                stream, number = next_below(stream, distinct)
            words[index, position] = used[number]
    return words


class Password(Task):
    """Make `password_strength` exceed `threshold`. A draw is a uniform weak word or a uniform strong one.

    At 15 characters, 0.7 (the paper's text) allows no repeat, and 0.69 (the author's code) allows one.
    """

    class_names = ("weak", "strong")

    def __init__(
        self, length: int = 15, alphabet: str = string.ascii_letters + string.digits, threshold: float = 0.7
    ) -> None:
        super().__init__(length, alphabet)
        strengths = np.array([_strength(self.length, distinct) for distinct in range(self.length + 1)])
        best = strengths[min(self.length, len(alphabet))]
        if not isinstance(threshold, numbers.Real) or not 0 <= threshold < best:
            raise ValueError(
                f"threshold must be at least 0 and below {best:.4f}, the strength of the best password of "
                f"{length} characters, not {threshold!r}"
            )
        self.threshold = threshold
        self._alphabet_size: int = len(alphabet)  # which the chances are for
        strong = strengths > threshold
        self.distinct_needed: int = int(strong.argmax())
        self._chances: NDArray[np.float64] = np.array(
            [_fresh_chances(length, len(alphabet), kind) for kind in (~strong, strong)]
        )

    def distance(self, patterns: Letters) -> NDArray[np.int16]:
        return np.maximum(self.distinct_needed - 1 - patterns.max(axis=1), 0)

    def draw(self, seeds: Seeds) -> Letters:
        return _draw_either_class(seeds, self._chances, self._alphabet_size)

    def best_actions(self, patterns: Letters) -> NDArray[np.int64]:
        """Give a fresh letter to the first repeat."""
        return (patterns != np.arange(self.length)).argmax(axis=1) * self.choices + self.fresh
