import random
import re

import numpy as np
import pytest
import regina
import spherogram
from hypothesis import given
from oracles import diagrams, knotinfo, link_diagrams

from knotgym import Diagram
from knotgym.invariants.jones import _POINT, jones, jones_along, jones_fingerprints, jones_shows_knotted
from knotgym.knots.diagram import _sweeps
from knotgym.table.knotinfo import load_knotinfo


def reginas(diagram):
    """Its variable is the square root of t, with the sign that makes the unlink of two -x - 1/x."""
    polynomial = regina.Link.fromPD(diagram.to_pd()).jones(regina.Algorithm.Treewidth)
    powers = range(polynomial.minExp(), polynomial.maxExp() + 1)
    return {power / 2: int(str(polynomial[power])) for power in powers if polynomial[power] != 0}


def read_polynomial(text):
    """Such as "t^(-2)- 4/t^7+ 1-3*t"."""
    terms = re.findall(r"(?=.)([+-]?)(\d*)([*/]?)(t?)(?:\^\(?(-?\d+)\)?)?", text.replace(" ", ""))
    return {
        int(power or bool(t)) * (-1 if operator == "/" else 1): int(sign + (digits or "1"))
        for sign, digits, operator, t, power in terms
    }


def test_every_polynomial_is_knotinfos():
    for row, grid in list(zip(knotinfo().values(), load_knotinfo().grids, strict=True))[1:]:
        rows = Diagram.from_array(grid).to_array()
        assert jones(rows) == read_polynomial(row["jones_polynomial"]), row["name"]
        assert jones_shows_knotted(rows)


@given(link_diagrams(max_size=12))
def test_links_agree_with_regina(diagram):
    assert diagram.jones() == reginas(diagram)


@given(diagrams(max_size=16))
def test_fingerprints_are_values_of_the_polynomial(diagram):
    rows = diagram.to_array()
    for value, side in zip(jones_fingerprints(rows), (-2, 2), strict=True):
        assert (value - sum(c * pow(_POINT, side * p, 2**64) for p, c in jones(rows).items())) % 2**64 == 0
    assert jones_fingerprints(diagram.mirror().to_array()) == jones_fingerprints(rows)[::-1]
    assert jones_shows_knotted(rows) == (jones(rows) != {0: 1})


@given(link_diagrams(max_size=16))
def test_any_order_of_crossings_gives_the_same_polynomial(diagram):
    for sweep in _sweeps(diagram):
        assert jones_along(sweep) == jones(diagram.to_array())


def test_a_knot_too_wide_for_its_rows_agrees_with_regina():
    random.seed(3)
    pd = spherogram.random_link(220, 1, alternating=True, simplify=None).PD_code(min_strand_index=1)
    diagram = Diagram.from_pd(pd)
    assert jones_fingerprints(diagram.to_array()) == (0, 0)
    assert diagram.jones() == reginas(diagram)


def test_it_is_exact_past_64_bits():
    diagram = Diagram.from_braid([1, -2] * 61)
    assert max(diagram.jones().values()) > 2**64
    assert diagram.jones() == reginas(diagram)


def test_the_widest_grid_has_a_fingerprint():
    unknot = Diagram([*range(12, 25), *range(12)], [*range(13, 25), *range(13)])
    wide = Diagram(
        [*range(12, 25), *range(12)], range(25)
    )  # the torus knot T(12, 13), whose polynomial is known
    terms = {0: 1, 13: -1, 14: -1, 25: 1}
    t = pow(_POINT, 2, 2**64)
    expected = t**66 * sum(c * t**p for p, c in terms.items()) // (1 - t * t) % 2**64
    assert expected in [value % 2**64 for value in jones_fingerprints(wide.to_array())]
    assert jones_fingerprints(unknot.to_array()) == (1, 1)


def test_a_huge_knot_is_refused_and_has_no_fingerprint():
    rows, columns = np.random.default_rng(0).permuted(np.tile(np.arange(150), (2, 1)), axis=1)
    diagram = Diagram(columns[np.argsort(rows)], np.roll(columns, 1)[np.argsort(rows)])
    assert jones_fingerprints(diagram.to_array()) == (0, 0)
    assert not jones_shows_knotted(diagram.to_array())
    with pytest.raises(ValueError, match="too complex for its Jones polynomial"):
        diagram.jones()
