import json
import math
import os
import pickle
import signal
import threading

import gymnasium as gym
import numpy as np
import pytest
import regina
from hypothesis import given
from hypothesis import strategies as st
from oracles import diagrams, jones, knotinfo, link_diagrams

from knotgym import KNOT_NAMES, Certificate, Diagram, parse, sample, simplify, simplify_many
from knotgym.codes.grids import MAX_GRID_SIZE
from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.grid.crossings import count_crossings

GORDIAN = regina.ExampleLink.gordian().pdData()  # Haken's unknot
CONWAY = regina.ExampleLink.conway().pdData()  # knotted, with the unknot's Alexander polynomial


@pytest.mark.parametrize(
    "link", [regina.ExampleLink.monster(), regina.ExampleLink.gordian()], ids=["monster", "gordian"]
)
def test_hard_unknots_are_solved_on_every_seed(link):
    for seed in range(20):
        result = simplify(link, seed, stabilise=False)
        assert (result.is_unknot, result.is_minimal, result.size_after) == (True, True, 2)
        assert result.crossings_before == link.size()
        assert result.moves.largest_size == result.size_before
        assert result.certificate.verify().is_unknot


@pytest.mark.parametrize(("strands", "letters"), [(3, 900), (3, 49_990), (10, 49_990)])
def test_a_long_braid_and_its_inverse_cancel(strands, letters):
    generator = np.random.default_rng(0)
    word = generator.integers(1, strands, letters) * generator.choice([-1, 1], letters)
    for middle, name in ((range(1, strands), "0_1"), ([1, 1, *range(1, strands)], "3_1")):
        result = simplify(Diagram.from_braid(np.concatenate([word, middle, -word[::-1]])))
        assert result.crossings_before == 2 * letters + len(middle)
        assert Certificate.from_json(result.certificate.to_json()).verify().name == name
    unlink = simplify(Diagram.from_braid(np.concatenate([word, -word[::-1]]), links=True), links=True)
    assert str(unlink.certificate.verify()) == f"unlink of {strands}"


def test_a_huge_sum_keeps_its_crossings_and_is_knotted():
    code = "braid: " + " ".join(f"{i} {i} {i}" for i in range(1, 2001))
    for result in (simplify(code), simplify_many(["3_1", code])[1]):
        assert (result.is_unknot, result.is_minimal, result.crossings_after) == (False, False, 6000)
        assert result.certificate.verify().factors == (("3_1", False),) * 2000
    assert parse(result.pd).writhe() == 6000


def test_the_crossing_number_is_reached_and_never_passed():
    rows = list(knotinfo().values())[1::40]
    codes = [json.loads(row["pd_notation"]) for row in rows] + [row["name"] for row in rows]
    for result, row in zip(simplify_many(codes), 2 * rows, strict=True):
        assert result.crossings_after == len(result.pd) == int(row["crossing_number"])
        assert jones(result.pd) == jones(result.start)


@given(link_diagrams(max_size=14))
def test_no_link_gains_crossings(diagram):
    result = simplify(diagram, links=True)
    assert result.crossings_after <= result.crossings_before
    assert jones(result.pd) == jones(diagram)


def test_the_arc_index_is_reached():
    rows = list(knotinfo().values())[1::8]
    results = simplify_many(json.loads(row["pd_notation"]) for row in rows)
    excess = np.array(
        [result.size_after - int(row["arc_index"]) for result, row in zip(results, rows, strict=True)]
    )
    assert excess.min() == 0
    assert (excess == 0).mean() >= 0.995
    assert not excess[[result.is_minimal for result in results]].any()
    assert not any(result.is_unknot for result in results)


@given(diagrams(max_size=22), st.integers(0, 2**64 - 1))
def test_the_knot_is_kept_and_the_verdict_is_true(diagram, seed):
    result = simplify(diagram, seed)
    assert result.size_after <= diagram.size
    assert jones(result.diagram) == jones(result.pd) == jones(diagram)
    assert result.is_unknot == (jones(diagram) == "1")
    assert result.certificate.verify().is_unknot == result.is_unknot


@pytest.mark.parametrize(
    "code", [GORDIAN, json.loads(knotinfo()["11n_50"]["pd_notation"])], ids=["unknot", "knot"]
)
def test_the_moves_play_in_the_environment(code):
    result = simplify(code)
    env = gym.make("KnotDiagram-v0", max_size=result.moves.largest_size, max_episode_steps=10**6)
    env.reset(options={"diagram": result.start, "target_size": 2})
    for action in result.certificate.actions():
        assert env.unwrapped.action_masks()[action]
        env.step(action)
    assert env.unwrapped.diagram == result.diagram


