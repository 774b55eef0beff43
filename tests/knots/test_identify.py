import json
import math
from pathlib import Path

import numpy as np
import pytest
import regina
import snappy
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple
from oracles import jones, knotinfo

from knotgym import KNOT_NAMES, Certificate, Diagram, identify, knot_names, parse, sample
from knotgym.codes.text import read_code
from knotgym.compiled.rng import spawn_seeds
from knotgym.grid.crossings import tb_difference
from knotgym.grid.moves import translate
from knotgym.grid.scramble import rollouts
from knotgym.grid.symmetry import SYMMETRIES, load_image
from knotgym.knots.identify import identify_many
from knotgym.passes.lookup import UNKNOWN
from knotgym.search import factoring
from knotgym.search.table_neighbours import key_of
from knotgym.table.small_knots import AMPHICHIRAL


def knotinfo_pd(name):
    return json.loads(knotinfo()[name]["pd_notation"] or "[]")


def test_the_amphichiral_knots_are_knotinfos():
    listed = {name for name in KNOT_NAMES if "amphicheiral" in knotinfo()[name]["symmetry_type"]}
    assert listed | {"0_1"} == AMPHICHIRAL


@pytest.mark.parametrize("mirrored", [False, True])
def test_every_table_knot_is_named_from_its_pd_code(mirrored):
    for name in KNOT_NAMES:
        found = identify([[a, d, c, b] if mirrored else [a, b, c, d] for a, b, c, d in knotinfo_pd(name)])
        assert (found.name, found.candidates) == (name, [name])
        assert found.mirrored == (None if name in AMPHICHIRAL else mirrored)
        assert astuple(found.certificate.verify()) == (name == "0_1", name, found.mirrored)


def test_every_table_knot_is_named_from_deep_scrambles():
    grids = np.concatenate(
        [sample(2, 40, 50_000, knots=name, symmetry=True, seed=0)[0] for name in KNOT_NAMES]
    )
    assert [found.name for found in identify_many(grids)] == np.repeat(KNOT_NAMES, 2).tolist()


def scrambled(diagram, seed, growth=20):
    grids, rows = np.empty((1, 2, diagram.size + growth), np.int16), diagram.to_array()[None]
    sizes, seeds = np.array([diagram.size], np.int32), spawn_seeds(seed, 1)
    rollouts(rows, sizes, grids.shape[2], 20_000, True, False, seeds, grids, np.empty(1, np.int64))
    return Diagram.from_array(grids[0])


def proved(found):
    return Certificate.from_json(found.certificate.to_json()).verify()


@pytest.mark.parametrize("mirrored", [False, True])
def test_all_of_knotinfos_codes_are_named_with_their_chirality(mirrored):
    names = knot_names()[1:]
    codes = [np.array(knotinfo_pd(name))[:, [0, 3, 2, 1] if mirrored else [0, 1, 2, 3]] for name in names]
    results = identify_many(codes)
    assert [found.factors for found in results] == [
        [(name, None if "amphi" in knotinfo()[name]["symmetry_type"] else mirrored)] for name in names
    ]
    for found, code in zip(results[::100], codes[::100], strict=True):
        assert (proved(found).name, proved(found).mirrored) == (found.name, found.mirrored)
        assert found.certificate == identify(code).certificate


def test_the_grid_of_every_name_is_named_back():
    assert tuple(found.name for found in identify_many(knot_names())) == knot_names()
    assert not any(found.mirrored for found in identify_many(knot_names()[::7]))


@pytest.mark.parametrize(
    "name", ["11n_34", "11n_42", "11n_41", "11n_47", "12n_56", "12n_57", "11a_19", "11a_25"]
)
def test_mutants_are_told_apart(name):
    for seed in range(10):
        found = identify(scrambled(Diagram.from_name("m" * (seed % 2) + name), seed), seed)
        assert (found.name, found.mirrored, proved(found).name) == (name, bool(seed % 2), name)


@given(
    st.lists(st.tuples(st.integers(1, 12_965), st.booleans()), min_size=2, max_size=5), st.integers(0, 999)
)
def test_a_scrambled_sum_comes_apart(terms, seed):
    terms = [(knot_names()[knot], mirrored) for knot, mirrored in sorted(terms)]
    diagram = Diagram.from_name("#".join("m" * mirrored + name for name, mirrored in reversed(terms)))
    found = identify(scrambled(diagram, seed), seed)
    assert found.name == proved(found).name == "#".join(name for name, _ in terms)
    assert all(ours in (term, (term[0], None)) for ours, term in zip(found.factors, terms, strict=True))


def test_the_granny_and_the_square_knot_differ_in_their_factors():
    granny, square = identify("braid: 1 1 1 2 2 2"), identify("braid: 1 1 1 -2 -2 -2")
    assert (granny.name, granny.mirrored, granny.candidates) == (square.name, None, ["3_1#3_1"])
    assert (granny.factors, square.factors) == ([("3_1", False)] * 2, [("3_1", False), ("3_1", True)])


