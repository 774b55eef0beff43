import contextlib
import itertools
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import regina
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple
from oracles import jones

from knotgym import Certificate, Diagram, identify, parse, simplify, slice_genus, unknotting_number
from knotgym.codes import drawn_code
from knotgym.proofs.certificate import _digest_of
from knotgym.proofs.claims import Factors
from knotgym.proofs.factors import replay_steps
from knotgym.search import factoring, solver

STORED, STORED_2 = (
    (Path(__file__).parent.parent / "fixtures" / f"certificates-v{version}.jsonl").read_text().splitlines()
    for version in (1, 2)
)
MONSTER = regina.ExampleLink.monster().pdData()
TREFOIL = [[1, 5, 2, 4], [3, 1, 4, 6], [5, 3, 6, 2]]
GRANNY = "braid: 1 1 1 2 2 2"


def forged(certificate, **changes):
    """With a fresh sha256, so that only the mathematics can reject it."""
    fields = json.loads(certificate.to_json()) | changes
    del fields["sha256"]
    return json.dumps(fields | {"sha256": _digest_of(fields)})


def verdict(is_unknot=None, name=None, mirrored=None):
    return {"verdict": {"is_unknot": is_unknot, "name": name, "mirrored": mirrored}}


def test_stored_certificates_verify_without_the_simplifier(monkeypatch):
    monkeypatch.delattr(solver, "search_all")
    certificates = [Certificate.from_json(line) for line in STORED]
    assert [astuple(certificate.verify()) for certificate in certificates] == [
        (True, "0_1", None),
        (False, "5_2", None),
        (False, "4_1", None),
        (False, "3_1", True),
        (False, "8_19", False),
        (False, "3_1", False),
        (False, None, None),
        (False, None, None),
        (None, None, None),
    ]
    assert [certificate.to_json() for certificate in certificates] == STORED


def test_stored_certificates_outlive_a_new_layout(monkeypatch):
    lay_out, draw_layout = drawn_code.lay_out, drawn_code._draw_layout
    monkeypatch.setattr(
        drawn_code, "lay_out", lambda opposite: (lambda r: r.shape[1] - 1 - r[::-1, ::-1])(lay_out(opposite))
    )
    monkeypatch.setattr(
        drawn_code,
        "_draw_layout",
        lambda layout, chiral: draw_layout(
            layout if chiral else layout._replace(positive=~layout.positive), chiral
        ),
    )
    certificates = [Certificate.from_json(line) for line in STORED]
    redrawn = [parse(each.input) != Diagram(*each.start) for each in certificates]
    assert sum(redrawn) >= 5  # the other inputs are grids, or too symmetric to change
    for certificate in certificates:
        assert certificate.verify() == certificate.verdict


@pytest.mark.parametrize("code", [MONSTER, "DT: [4, 8, 10, 2, 6]", parse(GRANNY)], ids=["pd", "text", "grid"])
def test_a_certificate_survives_saving_and_reformatting(code):
    certificate = identify(code).certificate
    given = code.to_array().tolist() if isinstance(code, Diagram) else code
    text = json.dumps(json.loads(certificate.to_json()), indent=2, sort_keys=True)
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n"), text.encode("utf-16")):
        loaded = Certificate.from_json(saved)
        assert (loaded, loaded.input, loaded.verify()) == (certificate, given, certificate.verdict)


def test_a_certificate_does_not_share_the_users_array():
    pd = np.array(TREFOIL)
    certificate = simplify(pd).certificate
    pd[:] = 0
    assert certificate.input == TREFOIL


