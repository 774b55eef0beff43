import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import diagrams, knotinfo

from knotgym import Diagram
from knotgym.invariants.fox_milnor import forbids_slice
from knotgym.invariants.signature import diagonalise, signature, small_signature
from knotgym.table.knotinfo import load_knotinfo


def test_every_signature_and_determinant_is_knotinfos():
    table = load_knotinfo()
    for row, grid in list(zip(knotinfo().values(), table.grids, strict=True))[1:]:
        for diagram in Diagram.from_array(grid), Diagram.from_pd(json.loads(row["pd_notation"])):
            found = small_signature(diagram._to_grid(), diagram.size)
            assert found == (int(row["signature"]), int(row["determinant"])), row["name"]


@given(diagrams(max_size=14))
def test_moves_keep_the_signature_and_a_mirror_negates_it(diagram):
    expected = signature(diagram.to_array())
    assert signature(diagram.mirror().to_array()) == -expected
    assert {signature(diagram.apply(move).to_array()) for move in diagram.legal_moves()} == {expected}


@given(st.lists(st.integers(-2, 2), min_size=36, max_size=36))
def test_elimination_agrees_with_eigenvalues(entries):
    matrix = np.triu(np.reshape(entries, (6, 6)))
    matrix += np.triu(matrix, 1).T
    values = np.linalg.eigvalsh(matrix[1:, 1:])
    assert diagonalise(matrix, 1e9) == (np.sign(values.round(9)).sum(), round(abs(values.prod())))


def test_it_is_exact_past_64_bits():
    # Forty copies of 5_2, each on strands of its own, with a determinant of 7^40.
    word = [letter + 2 * copy * np.sign(letter) for copy in range(40) for letter in (1, 1, 1, 2, -1, 2)]
    diagram = Diagram.from_braid(word)
    assert small_signature(diagram._to_grid(), diagram.size) == (0, -1)
    assert signature(diagram.to_array()) == -80


def test_a_huge_knot_is_refused():
    with pytest.raises(ValueError, match="too complex for its signature"):
        signature(Diagram.from_braid([1, -2] * 700).to_array())


def test_fox_milnor_passes_every_slice_knot_and_few_others():
    table = load_knotinfo()
    forbidden = np.array([forbids_slice(Diagram.from_array(grid).alexander()) for grid in table.grids])
    assert not forbidden[table.slice_genera[:, 0] == 0].any()
    assert forbidden[table.slice_genera[:, 0] > 0].mean() > 0.97


@given(st.lists(st.integers(-9, 9), max_size=6))
def test_fox_milnor_passes_every_norm(coefficients):
    factor = [*coefficients, 1 - sum(coefficients)]
    assert not forbids_slice(np.convolve(factor, factor[::-1]).tolist())
