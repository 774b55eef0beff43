"""Edits of a batch of words. Action `position * choices + choice` gives that position a letter.

A choice is a letter's number in the pattern, except that the last one is a letter not in the word.
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.compiled.rng import next_below
from knotgym.words.patterns import Letters, write_pattern


@jit_inline
def unused_letter(stream: np.uint64, word: Letters, alphabet_size: int) -> tuple[np.uint64, int]:
    """The advanced stream, and a uniform choice among the letters not in `word`. There must be one."""
    while True:
        stream, letter = next_below(stream, alphabet_size)
        if letter not in word:
            return stream, letter


@jit_inline
def _count_distinct(pattern: Letters) -> int:
    highest = 0
    for number in pattern:
        highest = max(highest, number)
    return highest + 1


@jit
def play_edits(
    words: Letters,
    patterns: Letters,
    distances: NDArray[np.int64],
    streams: NDArray[np.uint64],
    actions: NDArray[np.int64],
    choices: int,
    alphabet_size: int,
) -> NDArray[np.bool_]:
    """Play in-range actions in place, and flag the illegal ones, which change nothing."""
    illegal = np.zeros(len(words), np.bool_)
    for env in range(len(words)):
        if distances[env] == 0:  # a word in the class stays there
            continue
        word, pattern = words[env], patterns[env]
        position, choice = divmod(actions[env], choices)
        distinct = _count_distinct(pattern)
        if choice == choices - 1 and distinct < alphabet_size:
            streams[env], word[position] = unused_letter(streams[env], word, alphabet_size)
        elif choice < distinct and choice != pattern[position]:
            source = 0
            while pattern[source] != choice:
                source += 1
            word[position] = word[source]
        else:
            illegal[env] = True
        write_pattern(word, pattern)
    return illegal


@jit
def legal_edits(patterns: Letters, choices: int, alphabet_size: int) -> NDArray[np.int8]:
    """Masks [words, actions]."""
    count, length = patterns.shape
    masks = np.zeros((count, length, choices), np.int8)
    for env in range(count):
        distinct = _count_distinct(patterns[env])
        for position in range(length):
            for choice in range(distinct):
                masks[env, position, choice] = 1
            masks[env, position, patterns[env, position]] = 0
            masks[env, position, choices - 1] = distinct < alphabet_size
    return masks.reshape(count, length * choices)


@jit
def score_edits(
    distances: NDArray[np.int64],
    after: NDArray[np.int64],
    per_step: float,
    per_edit: float,
    per_success: float,
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Move `distances` on to `after`, and return the rewards and who has reached the class."""
    rewards, solved = np.empty(len(after)), np.empty(len(after), np.bool_)
    for env in range(len(after)):
        solved[env] = after[env] == 0
        rewards[env] = (
            per_step * (distances[env] != 0)
            + per_edit * (distances[env] - after[env])
            + per_success * solved[env]
        )
        distances[env] = after[env]
    return rewards, solved