@pytest.mark.parametrize(
    ("code", "changes", "cause"),
    [
        (MONSTER, {"input": TREFOIL}, "not a drawing of the input"),
        (MONSTER, {"input": [MONSTER[0][1:] + MONSTER[0][:1], *MONSTER[1:]]}, "not a drawing of the input"),
        (TREFOIL, {"input": [[a, d, c, b] for a, b, c, d in TREFOIL]}, "not a drawing of the input"),
        (TREFOIL, {"input": "braid: 1 1"}, "input is not a knot"),
        (parse(GRANNY), {"input": {"x": [1, 0], "o": [0, 1]}}, "not the grid of the input"),
        (MONSTER, {"moves": []}, "do not reach the final grid"),
        ("3_1", {"moves": [0, 1, 4, 1]}, "move 2 is not legal"),
        ("3_1", {"moves": [6, 1]}, "move 1 is not legal"),
        ("3_1", {"moves": [0, 2]}, "move 1 is not legal"),
        ("3_1", {"moves": [2**31 - 1, 1]}, "move 1 is not legal"),
        ("3_1", {"moves": [4, 2**31 - 1]}, "does not fit"),
        ("3_1", {"moves": [8, 1] * 600_000}, "over the limit"),
        (TREFOIL, verdict(True), "end at size 5"),
        (TREFOIL, verdict(True, "3_1"), "the final grid proves"),
        (TREFOIL, verdict(False, "3_1", True), "the final grid proves"),
        ("dt: 4 6 2", verdict(False, "3_1", False), "the final grid proves"),
        (GRANNY, verdict(False, "8_20"), "not the table's diagram of 8_20"),
        (GRANNY, verdict(False, None, True), "names no knot"),
        (MONSTER, verdict(False), "no invariant shows it"),
        (MONSTER, verdict(1), "malformed"),
        (MONSTER, {"version": 3}, "newer than this release"),
        (MONSTER, {"format": "knotgym-weights"}, "not a knotgym certificate"),
        (MONSTER, {"note": "trust me"}, "unknown field"),
    ],
    ids=range(23),
)
def test_forgeries_are_rejected(code, changes, cause):
    with pytest.raises(ValueError, match=cause):
        Certificate.from_json(forged(simplify(code).certificate, **changes)).verify()


def test_even_a_harmless_alteration_is_noticed_and_cannot_be_saved_away():
    fields = json.loads(simplify(MONSTER).certificate.to_json())
    fields["moves"] += [0, 1, 1, 1]
    resaved = Certificate.from_json(json.dumps(fields)).to_json()
    with pytest.raises(ValueError, match="altered"):
        Certificate.from_json(resaved).verify()


@pytest.mark.parametrize(
    "text",
    ["", "[]", "null", STORED[0][:-20], "[" * 100_000, "[" + "[]," * 3_000_000 + "0]", b"\xff\x00\x80"],
    ids=range(7),
)
def test_other_files_are_refused(text):
    with pytest.raises(ValueError, match="certificate"):
        Certificate.from_json(text)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 200) | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from("xo"), inner),
    max_leaves=8,
)


@settings(max_examples=400)
@given(st.sampled_from(STORED), st.data())
def test_a_changed_value_is_refused_cleanly_or_leaves_a_true_proof(line, data):
    original = Certificate.from_json(line)
    fields = parent = json.loads(line)
    key = data.draw(st.sampled_from(list(fields)[:-1]))
    while isinstance(parent[key], list | dict) and parent[key] and data.draw(st.integers(0, 4)):
        parent = parent[key]
        key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
    parent[key] = data.draw(st.integers(-2, 200) | JSON)
    loaded = None
    with contextlib.suppress(ValueError):
        candidate = Certificate.from_json(forged(original, **fields))
        candidate.verify()
        loaded = candidate
    if loaded:
        assert jones(Diagram(*loaded.end)) == jones(Diagram(*original.end))
        assert all(
            claim in (None, true)
            for claim, true in zip(astuple(loaded.verdict), astuple(original.verdict), strict=True)
        )


def test_parsed_json_is_not_taken_for_text():
    with pytest.raises(ValueError, match="JSON text, not dict"):
        Certificate.from_json({"format": "knotgym-certificate"})


