import json

import numpy as np
import pytest
import regina
import spherogram
from hypothesis import given
from oracles import diagrams, jones, knotinfo, link_diagrams

import knotgym
from knotgym import Diagram
from knotgym.grid.crossings import count_crossings


@given(link_diagrams())
def test_the_writhe_is_reginas(diagram):
    pd = diagram.to_pd()
    if len(pd) == count_crossings(diagram.to_array()):  # no kink was added
        assert diagram.writhe() == regina.Link.fromPD(pd).writhe()


@pytest.mark.parametrize("name", ["3_1", "5_2", "8_19", "9_46", "10_132"])
def test_minimal_grids_have_knotinfos_maximal_tb(name):
    diagram = Diagram.from_name(name)
    numbers = diagram.thurston_bennequin(), diagram.mirror().thurston_bennequin()
    assert knotinfo()[name]["thurston_bennequin_number"] == "[{}][{}]".format(*numbers)


@given(diagrams())
def test_stabilisations_change_the_legendrian_numbers_as_they_should(diagram):
    tb, rotation = diagram.thurston_bennequin(), diagram.rotation_number()
    changes = {
        (after.thurston_bennequin() - tb, after.rotation_number() - rotation)
        for after in (diagram.apply(move) for move in diagram.legal_moves() if move.kind.startswith("stab"))
    }
    assert changes == {(0, 0), (-1, 1), (-1, -1)}
    assert Diagram(diagram.o, diagram.x).rotation_number() == -rotation
    assert (tb + rotation) % 2 == 1


def test_the_rotation_number_counts_downward_cusps():
    # Both of the first row's cusps, and one other, are passed on the way down; the fourth on the way up.
    once = Diagram([0, 1], [1, 0]).apply(knotgym.Move("stabilise_x_nw", 0))
    assert (once.x, once.o, once.thurston_bennequin(), once.rotation_number()) == (
        (1, 0, 2),
        (2, 1, 0),
        -2,
        1,
    )


@given(diagrams(max_size=12))
def test_a_braid_word_closes_to_the_knot(diagram):
    word = diagram.to_braid()
    assert Diagram.from_braid(word).jones() == diagram.jones()
    if word:
        pd = spherogram.Link(braid_closure=word).PD_code(min_strand_index=1)
        assert jones(pd) == jones(diagram)


@pytest.mark.parametrize("name", knotgym.KNOT_NAMES[1::9])
def test_a_dt_code_is_of_the_diagram(name):
    diagram = Diagram.from_pd(json.loads(knotinfo()[name]["pd_notation"]))
    code = diagram.to_dt()
    assert regina.Link.fromDT(code).knotSig() == regina.Link.fromPD(diagram.to_pd()).knotSig()
    if diagram.writhe() > -len(code):
        assert Diagram.from_dt(code).jones() == diagram.jones()


def test_the_unknot_has_empty_codes_and_links_have_none():
    unknot, hopf = Diagram.from_name("0_1"), Diagram.from_braid([1, 1], links=True)
    assert unknot.to_dt() == unknot.to_braid() == []
    assert Diagram.from_dt([]) == Diagram.from_braid([])
    for method in hopf.to_dt, hopf.to_braid, hopf.signature, hopf.determinant:
        with pytest.raises(ValueError, match="link of 2"):
            method()


def test_a_table_of_scrambled_knots_has_knotinfos_values():
    grids, labels = knotgym.sample(60, 35, seed=0)
    table = knotgym.invariant_table(grids, threads=2)
    for index, label in enumerate(labels.tolist()):
        if label:
            row = knotinfo()[knotgym.KNOT_NAMES[label]]
            assert [table[name][index] for name in ("signature", "determinant")] == [
                int(row[name]) for name in ("signature", "determinant")
            ]
            lowest, highest, *expected = json.loads(row["jones_polynomial_vector"])
            assert [table[f"jones_{power}"][index] for power in range(lowest, highest + 1)] == expected
        assert table["writhe"][index] == Diagram.from_array(grids[index]).writhe()
    assert {column.dtype for column in table.values()} == {np.dtype(np.int64)}


def test_a_tables_columns():
    table = knotgym.invariant_table(["3_1", "0_1"], "alexander")
    assert {key: column.tolist() for key, column in table.items()} == {
        "alexander_0": [-1, 1],
        "alexander_1": [1, 0],
    }
    lucas = [2, 1]
    while len(lucas) <= 104:
        lucas.append(lucas[-1] + lucas[-2])
    huge = knotgym.invariant_table([Diagram.from_braid([1, -2] * 52)], ["determinant"])
    assert huge["determinant"].tolist() == [lucas[104] - 2]
    assert knotgym.invariant_table([], ["signature"])["signature"].shape == (0,)
    with pytest.raises(ValueError, match="unknown invariant 'genus'"):
        knotgym.invariant_table(["3_1"], ["genus"])
