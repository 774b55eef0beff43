"""DT, Gauss, braid and grid codes against KnotInfo, Regina and SnapPy."""

import itertools
import json

import numpy as np
import oracles
import pytest
import regina
import spherogram
from hypothesis import given
from hypothesis import strategies as st

import knotgym
from knotgym import Diagram, parse
from knotgym.codes.gauss import dt_layout, gauss_layout


@pytest.fixture(scope="module")
def knotinfo():
    return list(oracles.knotinfo().values())[1:]


def link(diagram):
    return regina.Link.fromPD(diagram.to_pd())


def jones(knot):
    return str(knot.jones(regina.Algorithm.Treewidth))


def both_jones(knot):
    mirror = regina.Link(knot)
    mirror.reflect()
    return {jones(knot), jones(mirror)}


def summed(*names):
    knot = link(Diagram.from_name(names[0]))
    for name in names[1:]:
        knot.composeWith(link(Diagram.from_name(name)))
    return knot


def test_knotinfo_columns_give_the_knot_of_its_pd_code(knotinfo):
    for entry in knotinfo[:249] + knotinfo[249::100]:
        expected = regina.Link.fromPD(json.loads(entry["pd_notation"]))
        for kind in ("dt", "gauss"):
            found = link(parse(entry[f"{kind}_notation"], kind))
            assert found.size() == expected.size()
            assert jones(found) in both_jones(expected), entry["name"]
        words = json.loads(entry["braid_notation"])
        assert jones(link(Diagram.from_braid(words))) == jones(expected)
        for word in words if isinstance(words[0], list) else [words]:
            found = link(Diagram.from_braid(word))
            assert (found.size(), jones(found)) == (len(word), jones(expected)), entry["name"]


def test_knotinfo_grids_keep_their_chirality(knotinfo):
    for entry in knotinfo[:249]:
        expected = regina.Link.fromPD(json.loads(entry["pd_notation"]))
        assert jones(link(parse(entry["grid_notation"]))) == jones(expected), entry["name"]


@pytest.mark.parametrize("crossings", range(1, 8))
def test_exactly_the_dt_codes_that_regina_realises_are_laid_out(crossings):
    for code in itertools.permutations(range(2, 2 * crossings + 1, 2)):
        try:
            expected = regina.Link.fromDT(list(code))
        except regina.InvalidArgument:
            with pytest.raises(ValueError, match="not realisable"):
                dt_layout(code)
            continue
        layout = dt_layout(code)
        found = regina.Link.fromPD((layout.pd() + 1).tolist())
        assert found.isClassical()
        assert layout.free_summands() or jones(found) in both_jones(expected)


@given(st.integers(1, 7).flatmap(lambda n: st.permutations([*range(-n, 0), *range(1, n + 1)])))
def test_exactly_the_gauss_codes_that_regina_realises_are_laid_out(code):
    try:
        regina.Link.fromGauss(code)
    except regina.InvalidArgument:
        with pytest.raises(ValueError, match="not realisable"):
            gauss_layout(code)
    else:
        assert regina.Link.fromPD((gauss_layout(code).pd() + 1).tolist()).isClassical()


def test_what_regina_prints_of_scrambled_diagrams_reads_back():
    for rows in knotgym.sample(60, size=14, moves=300, symmetry=True, seed=1)[0]:
        knot = link(Diagram.from_array(rows))
        for exact in (knot.signedGauss(), knot.orientedGauss(), knot.pd(), knot.pdData(), knot):
            assert link(parse(exact)).sig(False) == knot.sig(False)
        for found in (Diagram.from_gauss(knot.gauss()), Diagram.from_dt(knot.dt())):
            assert jones(link(found)) in both_jones(knot)


def test_what_snappy_prints_reads_back():
    knot = spherogram.Link("8_19")
    expected = regina.Link.fromPD(knot.PD_code(min_strand_index=1))
    for exact in (knot, knot.PD_code(), str(knot.PD_code()), knot.PD_code(KnotTheory=True)):
        assert jones(link(Diagram.from_pd(exact))) == jones(expected)
    assert jones(link(Diagram.from_braid(knot.braid_word()))) == jones(expected)
    for code in (knot.DT_code(), str(knot.DT_code()), knot.DT_code(DT_alpha=True)):
        assert jones(link(Diagram.from_dt(code))) in both_jones(expected)
    for flipped in (str(knot.DT_code(flips=True)), knot.DT_code(DT_alpha=True, flips=True)):
        with pytest.raises(ValueError, match="give the PD code"):
            Diagram.from_dt(flipped)


@pytest.mark.parametrize("name", ["3_1", "4_1", "5_2", "8_19", "9_44", "K11n34"])
def test_snappys_dt_code_needs_no_label_and_is_drawn_as_snappy_draws_it(name):
    code = spherogram.Link(name).DT_code()
    expected = regina.Link.fromPD(spherogram.DTcodec(code).link().PD_code(min_strand_index=1))
    assert link(parse(code)).sig(False) == link(parse(str(code))).sig(False)
    assert jones(link(parse(code))) == jones(expected)


def test_signs_and_positive_letters_give_the_right_handed_trefoil():
    right = jones(regina.ExampleLink.trefoilRight())
    assert jones(link(Diagram.from_braid([1, 1, 1]))) == right
    assert jones(link(Diagram.from_gauss([1, -2, 3, -1, 2, -3], signs=[1, 1, 1]))) == right
    assert jones(link(Diagram.from_gauss([1, -2, 3, -1, 2, -3], signs=[-1, -1, -1]).mirror())) == right
    with pytest.raises(ValueError, match="not planar"):
        Diagram.from_gauss([1, -2, 3, -1, 2, -3], signs=[1, 1, -1])


@pytest.mark.parametrize("names", [("3_1", "3_1"), ("5_2", "4_1", "3_1"), ("8_17", "3_1")])
def test_a_sum_that_could_be_two_knots_is_refused_unless_it_has_signs(names):
    knot = summed(*names)
    for code in (f"DT: {knot.dt()}", f"Gauss: {knot.gauss()}"):
        with pytest.raises(ValueError, match="give the PD code"):
            parse(code)
    assert jones(link(parse(knot.signedGauss()))) == jones(knot)


@pytest.mark.parametrize("names", [("3_1", "4_1"), ("5_2", "4_1"), ("6_3", "8_19", "4_1")])
def test_a_sum_with_one_chiral_summand_is_one_knot_up_to_mirror_image(names):
    knot = summed(*names)
    assert jones(link(Diagram.from_dt(knot.dt()))) in both_jones(knot)


def test_an_unknotted_summand_is_no_ambiguity():
    assert Diagram.from_dt([4, 6, 2, 10, 12, -8]).alexander() == (1, -1, 1)


def test_large_codes_keep_every_crossing():
    word = np.tile([1, -2], 10_000)
    pd = Diagram.from_braid(word).to_pd()
    assert len(pd) == len(word)
    visits = np.empty(2 * len(pd), np.int64)
    for crossing, (under, b, _, d) in enumerate(pd, 1):
        visits[under - 1], visits[(b if b % len(visits) + 1 == d else d) - 1] = -crossing, crossing
    assert len(Diagram.from_gauss(visits).to_pd()) == len(word)
