import hashlib
import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import regina
from oracles import jones, knotinfo

from knotgym import KNOT_NAMES, Diagram, knot_names, parse
from knotgym.invariants.determinant import fingerprint_of
from knotgym.search.table_neighbours import load_neighbours, survey
from knotgym.table.knotinfo import load_knotinfo
from knotgym.table.minimal_diagrams import load_minimal_diagrams

SCRIPTS = Path(__file__).parents[2] / "scripts"
SCRIPT = runpy.run_path(str(SCRIPTS / "build_table.py"))


def test_names_sizes_and_chirality_are_knotinfos():
    assert list(KNOT_NAMES) == list(knotinfo())[:250]
    assert KNOT_NAMES[35] == "8_21"
    for name in KNOT_NAMES[1:]:
        diagram, row = Diagram.from_name(name), knotinfo()[name]
        assert diagram.size == int(row["arc_index"])
        assert jones(diagram) == jones(json.loads(row["pd_notation"])), name


@pytest.mark.parametrize("name", ["9_42", "10_48", "10_71", "10_91", "10_104", "10_125"])
def test_chirality_that_jones_cannot_see(name):
    signature, diagram = SCRIPT["oriented_signature"], Diagram.from_name(name)
    expected = signature(json.loads(knotinfo()[name]["pd_notation"]))
    assert signature(diagram.to_pd()) == expected != signature(diagram.mirror().to_pd())


def test_the_script_rebuilds_the_tables():
    table, rows = load_knotinfo(), list(knotinfo().values())
    assert table.names.tolist() == list(knotinfo())
    assert table.unknotting_numbers.tolist() == [SCRIPT["bounds"](row["unknotting_number"]) for row in rows]
    assert table.slice_genera.tolist() == [SCRIPT["bounds"](row["smooth_four_genus"]) for row in rows]
    assert table.mirroring.tolist() == list(map(SCRIPT["mirroring"], rows))
    assert all(map(np.array_equal, survey(), load_neighbours()))
    for index in [*range(250), *range(250, len(rows), 97)]:
        diagram = Diagram.from_array(table.grids[index])
        assert diagram == Diagram(*SCRIPT["minimal_grid"](rows[index]))
        assert diagram == Diagram.from_name(rows[index]["name"])
        assert table.fingerprints[index] == fingerprint_of(diagram.to_array())


def test_the_script_finds_the_minimal_diagrams_and_regina_and_snappy_agree(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    script, table = runpy.run_path(str(SCRIPTS / "build_minimal_diagrams.py")), load_minimal_diagrams()
    assert np.array_equal(np.unique(table.images // 2), np.arange(1, 12_966))
    for name in ("10_161", "11n_34", "11n_42", "13a_1000", "13n_1000"):
        knot = knot_names().index(name)
        own = table.images // 2 == knot
        entries = dict(zip(table.codes[own].tolist(), table.images[own].tolist(), strict=True))
        assert script["images_of"](knot) == entries
        script["check_entry"](*max(entries.items()), script["oriented_signature"])
    for entry in zip(table.codes[::500].tolist(), table.images[::500].tolist(), strict=True):
        script["check_entry"](*entry)


def test_what_stored_certificates_rest_on_has_not_changed():
    arrays = load_knotinfo().grids, *load_minimal_diagrams()
    assert hashlib.sha256(b"".join(map(np.ndarray.tobytes, arrays))).hexdigest()[:16] == "acbb80f53c739eba"


def test_knot_names_are_knotinfos():
    assert knot_names() == tuple(knotinfo())
    assert (knot_names(10), knot_names(2)) == (KNOT_NAMES, ("0_1",))
    with pytest.raises(ValueError, match="max_crossings"):
        knot_names(14)


@pytest.mark.parametrize(
    "text", ["11n34", "K11n34", "k11n_34", " 11N_34 ", "$11n_{34}$", "11n₃₄", "0_1#11n_34", "m11n_34*"]
)
def test_a_name_has_many_spellings(text):
    assert parse(text) == Diagram.from_name("11n_34")


@pytest.mark.parametrize("text", ["3_1#m5_2#11a_7", "trefoil # 5_2* # K11a7", r"3_1 \# m5_{2} ♯ 11a_7"])
def test_a_sum_is_drawn_on_a_minimal_grid(text):
    product, diagram = regina.Link(1), parse(text)
    for name in ("3_1", "5_2", "11a_7"):
        term = regina.Link.fromPD(json.loads(knotinfo()[name]["pd_notation"]))
        if name == "5_2":
            term.reflect()
        product.composeWith(term)
    assert (diagram.size, jones(diagram)) == (5 + 7 + 13 - 4, str(product.jones()))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("8_22", "end at 8_21"),
        ("3_1#K11n186", "end at 11n_185"),
        ("11_3", "alternates"),
        ("granny", "0_1 to 10_165"),
        ("K8a14", "0_1 to 10_165"),
        ("K4_1", "0_1 to 10_165"),
        ("14n_1", "to 13n_5110"),
        ("3_1#", "no such knot as ''"),
        ("#".join(["13a_1"] * 24_000), "over the limit"),
    ],
    ids=range(9),
)
def test_unknown_names_are_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        Diagram.from_name(name)
