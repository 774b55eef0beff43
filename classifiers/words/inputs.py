"""Combinatorics tensors as the network reads them: sparse, and all of one size."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit
from knotgym.words.counting import (
    COUNT,
    NU,
    Entries,
    Table,
    common_suffixes,
    count_products,
    most_subwords,
    number_subwords,
)
from knotgym.words.patterns import PADDING, Letters

NO_SUBWORD = -1


class Image(NamedTuple):
    """A square of cells. Cell row·side + column holds the entries from offsets[cell] to offsets[cell + 1]."""

    offsets: Table
    channels: Table
    values: NDArray[np.float32]


class Subwords(NamedTuple):
    """A word's subwords (see `knotgym.words.counting`), and where they go in its image."""

    suffixes: Table
    numbers: Table
    firsts: Table
    axis: NDArray[np.int64]  # the number of the subword in each row, and in each column


@dataclass(frozen=True)
class Layout:
    max_length: int
    longest_subword: int
    aligned: bool  # one row for each length and start, as against one for each distinct subword
    normalised: bool  # each cell divided by its sum

    @property
    def side(self) -> int:
        return most_subwords(self.max_length, self.longest_subword)

    def subwords(self, word: Letters) -> Subwords:
        word = word[word != PADDING]
        suffixes = common_suffixes(word)
        numbers, firsts = number_subwords(suffixes, min(self.longest_subword, len(word)))
        axis = _aligned_axis(numbers, self.max_length) if self.aligned else np.arange(len(firsts))
        return Subwords(suffixes, numbers, firsts, axis)

    def image(self, subwords: Subwords, side: int) -> Image:
        """The word's tensor, with its rows and columns cut or padded to `side`."""
        offsets, entries = count_products(subwords.suffixes, subwords.numbers, subwords.firsts)
        return Image(*_arrange(offsets, entries, len(subwords.firsts), subwords.axis, side, self.normalised))


@jit
def _aligned_axis(numbers: Table, max_length: int) -> NDArray[np.int64]:
    size = numbers.shape[1]
    axis = np.full(1 + len(numbers) * max_length, NO_SUBWORD)
    axis[0] = 0
    block, end = 1, 1
    for length in range(1, len(numbers)):
        for start in range(size - length + 1):
            axis[block + start] = numbers[length, start]
            end = block + start + 1
        block += max_length - length + 1
    return axis[:end]


@jit
def _arrange(
    offsets: Table, entries: Entries, subwords: int, axis: NDArray[np.int64], side: int, normalised: bool
) -> tuple[Table, Table, NDArray[np.float32]]:
    # A subword's channel is the first row that it has.
    channel_of = np.empty(subwords, np.int32)
    for row in range(len(axis) - 1, -1, -1):
        if axis[row] != NO_SUBWORD:
            channel_of[axis[row]] = row

    filled = min(side, len(axis))
    sources, ends = np.zeros(side * side, np.int32), np.zeros(side * side + 1, np.int32)
    for row in range(side):
        for column in range(side):
            cell = row * side + column
            ends[cell + 1] = ends[cell]
            if max(row, column) < filled and axis[row] != NO_SUBWORD and axis[column] != NO_SUBWORD:
                product = axis[row] * subwords + axis[column]
                sources[cell] = offsets[product]
                ends[cell + 1] += offsets[product + 1] - offsets[product]

    channels, values = np.empty(ends[-1], np.int32), np.empty(ends[-1], np.float32)
    for cell in range(side * side):
        source, place, terms = (
            np.uint64(sources[cell]),
            np.uint64(ends[cell]),
            np.uint64(ends[cell + 1] - ends[cell]),
        )
        total = 0 if normalised else 1
        if normalised:
            for term in range(terms):
                total += entries[source + term, COUNT]
        for term in range(terms):
            channels[place + term] = channel_of[np.uint64(entries[source + term, NU])]
            values[place + term] = np.float32(entries[source + term, COUNT]) / np.float32(total)
    return ends, channels, values