def test_the_moves_are_a_sequence():
    result = simplify(regina.ExampleLink.monster())
    moves, diagram = list(result.moves), result.start
    assert result.moves == moves == [result.moves[index] for index in range(len(result.moves))]
    assert (result.moves[-1], result.moves[2:9:3]) == (moves[-1], moves[2:9:3])
    for move in moves:
        diagram = diagram.apply(move)
    assert diagram == result.diagram
    assert pickle.loads(pickle.dumps(result)).moves == moves


def test_jones_shows_the_conway_knot_knotted():
    result = simplify(CONWAY)
    assert (result.is_unknot, result.is_minimal, result.size_after) == (False, False, 11)
    assert Certificate.from_json(result.certificate.to_json()).verify().is_unknot is False


def test_a_seed_repeats_and_another_differs():
    assert (
        simplify(GORDIAN, 5).certificate
        == simplify(GORDIAN, 5).certificate
        != simplify(GORDIAN, 6).certificate
    )


def test_a_batch_equals_single_calls():
    large = Diagram.from_array(sample(1, size=2500, moves=50_000, seed=0)[0][0])
    codes = [GORDIAN, "dt: 4 6 2", large, CONWAY, *map(Diagram.from_array, sample(100, seed=0)[0])]
    expected = [simplify(code, 3).certificate for code in codes]
    for threads in (1, 3):
        assert [result.certificate for result in simplify_many(codes, 3, threads=threads)] == expected
    assert simplify_many([]) == []


def test_a_batch_may_be_a_padded_sample():
    grids, labels = sample(50, size=(12, 30), seed=1)
    sizes = [Diagram.from_name(KNOT_NAMES[label]).size for label in labels]
    assert [result.size_after for result in simplify_many(grids)] == sizes


def test_a_batch_may_be_an_array_of_codes_of_two_crossings():
    assert simplify_many(np.array([[[1, 2, 2, 3], [3, 4, 4, 1]]]))[0].is_unknot


@pytest.mark.parametrize(
    "code", [GORDIAN, "8_19", "braid: " + "1 -2 " * 50], ids=["unknot", "table", "alternating"]
)
def test_a_proof_of_minimality_ends_an_endless_search(code):
    result = simplify(code, effort=math.inf, time_limit=60)
    assert result.is_minimal and not result.timed_out


@pytest.mark.parametrize("seconds", [0.05, np.float32(0.05)])
def test_the_time_limit_ends_an_endless_search(seconds):
    result = simplify(CONWAY, effort=math.inf, time_limit=seconds)
    assert result.timed_out
    assert result.certificate.verify().is_unknot is None


def test_ctrl_c_ends_an_endless_search():
    simplify(CONWAY, effort=0.01)  # compiles
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            simplify(CONWAY, effort=math.inf)
    finally:
        signal.signal(signal.SIGINT, before)


def test_no_translation_or_single_exchange_is_left_that_removes_crossings():
    word = np.random.default_rng(0).choice([-1, 1], 57) * np.tile([1, 2, 3], 19)
    end = simplify(Diagram.from_braid(word)).diagram
    assert end.size > 12
    for move in end.legal_moves("no_stabilisation"):
        if move.line != end.size - 1 and not move.kind.startswith("destabilise"):
            assert count_crossings(end.apply(move).to_array()) >= count_crossings(end.to_array())


@pytest.mark.parametrize(
    "settings",
    [{"effort": 0}, {"effort": math.nan}, {"effort": "1"}, {"time_limit": -1}, {"seed": -1}, {"seed": 0.5}],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        simplify("3_1", **settings)


def test_the_certificate_of_the_largest_layout_can_be_read_back():
    kinks = (2 * np.arange(MAX_CROSSINGS)[:, None] + [1, 0, 2, 1]) % (2 * MAX_CROSSINGS)
    result = simplify(parse(kinks))
    assert (result.size_before, result.start.size) == (MAX_GRID_SIZE, 2)
    assert Certificate.from_json(result.certificate.to_json()).verify().is_unknot


def test_bad_codes_are_named():
    with pytest.raises(ValueError, match=r"code 1: .*link"):
        simplify_many(["3_1", [[1, 3, 2, 4], [3, 1, 4, 2]]])
    with pytest.raises(ValueError, match="list of codes"):
        simplify_many("3_1")
    columns = np.arange(MAX_GRID_SIZE + 1)
    with pytest.raises(ValueError, match="over the limit of 300,001"):
        simplify(Diagram(columns, np.roll(columns, 1)))
