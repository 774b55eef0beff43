"""A task: a class of words that is closed under renaming letters, and a way to draw words."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotgym.checks import check_integer
from knotgym.compiled.jit import jit
from knotgym.compiled.rng import next_below
from knotgym.words.edits import legal_edits
from knotgym.words.patterns import Letters, patterns_of

MAX_TASK_LENGTH = 256
MAX_ALPHABET = 256
Seeds = NDArray[np.uint64]


@jit
def random_words(seeds: Seeds, length: int, alphabet_size: int) -> Letters:
    words = np.empty((len(seeds), length), np.int16)
    for index in range(len(seeds)):
        stream = seeds[index]
        for position in range(length):
            stream, words[index, position] = next_below(stream, alphabet_size)
    return words


class Task(ABC):
    """Subclass this and write `distance`. Words are arrays [count, length] of places in the alphabet.

    An episode ends, in success, at distance 0. For other ends, add a method `episode_end(state)` that returns
    (terminated, is_success). The arrays that a task receives are its own to change.
    """

    class_names = ("outside", "inside")

    def __init__(self, length: int, alphabet: str) -> None:
        self.length, self.alphabet = length, alphabet
        self.length, _, self.choices = self.checked_shape()
        self.fresh = self.choices - 1

    def checked_shape(self) -> tuple[int, str, int]:
        """The length, the alphabet and the choices at each position, as kernels may trust them."""
        length, alphabet = check_integer("length", self.length, 2, MAX_TASK_LENGTH), self.alphabet
        if not isinstance(alphabet, str) or not 2 <= len(set(alphabet)) == len(alphabet) <= MAX_ALPHABET:
            raise ValueError(
                f"alphabet must be a string of 2 to {MAX_ALPHABET} distinct letters, not {alphabet!r}"
            )
        # A position can take each letter that a word can hold at once, or a fresh one.
        return length, alphabet, min(length, len(alphabet)) + 1

    @abstractmethod
    def distance(self, patterns: Letters) -> NDArray[Any]:
        """Integers [count]: 0 in the class and positive outside it, ideally the fewest edits that lead in."""

    def draw(self, seeds: Seeds) -> Letters:
        """A word for each seed, depending on that seed alone. It may be in the class or not."""
        return random_words(seeds, self.length, len(self.alphabet))

    def best_actions(self, patterns: Letters) -> NDArray[np.int64]:
        """For each pattern the legal edit that leaves the least `distance`: optimal if that is exact."""
        patterns = self._checked_patterns(patterns)
        actions = np.empty(len(patterns), np.int64)
        for index, mask in enumerate(legal_edits(patterns, self.choices, len(self.alphabet))):
            legal = np.flatnonzero(mask)
            edited = np.tile(patterns[index], (len(legal), 1))
            edited[np.arange(len(legal)), legal // self.choices] = legal % self.choices
            actions[index] = legal[np.argmin(self.distance(patterns_of(edited)))]
        return actions

    def policy(self, observation: ArrayLike) -> Any:
        """The scripted action for one observation, or the actions for a batch."""
        actions = self.best_actions(self._checked_patterns(observation))
        return actions if np.ndim(observation) == 2 else int(actions[0])

    def _checked_patterns(self, observation: ArrayLike) -> Letters:
        given = np.array(observation, ndmin=2)
        rows = given.astype(np.int16, order="C")
        if (
            rows.shape[1:] != (self.length,)
            or not ((given == patterns_of(rows)) & (rows >= 0) & (rows < self.choices - 1)).all()
        ):
            raise ValueError(f"an observation is a pattern of {self.length} numbers, not {observation!r}")
        return rows

    def to_text(self, words: Letters) -> list[str]:
        return ["".join([self.alphabet[letter] for letter in word]) for word in words.tolist()]

    def from_text(self, words: Iterable[str]) -> Letters:
        rows = []
        for word in words:
            if not isinstance(word, str) or len(word) != self.length:
                raise ValueError(f"a word of this task is a string of {self.length} letters, not {word!r}")
            rows.append([self.alphabet.find(letter) for letter in word])
            if -1 in rows[-1]:
                stranger = word[rows[-1].index(-1)]
                raise ValueError(f"{stranger!r} in {word!r} is not in the alphabet {self.alphabet!r}")
        return np.array(rows, np.int16).reshape(-1, self.length)