def test_stored_claims_of_the_second_version_verify_without_a_search(monkeypatch):
    monkeypatch.delattr(solver, "search_all")
    monkeypatch.delattr(factoring, "shrink")
    certificates = [Certificate.from_json(line) for line in STORED_2]
    assert [str(certificate.verify()) for certificate in certificates] == [
        "unknotting number at most 2",
        "unknotting number at most 1",
        "slice genus at most 0",
        "slice genus at most 2",
        "unlink of 3",
        "non-trivial link of 2",
        "knotted",
        "3_1 (as in the table)",
        "11n_42 (mirrored)",
        "3_1 # 4_1",
        "3_1 (as in the table) # 3_1 (mirrored) # 12n_242 (as in the table)",
        "5_2 (as in the table) # ?",
        "4_1 # 13n_9 (as in the table)",
    ]
    assert [certificate.to_json() for certificate in certificates] == STORED_2


def bound(claim, at_most):
    return {"version": 2, "verdict": {"claim": claim, "at_most": at_most}}


def link(components, is_unlink):
    return {"version": 2, "verdict": {"claim": "link", "components": components, "is_unlink": is_unlink}}


@pytest.mark.parametrize(
    ("search", "code", "changes", "cause"),
    [
        (unknotting_number, "3_1", verdict(True) | {"version": 1}, "may not use cross_"),
        (slice_genus, "6_1", verdict(True) | {"version": 1}, "may not use saddle_"),
        (slice_genus, "6_1", link(1, True), "may not use saddle_"),
        (slice_genus, "6_1", bound("unknotting_number", 5), "may not use saddle_"),
        (unknotting_number, "3_1", bound("slice_genus", 0), "may not use cross_"),
        (unknotting_number, "7_4", bound("unknotting_number", 1), "at most 2, not at most 1"),
        (slice_genus, "5_1", bound("slice_genus", 1), "at most 2, not at most 1"),
        (slice_genus, "5_1", bound("slice_genus", -1), "malformed"),
        (slice_genus, "5_1", bound("bridge_index", 2), "malformed"),
        (slice_genus, "5_1", {"version": 1}, "malformed"),
        (simplify, "3_1", bound("unknotting_number", 9), "not at the unknot's"),
        (slice_genus, "DT: 4 6 2", {"input": "DT: 4 6 2 10 12 8"}, "not a drawing"),
        (unknotting_number, "DT: 4 6 2 10 12 14 8", {"input": "DT: 4 6 2 10 12 14 8"}, "which mirror image"),
        (lambda code: simplify(code, links=True), "braid: 1 1", link(2, True), "the final grid proves"),
        (lambda code: simplify(code, links=True), "braid: 1 -1", link(2, False), "the final grid proves"),
        (lambda code: simplify(code, links=True), "braid: 1 -1", bound("slice_genus", 0), "not a knot"),
    ],
    ids=range(16),
)
def test_a_claim_allows_its_own_moves_and_counts_them_itself(search, code, changes, cause):
    with pytest.raises(ValueError, match=cause):
        Certificate.from_json(forged(search(code).certificate, **changes)).verify()


@settings(max_examples=300)
@given(st.sampled_from([STORED_2[0], STORED_2[1], STORED_2[3]]), st.data())
def test_no_change_of_a_move_proves_less_than_the_true_value(line, data):
    original = Certificate.from_json(line)
    moves, claim = json.loads(line)["moves"], json.loads(line)["verdict"]
    place = data.draw(st.sampled_from([i for i, number in enumerate(moves) if number < 0 or i % 9 == 0]))
    moves[place : place + data.draw(st.integers(0, 2))] = data.draw(
        st.lists(st.integers(-60, 99), max_size=2)
    )
    with pytest.raises(ValueError, match="move"):
        Certificate.from_json(
            forged(original, moves=moves, **bound(claim["claim"], claim["at_most"] - 1))
        ).verify()


