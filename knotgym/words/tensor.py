"""The combinatorics M(word): how often the matrix of subword λ against subword μ produces subword ν."""

from collections.abc import Hashable, Sequence, Sized

import numpy as np
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.words.counting import COUNT, NU, common_suffixes, count_products, number_subwords
from knotgym.words.patterns import Word, letters_of, pattern

MAX_LENGTH = 64  # the non-zeros grow as about the fifth power of the length
MAX_DENSE_SIDE = 821  # 40 letters, 1.1 GB


class Combinatorics:
    """M(word), stored sparsely. Two are equal exactly when their words match up to a bijection of letters.

    Each axis lists `subwords`: ε, then the distinct subwords by length and first occurrence.
    """

    def __init__(self, word: Word) -> None:
        if isinstance(word, Sized) and len(word) > MAX_LENGTH:
            raise ValueError(f"the word has {len(word):,} letters, over the tensor's limit of {MAX_LENGTH}")
        self.word = letters_of(word)
        suffixes = common_suffixes(np.array(pattern(self.word), np.int16))
        numbers, firsts = number_subwords(suffixes, len(self.word))
        self.subwords = [self.word[start : start + length] for length, start in firsts.tolist()]
        self._offsets, self._entries = count_products(suffixes, numbers, firsts)

    @property
    def shape(self) -> tuple[int, int, int]:
        side = len(self.subwords)
        return side, side, side

    @property
    def nnz(self) -> int:
        """The number of non-zero entries."""
        return len(self._entries)

    def index(self, subword: Word) -> int:
        """The place of a subword on each axis."""
        try:
            return self.subwords.index(letters_of(subword))
        except ValueError:
            raise ValueError(f"{subword!r} is not a subword of {self.word!r}") from None

    def product(self, lam: Word, mu: Word) -> dict[Sequence[Hashable], int]:
        """λ·μ = Σ M_ν ν, as the non-zero M_ν by subword ν."""
        cell = self.index(lam) * len(self.subwords) + self.index(mu)
        terms = self._entries[self._offsets[cell] : self._offsets[cell + 1]]
        return {self.subwords[nu]: count for nu, count in terms.tolist()}

    def to_coo(self) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
        """The non-zeros in sorted order: their (λ, μ, ν) as [3, nnz], and their values as [nnz]."""
        side = len(self.subwords)
        cells = np.indices((side, side), np.int16).reshape(2, -1)
        lam_and_mu = np.repeat(cells, np.diff(self._offsets), axis=1)
        return np.vstack([lam_and_mu, self._entries[:, NU]]), self._entries[:, COUNT].copy()

    def to_dense(self, side: int | None = None) -> NDArray[np.int16]:
        """The array [λ, μ, ν], padded with zeros to `side` on each axis if that is given."""
        if len(self.subwords) > MAX_DENSE_SIDE:
            raise ValueError(
                f"{len(self.subwords):,} subwords are over the dense limit of {MAX_DENSE_SIDE}: use to_coo()"
            )
        own = len(self.subwords)
        side = own if side is None else check_integer("side", side, own, MAX_DENSE_SIDE)
        indices, values = self.to_coo()
        dense = np.zeros((side, side, side), np.int16)
        dense[tuple(indices)] = values
        return dense

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Combinatorics):
            return NotImplemented
        return np.array_equal(self._offsets, other._offsets) and np.array_equal(self._entries, other._entries)

    def __hash__(self) -> int:
        return hash(pattern(self.word))

    def __repr__(self) -> str:
        return f"<Combinatorics of {self.word!r}: {len(self.subwords):,} subwords, {self.nnz:,} non-zeros>"


def combinatorics(word: Word) -> Combinatorics:
    """M(word) for a string, or a sequence of hashable tokens, of at most `MAX_LENGTH` letters."""
    return Combinatorics(word)
