"""The entries of the combinatorics tensor, from a pattern.

Write μ = μ'c. The matrix of λ against μ is that of λ against μ' and one more column, where each match
either starts a diagonal run or makes one a letter longer. So each product λ·μ is a small edit of λ·μ'.

Tables of subwords are indexed [length, start].
"""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.words.patterns import Letters

EMPTY = 0  # the number of ε
NU, COUNT = 0, 1  # the fields of an entry
Table = NDArray[np.int32]
Entries = NDArray[np.int16]


def most_subwords(length: int, longest: int | None = None) -> int:
    """How many subwords, ε included, a word of distinct letters has; none over `longest` letters."""
    return 1 + sum(range(length, 0, -1)[:longest])


@jit
def common_suffixes(pattern: Letters) -> Table:
    """[i, j] is the length of the longest common suffix of pattern[:i] and pattern[:j]."""
    suffixes = np.zeros((len(pattern) + 1, len(pattern) + 1), np.int32)
    for i in range(len(pattern)):
        for j in range(len(pattern)):
            if pattern[i] == pattern[j]:
                suffixes[i + 1, j + 1] = suffixes[i, j] + 1
    return suffixes


@jit
def number_subwords(suffixes: Table, longest: int) -> tuple[Table, Table]:
    """Number the subwords of up to `longest` letters by length and first occurrence.

    Returns each occurrence's number [length, start], and each number's first (length, start).
    """
    size = len(suffixes) - 1
    numbers = np.zeros((longest + 1, size), np.int32)
    firsts = np.zeros((longest * size + 1, 2), np.int32)
    side = 1
    for length in range(1, longest + 1):
        for start in range(size - length + 1):
            first = 0
            while suffixes[first + length, start + length] < length:
                first += 1
            if first == start:
                numbers[length, start] = side
                firsts[side, 0], firsts[side, 1] = length, start
                side += 1
            else:
                numbers[length, start] = numbers[length, first]
    return numbers, firsts[:side]


@jit_inline
def _add_term(products: Entries, terms: Table, start: int, nu: int, change: int) -> None:
    """Add change·ν to products[start], whose terms[start] entries stay non-zero and sorted by ν."""
    place, last = 1, terms[start]
    while place < last and products[start, place, NU] < nu:
        place += 1
    if place == last or products[start, place, NU] != nu:
        for later in range(last, place, -1):
            products[start, later, NU] = products[start, later - 1, NU]
            products[start, later, COUNT] = products[start, later - 1, COUNT]
        products[start, place, NU], products[start, place, COUNT] = nu, change
        terms[start] += 1
        return
    products[start, place, COUNT] += change
    if products[start, place, COUNT] == 0:
        for later in range(place + 1, last):
            products[start, later - 1, NU] = products[start, later, NU]
            products[start, later - 1, COUNT] = products[start, later, COUNT]
        terms[start] -= 1


@jit
def _write_row(
    suffixes: Table, numbers: Table, firsts: Table, lam: int, ends: Table, entries: Entries, used: int
) -> int:
    """Append λ·μ to entries[:used] for every μ, note in ends[μ] where it ends, and return the new `used`."""
    size, side = numbers.shape[1], len(firsts)
    lam_length, lam_start = firsts[lam, 0], firsts[lam, 1]

    # For each column of the word: the lengths of the runs in λ's rows that reach it.
    runs, matches = np.empty((size, size), np.int32), np.zeros(size, np.int32)
    for column in range(size):
        for row in range(lam_length):
            runs[column, matches[column]] = min(suffixes[lam_start + row + 1, column + 1], row + 1)
            matches[column] += runs[column, matches[column]] > 0

    # λ·μ for the μ that begins at each start. The first term is always ε's, even when it is zero.
    products, terms = np.empty((size, side, 2), np.int16), np.ones(size, np.int32)
    for start in range(size):
        products[start, 0, NU], products[start, 0, COUNT] = EMPTY, 0

    entries[used, NU], entries[used, COUNT] = EMPTY, max(lam_length, 1)
    used += 1
    ends[EMPTY] = used
    mu = 1
    for length in range(1, len(numbers)):
        for start in range(size - length + 1):
            column = start + length - 1
            products[start, 0, COUNT] += max(lam_length, 1) - matches[column]
            for match in range(matches[column]):
                run = min(runs[column, match], length)
                _add_term(products, terms, start, numbers[run, column + 1 - run], 1)
                if run > 1:
                    _add_term(products, terms, start, numbers[run - 1, column + 1 - run], -1)
            if numbers[length, start] == mu:
                for term in range(products[start, 0, COUNT] == 0, terms[start]):
                    entries[used, NU] = products[start, term, NU]
                    entries[used, COUNT] = products[start, term, COUNT]
                    used += 1
                ends[mu] = used
                mu += 1
    return used


@jit
def count_products(suffixes: Table, numbers: Table, firsts: Table) -> tuple[Table, Entries]:
    """Return offsets and entries: λ·μ is entries[offsets[cell] : offsets[cell + 1]], at cell λ·side + μ."""
    side = len(firsts)
    offsets = np.zeros(side * side + 1, np.int32)
    entries, used = np.empty((6 * side * side, 2), np.int16), 0
    for lam in range(side):
        if used + side * side > len(entries):
            entries = np.concatenate((entries, np.empty_like(entries)))
        used = _write_row(suffixes, numbers, firsts, lam, offsets[1 + lam * side :], entries, used)
    return offsets, entries[:used]