JONES, TIDIED, MUTANT, DT_SUM, SUM, PARTIAL, FROM_GRID = map(Certificate.from_json, STORED_2[6:13])


def claim_of(certificate, **changes):
    return {"verdict": json.loads(certificate.to_json())["verdict"] | changes}


@pytest.mark.parametrize(
    ("certificate", "changes", "cause"),
    [
        (JONES, verdict(False) | {"version": 1}, "no invariant shows it"),
        (TIDIED, verdict(False, "3_1") | {"version": 1}, "not a drawing"),
        (TIDIED, {"input": "braid: -1 -1 -1 2 1 -1"}, "not a drawing"),
        (MUTANT, claim_of(MUTANT, factors=[["11n_34", True]]), "the steps prove 11n_42"),
        (MUTANT, claim_of(MUTANT, factors=[["11n_42", False]]), "the steps prove"),
        (MUTANT, claim_of(MUTANT, factors=[]), "not unknot"),
        (MUTANT, claim_of(MUTANT, steps=[]), "steps end before"),
        (MUTANT, claim_of(MUTANT, steps=[-2]), "prove undecided"),
        (MUTANT, claim_of(MUTANT, steps=[-2, -2]), "no summand"),
        (MUTANT, claim_of(MUTANT, steps=[0, 1, 0, -2]), "not a legal rerouting"),
        (MUTANT, claim_of(MUTANT, steps=[0, 1, 2**31 - 1]), "not a legal rerouting"),
        (MUTANT, claim_of(MUTANT, steps=[-3]), "not a legal rerouting"),
        (DT_SUM, claim_of(DT_SUM, factors=[["3_1", False], ["4_1", None]]), "the steps prove"),
        (DT_SUM, claim_of(DT_SUM, factors=[["3_1", True], ["4_1", None]]), "the steps prove"),
        (SUM, claim_of(SUM, factors=[["3_1", False], ["3_1", False], ["12n_242", False]]), "the steps prove"),
        (PARTIAL, claim_of(PARTIAL, is_whole=True), "the steps prove"),
    ],
    ids=range(16),
)
def test_forged_names_are_rejected(certificate, changes, cause):
    with pytest.raises(ValueError, match=cause):
        Certificate.from_json(forged(certificate, **changes)).verify()


@settings(max_examples=300)
@given(st.sampled_from([MUTANT, SUM, FROM_GRID]), st.data())
def test_no_change_of_a_step_proves_another_name(original, data):
    steps = list(original.verdict.steps)
    place = data.draw(st.integers(0, len(steps) - 1))
    steps[place : place + data.draw(st.integers(0, 2))] = data.draw(st.lists(st.integers(-3, 99), max_size=2))
    with contextlib.suppress(ValueError):
        proved = Factors.of(replay_steps(original.end, steps), True, ())
        assert Counter(proved.factors) <= Counter(original.verdict.factors)
        assert proved.name in (None, original.verdict.name)


def test_a_sum_hidden_in_a_dt_code_cannot_borrow_the_bound_of_another_chirality():
    gauss = [1, -2, 3, -1, 2, -3, 4, -5, 6, -4, 5, -6]
    granny = regina.Link.fromPD(Diagram.from_gauss(gauss, [1] * 6).to_pd())
    strands = [granny.crossing(index).strand(level) for index in range(6) for level in range(2)]
    moves = itertools.product(strands, range(2), strands, range(2))
    overlaps = [link for move in moves if (link := granny.withR2(*move)) is not None]
    codes = [f"DT: {link.dt()}" for link in overlaps]
    hidden = next(code for code in codes if not drawn_code.draw_code(code).free_summands)
    square = slice_genus(Diagram.from_gauss(gauss, [1] * 3 + [-1] * 3)).certificate
    assert (square.verdict.at_most, slice_genus(hidden).lower) == (0, 2)
    with pytest.raises(ValueError, match="not a drawing of the input"):
        Certificate.from_json(forged(square, input=hidden)).verify()
