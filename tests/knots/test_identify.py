import json
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import astuple
from oracles import knotinfo

from knotgym import KNOT_NAMES, Certificate, Diagram, identify, sample
from knotgym.codes.text import read_code
from knotgym.grid.crossings import tb_difference
from knotgym.grid.moves import translate
from knotgym.grid.symmetry import SYMMETRIES, load_image
from knotgym.knots.identify import identify_many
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


@pytest.mark.parametrize(
    ("code", "candidate"),
    [
        (knotinfo_pd("11n_34"), "0_1"),
        ("braid: 1 1 1 2 2 2", "8_20"),
        ("braid: 1 1 1 -2 -2 -2", "8_20"),
        ("braid: 1 1 1 2 -3 2 -3", "8_21"),
    ],
    ids=["Conway", "granny", "square", "3_1#4_1"],
)
def test_a_look_alike_is_only_a_candidate(code, candidate):
    found = identify(code)
    assert (found.name, found.mirrored) == (None, None)
    assert candidate in found.candidates
    assert found.certificate.verify().name is None


def test_knots_outside_the_table_get_no_name_and_only_true_candidates():
    polynomials = {name: Diagram.from_name(name).alexander() for name in KNOT_NAMES}
    for found in identify_many(map(knotinfo_pd, list(knotinfo())[250:3000:5]), effort=0.02):
        polynomial, size = found.diagram.alexander(), found.diagram.size
        alike = [name for name in KNOT_NAMES if polynomials[name] == polynomial]
        assert found.name is None
        assert found.candidates == [name for name in alike if Diagram.from_name(name).size <= size]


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