def test_knots_of_fourteen_crossings_get_no_name_and_a_sum_with_one_gets_its_other_factor():
    knots = [*(f"K14a{k}" for k in range(1, 19_536, 400)), *(f"K14n{k}" for k in range(1, 27_436, 200))]
    for seed, name in enumerate(knots):
        link = regina.Link.fromPD(snappy.Link(name).PD_code(min_strand_index=1))
        for found in identify_many([link.pdData(), scrambled(parse(link), seed)]):
            assert (found.name, found.factors, found.is_unknot, proved(found).is_unknot) == (
                None,
                [],
                False,
                False,
            )
            for candidate in map(Diagram.from_name, found.candidates):
                assert candidate.alexander() == found.diagram.alexander()
                assert jones(found.diagram) in (jones(candidate), jones(candidate, mirrored=True))
        link.composeWith(regina.Link.fromPD(knotinfo_pd("5_2")))
        found = identify(scrambled(parse(link), seed))
        assert (found.name, found.factors, found.candidates) == (None, [("5_2", False)], [])
        assert str(proved(found)) == "5_2 (as in the table) # ?"


def test_an_unproved_table_knot_is_among_the_candidates(monkeypatch):
    monkeypatch.setattr(factoring, "look_up", lambda *_: UNKNOWN)
    assert identify("m11n_34").candidates == ["11n_34", "11n_42"]


def test_a_large_diagram_is_shrunk_as_a_grid_first(monkeypatch):
    monkeypatch.setattr(factoring, "_SMALL_PASSES", 20)
    found = identify(scrambled(Diagram.from_name("12n_242#m3_1"), 0))
    assert (found.factors, proved(found).name) == ([("3_1", True), ("12n_242", False)], "3_1#12n_242")
    assert len(found.certificate.moves) > 0


def test_the_largest_sum_is_named():
    found = identify("braid: " + " ".join(f"{i} {i} {i}" for i in range(1, 33_334)))
    assert found.factors == [("3_1", False)] * 33_333


def test_an_array_of_codes_is_copied_and_its_bad_rows_are_named():
    pds = np.array([knotinfo_pd("11n_34"), knotinfo_pd("11a_1")])
    pds[1, 0] = np.roll(pds[1, 0], 1)  # a crossing change, after which it is no minimal diagram
    results, expected = identify_many(pds), [identify(pd).certificate for pd in pds]
    pds[1, 0, 0] = pds[0, 0, 0] = 99
    assert [found.certificate for found in results] == expected
    for codes in (pds[::-1], [knotinfo_pd("3_1"), [[1, 2], [3], [4]]][::-1]):
        with pytest.raises(ValueError, match="code 0: "):
            identify_many(codes)
    assert identify_many(pds[:0]) == []


def test_limits_end_an_endless_search_and_a_name_does_too(monkeypatch):
    monkeypatch.setattr(factoring, "_SMALL_PASSES", 20)
    assert identify(scrambled(Diagram.from_name("13n_9"), 0), effort=math.inf).name == "13n_9"
    found = identify(snappy.Link("K14n100"), effort=math.inf, time_limit=0.05)
    assert (found.name, found.timed_out) == (None, True)


def test_a_dt_code_of_a_sum_is_named_without_chirality():
    found = identify(f"DT: {Diagram.from_name('12a_427#3_1').to_dt()}")  # the first is its own mirror image
    assert proved(found).factors == (("3_1", None), ("12a_427", None))
    with pytest.raises(ValueError, match="which mirror image"):
        identify(f"DT: {Diagram.from_name('8_17#3_1').to_dt()}")  # which is so only if it turns back


@pytest.mark.parametrize("code", ["dt: 4 6 2", "gauss: 1 -2 3 -1 2 -3"])
def test_a_code_without_chirality_gives_none(code):
    assert (identify(code).name, identify(code).mirrored) == ("3_1", None)


def test_keys_tell_table_knots_apart_and_ignore_symmetry():
    keys = set()
    for knot in map(Diagram.from_name, KNOT_NAMES):
        grid, seen = knot._to_grid(), set()
        for symmetry in range(SYMMETRIES):
            load_image(grid, knot.to_array(), knot.size, symmetry)
            translate(grid, knot.size, symmetry % 2, symmetry)
            seen.add((key_of(grid, knot.size), tb_difference(grid, knot.size)))
        assert len(seen) == 1
        keys.add(seen.pop()[0])
    assert len(keys) == len(KNOT_NAMES)


def test_knotinfos_dt_codes_are_drawn_as_its_own_knots():
    for name in KNOT_NAMES[1:]:
        found = identify(Diagram.from_dt(knotinfo()[name]["dt_notation"]))
        assert (found.name, bool(found.mirrored)) == (name, name == "10_71")  # whose two codes disagree


def test_the_knot_atlas_spelling_claims_no_chirality():
    assert identify("3_1").mirrored is False
    assert (
        identify("K11n34").factors == identify("Knot[11, NonAlternating, 34]").factors == [("11n_34", None)]
    )
    assert identify("Knot[11,Alternating,34]").name == "11a_34"
    for code in ("Knot[3,1]", read_code("Knot(3, 1)").labelled()):
        assert astuple(identify(code).certificate.verify()) == (False, "3_1", None)


def test_stored_certificates_of_atlas_names_and_mirrored_dt_drawings_verify():
    stored = Path(__file__).parent.parent / "fixtures" / "certificates-v1-chirality.jsonl"
    assert [astuple(Certificate.from_json(line).verify()) for line in stored.read_text().splitlines()] == [
        (False, "3_1", False),
        (False, "8_19", False),
        (False, "3_1", None),
        (False, "8_19", None),
        (False, None, None),
    ]
