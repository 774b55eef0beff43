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


@jit_inline
def _edit(
    word: Letters, pattern: Letters, stream: np.uint64, action: int, choices: int, alphabet_size: int
) -> tuple[np.uint64, bool]:
    """Play an in-range action in place. Return the advanced stream, and whether the action was refused."""
    position, choice = divmod(action, choices)
    distinct = _count_distinct(pattern)
    if choice == choices - 1 and distinct < alphabet_size:
        stream, word[position] = unused_letter(stream, word, alphabet_size)
    elif choice < distinct and choice != pattern[position]:
        source = 0
        while pattern[source] != choice:
            source += 1
        word[position] = word[source]
    else:
        return stream, True
    write_pattern(word, pattern)
    return stream, False


@jit_inline
def _mark_legal(pattern: Letters, alphabet_size: int, mask: NDArray[np.int8]) -> None:
    """`mask` is zeros [length, choices]."""
    distinct = _count_distinct(pattern)
    for position in range(len(pattern)):
        for choice in range(distinct):
            mask[position, choice] = 1
        mask[position, pattern[position]] = 0
        mask[position, mask.shape[1] - 1] = distinct < alphabet_size


@jit
def play_edits(
    words: Letters,
    patterns: Letters,
    ended: NDArray[np.bool_],
    streams: NDArray[np.uint64],
    actions: NDArray[np.int64],
    choices: int,
    alphabet_size: int,
) -> NDArray[np.bool_]:
    """Play in-range actions in place, except where `ended`. Flag the illegal ones, which change nothing."""
    illegal = np.zeros(len(words), np.bool_)
    for env in range(len(words)):
        if not ended[env]:
            streams[env], illegal[env] = _edit(
                words[env], patterns[env], streams[env], actions[env], choices, alphabet_size
            )
    return illegal


@jit
def legal_edits(patterns: Letters, choices: int, alphabet_size: int) -> NDArray[np.int8]:
    """Masks [words, actions]."""
    count, length = patterns.shape
    masks = np.zeros((count, length, choices), np.int8)
    for env in range(count):
        _mark_legal(patterns[env], alphabet_size, masks[env])
    return masks.reshape(count, length * choices)


@jit
def edit_and_mask(
    words: Letters,
    patterns: Letters,
    ended: bool,
    streams: NDArray[np.uint64],
    action: int,
    alphabet_size: int,
    mask: NDArray[np.int8],
) -> bool:
    """The two above for a batch of one word, in one call. `mask` is zeros [actions]."""
    by_position, illegal = mask.reshape(words.shape[1], -1), False
    if not ended:
        choices = by_position.shape[1]
        streams[0], illegal = _edit(words[0], patterns[0], streams[0], action, choices, alphabet_size)
    _mark_legal(patterns[0], alphabet_size, by_position)
    return illegal
