import json

import numpy as np
import pytest
import regina
from hypothesis import given
from oracles import diagrams, knotinfo

from knotgym import KNOT_NAMES, Diagram, sample
from knotgym.invariants.alexander import alexander
from knotgym.invariants.determinant import LARGEST_PRIME, fingerprint_of


def normalised(coefficients):
    coefficients = np.trim_zeros(np.array(coefficients, object)).tolist()
    return tuple(sum(coefficients) * coefficient for coefficient in coefficients)


def regina_alexander(diagram):
    if not diagram.to_pd():
        return (1,)
    link = regina.Link.fromPD(diagram.to_pd())
    polynomial = link.alexander()
    return normalised([int(str(polynomial[power])) for power in range(polynomial.degree() + 1)])


def test_knotinfo_agrees():
    rows = [row for row in list(knotinfo().values())[1::7] if row["alexander_polynomial_vector"]]
    assert len(rows) > 400
    for row in rows:
        expected = normalised(json.loads(row["alexander_polynomial_vector"])[2:])
        assert alexander(Diagram.from_pd(json.loads(row["pd_notation"])).to_array()) == expected


@given(diagrams(max_size=18))
def test_regina_agrees(diagram):
    assert alexander(diagram.to_array()) == regina_alexander(diagram)


@given(diagrams(max_size=30))
def test_the_fingerprint_is_a_value_of_the_polynomial(diagram):
    coefficients = alexander(diagram.to_array())
    powers = enumerate(coefficients, -(len(coefficients) // 2))
    value = sum(coefficient * pow(31_415_926, power, LARGEST_PRIME) for power, coefficient in powers)
    assert fingerprint_of(diagram.to_array()) == min(value % LARGEST_PRIME, -value % LARGEST_PRIME)


def test_large_scrambles_keep_their_polynomial():
    for rows, label in zip(*sample(20, size=400, moves=20_000, seed=0), strict=True):
        assert alexander(rows) == Diagram.from_name(KNOT_NAMES[label]).alexander()


def test_a_high_degree():
    assert Diagram.from_braid([1] * 201).alexander() == (1, -1) * 100 + (1,)


def test_coefficients_beyond_64_bits_are_exact():
    word, expected = [], np.array([1], object)
    for summand in range(40):  # figure-eight knots side by side
        word += [2 * summand + 1, -2 * summand - 2] * 2
        expected = np.convolve(expected, np.array([-1, 3, -1], object))
    assert max(expected) > 2**64
    assert Diagram.from_braid(word).alexander() == tuple(expected)


def test_a_hopeless_knot_is_refused():
    rng = np.random.default_rng(0)
    columns = rng.permutation(3000)
    with pytest.raises(ValueError, match="too complex"):
        alexander(np.array([columns, np.roll(columns, 1)])[:, rng.permutation(3000)])
