import itertools
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from knotgym.words import MAX_LENGTH, combinatorics, pattern


def product_by_definition(lam, mu):
    """The paper's graph, with SciPy's connected components."""
    if not lam or not mu:
        return {"": max(len(lam), len(mu), 1)}
    matrix = {(i, j): y if y == z else "" for i, y in enumerate(lam) for j, z in enumerate(mu)}
    tails = np.array([i * len(mu) + j for i, j in matrix if matrix[i, j] and matrix.get((i + 1, j + 1))], int)
    graph = coo_array((np.ones(len(tails)), (tails, tails + len(mu) + 1)), shape=(len(matrix),) * 2)
    count, component_of = connected_components(graph, directed=False)
    produced = [""] * count
    for component, letter in zip(component_of, matrix.values(), strict=True):
        produced[component] += letter
    return dict(Counter(produced))


def test_worked_examples():
    tensor = combinatorics("aba")
    assert tensor.subwords == ["", "a", "b", "ab", "ba", "aba"]
    assert (tensor.nnz, tensor.to_dense().sum(), tensor.shape) == (64, 92, (6, 6, 6))
    assert tensor.product("a", "b") == {"": 1}
    assert tensor.product("ab", "ab") == {"": 2, "ab": 1}
    assert tensor.product("ab", "aba") == {"": 3, "a": 1, "ab": 1}
    assert tensor.product("aba", "aba") == {"": 4, "a": 2, "aba": 1}
    assert combinatorics("aa").product("aa", "aa") == {"a": 2, "aa": 1}
    assert combinatorics("").to_dense().tolist() == [[[1]]]


@settings(max_examples=25)
@given(st.text("ab😀", max_size=6))
def test_every_entry_follows_the_definition(word):
    tensor = combinatorics(word)
    subwords = {word[start:end] for end in range(len(word) + 1) for start in range(end + 1)}
    assert tensor.subwords == sorted(subwords, key=lambda subword: (len(subword), word.index(subword)))
    dense = tensor.to_dense()
    for (i, lam), (j, mu) in itertools.product(enumerate(tensor.subwords), repeat=2):
        found = {tensor.subwords[nu]: dense[i, j, nu] for nu in np.flatnonzero(dense[i, j])}
        assert found == product_by_definition(lam, mu)


@pytest.mark.parametrize(("letters", "length"), [("ab", 30), ("abcdefghijklmnop", 20), ("a", MAX_LENGTH)])
def test_long_words_follow_the_definition(letters, length):
    generator = np.random.default_rng(0)
    tensor = combinatorics("".join(generator.choice(list(letters), length)))
    for lam, mu in [(tensor.word, tensor.word), *generator.choice(tensor.subwords, (100, 2)).tolist()]:
        assert tensor.product(lam, mu) == product_by_definition(lam, mu)


def test_tensors_are_equal_exactly_when_a_bijection_of_letters_matches_the_words():
    words_by_tensor = {}
    for length in range(7):
        for word in map("".join, itertools.product("abcd", repeat=length)):
            words_by_tensor.setdefault(combinatorics(word).to_dense().tobytes(), set()).add(word)
    renamings = [str.maketrans("abcd", "".join(order)) for order in itertools.permutations("abcd")]
    for words in words_by_tensor.values():
        assert words == {min(words).translate(renaming) for renaming in renamings}


def test_equality_hashing_and_pickling():
    tensor = combinatorics("abca")
    assert tensor == combinatorics("zyxz") == pickle.loads(pickle.dumps(tensor)) != combinatorics("abcb")
    assert len({tensor, combinatorics([3, 2, 1, 3]), combinatorics("abcb")}) == 2


def test_tokens():
    tensor = combinatorics(["to", "be", "or", "to", "be"])
    assert tensor.subwords[:2] == [(), ("to",)]
    assert tensor.product(["to", "be"], tensor.word) == {(): 6, ("to", "be"): 2}
    assert tensor == combinatorics(np.array([7, 8, 9, 7, 8])) == combinatorics(b"abcab")
    assert pattern("naïve naïf") == (0, 1, 2, 3, 4, 5, 0, 1, 2, 6)


def test_sparse_and_padded_forms():
    tensor = combinatorics("abaab")
    dense, side = tensor.to_dense(), len(tensor.subwords)
    indices, values = tensor.to_coo()
    assert np.array_equal(indices, np.nonzero(dense))
    assert np.array_equal(values, dense[dense > 0])
    assert np.array_equal(tensor.to_dense(side + 3), np.pad(dense, (0, 3)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: combinatorics("a" * (MAX_LENGTH + 1)), "limit of 64"),
        (lambda: combinatorics(range(10**12)), "limit of 64"),
        (lambda: combinatorics(121), "not int"),
        (lambda: combinatorics({"a", "b"}), "not set"),
        (lambda: combinatorics([[1], [2]]), "hashable"),
        (lambda: combinatorics(range(41)).to_dense(), "dense limit"),
        (lambda: combinatorics("aba").to_dense(5), "side must be"),
        (lambda: combinatorics("aba").product("aa", "a"), "'aa' is not a subword"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
