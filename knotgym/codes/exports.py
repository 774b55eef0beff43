"""A knot's grid as a DT code or a braid word."""

import bisect
from collections import Counter, defaultdict

import numpy as np

from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.codes.planar import grid_to_pd
from knotgym.grid.crossings import count_crossings
from knotgym.grid.moves import Rows


def grid_to_dt(rows: Rows) -> list[int]:
    """It starts at a positive crossing if there is one, because readers take the first to be positive."""
    if not count_crossings(rows):
        return []
    pd = grid_to_pd(rows)
    passes = 2 * len(pd)
    is_positive = pd[:, 1] == pd[:, 3] % passes + 1
    under, over = pd[:, 0], np.where(is_positive, pd[:, 3], pd[:, 1])
    under, over = (np.array([under, over]) - over[is_positive.argmax()]) % passes
    code = np.empty(len(pd), np.int64)
    code[np.where(over % 2, under, over) // 2] = np.where(over % 2, -(over + 1), under + 1)
    return code.tolist()


def grid_to_braid(rows: Rows) -> list[int]:
    """A word whose closure is the knot. It is tidied, but need not be the shortest."""
    dual = np.argsort(rows, axis=1)
    upright = min(rows, rows[::-1], dual, dual[::-1], key=lambda each: len(_upward_columns(each)))
    word, length = _letters(upright), None
    while len(word) != length:
        length, word = len(word), _cancelled(word)
        word = _without_lone_letters(_cancelled(word[len(word) // 2 :] + word[: len(word) // 2]))
    return word


def _upward_columns(rows: Rows) -> list[int]:
    starts, stops = np.argsort(rows, axis=1)
    return np.flatnonzero(starts > stops).tolist()


def _letters(rows: Rows) -> list[int]:
    """Send each upward column the other way round the torus, so that all strands run down (Cromwell)."""
    strands, word = _upward_columns(rows), list[int]()
    for x, o in rows.T.tolist():
        old = bisect.bisect_left(strands, o)
        del strands[old]
        new = bisect.bisect_left(strands, x)
        strands.insert(new, x)
        word += range(old + 1, new + 1) if old < new else range(-old, -new)
        if len(word) > MAX_CROSSINGS:
            raise ValueError(
                f"the knot's braid word would be too long: the limit is {MAX_CROSSINGS:,} letters"
            )
    return word


def _cancelled(word: list[int]) -> list[int]:
    """Without each letter and its inverse that only far-off letters keep apart."""
    kept, places = dict[int, int](), defaultdict[int, list[int]](lambda: [-1])
    for place, letter in enumerate(word):
        left, own, right = (places[abs(letter) + step] for step in (-1, 0, 1))
        if own[-1] > max(left[-1], right[-1]) and kept[own[-1]] == -letter:
            del kept[own.pop()]
        else:
            kept[place] = letter
            own.append(place)
    return list(kept.values())


def _without_lone_letters(word: list[int]) -> list[int]:
    """A generator that occurs once only joins the knots on its two sides, which can share a strand."""
    lone = sorted(generator for generator, count in Counter(map(abs, word)).items() if count == 1)
    summands = defaultdict[int, list[int]](list)
    for letter in word:
        if (below := bisect.bisect_left(lone, abs(letter))) == bisect.bisect_right(lone, abs(letter)):
            summands[below].append(letter - below if letter > 0 else letter + below)
    return [letter for summand in summands.values() for letter in summand]
