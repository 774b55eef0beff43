import json
import math
import os
import signal
import threading

import numpy as np
import pytest
import regina
from hypothesis import given
from hypothesis import strategies as st
from oracles import diagrams, jones, knotinfo
from witnesses import changed, unties

from knotgym import (
    Certificate,
    Diagram,
    slice_genus,
    slice_genus_many,
    unknotting_number,
    unknotting_number_many,
)
from knotgym.table.knotinfo import load_knotinfo

TABLE = load_knotinfo()
SEARCHES = pytest.mark.parametrize(
    ("one", "many", "ranges"),
    [
        (unknotting_number, unknotting_number_many, TABLE.unknotting_numbers),
        (slice_genus, slice_genus_many, TABLE.slice_genera),
    ],
    ids=["unknotting", "slicing"],
)


def pd_of(name):
    return json.loads(knotinfo()[name]["pd_notation"])


def random_knot(size):
    generator, x, o = np.random.default_rng(0), np.empty(size, int), np.empty(size, int)
    rows, columns = generator.permutation(size), generator.permutation(size)
    x[rows], o[rows] = columns, np.roll(columns, 1)
    return Diagram(x, o)


@SEARCHES
def test_knotinfos_upper_bounds_are_met_and_no_bound_is_false(one, many, ranges):
    results, known = many(TABLE.grids[::40]), ranges[::40]
    lower, upper = np.array([(result.lower, result.upper) for result in results]).T
    assert (lower <= known[:, 1]).all()
    assert (upper >= known[:, 0]).all()
    assert (upper <= known[:, 1]).mean() >= 0.995
    for result in results:
        assert Certificate.from_json(result.certificate.to_json()).verify().at_most == result.upper


@SEARCHES
def test_one_less_than_a_known_value_is_never_found(one, many, ranges):
    # 9_1 among them: 5_1 and 10_132 share their polynomials, which once gave it a false short cut.
    exact = np.flatnonzero((ranges[:, 0] == ranges[:, 1]) & (ranges[:, 0] > 0))[:120]
    results = many(TABLE.grids[exact], ranges[exact, 0] - 1, effort=0.002)
    assert all(result.upper >= value for result, value in zip(results, ranges[exact, 0], strict=True))


@pytest.mark.parametrize(
    ("search", "code", "expected"),
    [
        (unknotting_number, "0_1", (0, None, 0, True)),
        (unknotting_number, "4_1", (1, "knotted", 1, True)),
        (unknotting_number, "9_1", (4, "signature", 4, True)),
        (unknotting_number, "7_4", (1, "signature", 2, False)),
        (slice_genus, "braid: 1 2", (0, None, 0, True)),
        (slice_genus, "4_1", (1, "Fox-Milnor", 1, True)),
        (slice_genus, "6_1", (0, None, 0, True)),
        (slice_genus, "braid: 1 1 1 -2 -2 -2", (0, None, 0, True)),
        (slice_genus, regina.ExampleLink.conway(), (0, None, 1, False)),
        (slice_genus, regina.ExampleLink.kinoshitaTerasaka(), (0, None, 0, True)),
    ],
    ids=range(10),
)
def test_the_result_says_what_is_proved(search, code, expected):
    result = search(code)
    assert (result.lower, result.lower_reason, result.upper, result.is_exact) == expected
    assert result.certificate.verify().at_most == result.upper


@pytest.mark.parametrize("name", ["5_1", "8_18", "10_8", "13n_30", "13n_3370"])
def test_snappy_and_regina_confirm_a_witness(name):
    result = unknotting_number(pd_of(name), target=2)
    assert len(result.witness) == result.upper == 2
    assert unties(pd_of(name), result.witness)
    assert not unties(pd_of(name), result.witness[:1])


@given(diagrams(max_size=16), st.integers(0, 2**64 - 1))
def test_any_witness_leads_to_the_unknot_and_bounds_the_genus(diagram, seed):
    result, pd = unknotting_number(diagram, seed=seed, effort=0.1), diagram.to_pd()
    for code, index in result.witness:
        assert jones(code) == jones(pd)
        pd = changed(code, index)
    assert jones(pd) == "1"
    genus = slice_genus(diagram, seed=seed)
    assert genus.lower <= genus.certificate.verify().at_most == genus.upper <= result.upper


def test_the_unknotting_number_of_a_sum_can_be_under_the_sum():
    rows = np.hstack([Diagram.from_name("4_1").to_array(), Diagram.from_name("9_10").to_array() + 6])
    rows[0, [5, 6]] = rows[0, [6, 5]]
    assert unknotting_number(Diagram(*rows), target=3).certificate.verify().at_most == 3


def test_a_sums_dt_code_is_certified_as_the_grid_that_was_drawn():
    assert unknotting_number("DT: 4 6 2 10 12 14 8").certificate.verify().at_most == 2


@SEARCHES
def test_a_seed_repeats_in_a_batch_on_any_threads(one, many, ranges):
    codes = [pd_of(name) for name in TABLE.names[200:230]]
    expected = [one(code, seed=3).certificate for code in codes]
    for threads in 1, 3:
        assert [result.certificate for result in many(codes, seed=3, threads=threads)] == expected
    assert one(codes[0], seed=4).certificate != expected[0]
    assert many([]) == []


def test_a_target_ends_the_search_and_one_that_is_ruled_out_is_not_tried():
    assert unknotting_number("7_4", target=2, effort=math.inf).upper == 2
    assert unknotting_number("9_1", target=3, effort=math.inf).upper >= 4


def test_a_time_limit_ends_an_endless_search():
    result = unknotting_number("7_4", effort=math.inf, time_limit=0.3)
    assert (result.timed_out, result.upper) == (True, 2)
    assert not unknotting_number("3_1", time_limit=60).timed_out
    result = unknotting_number(random_knot(70), time_limit=1e-9)
    assert (result.timed_out, result.upper, result.certificate, result.witness) == (True, None, None, None)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_an_endless_search(threads):
    unknotting_number_many(["7_4"] * 2)  # compiles
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            unknotting_number_many(["7_4"] * 4, effort=math.inf, threads=threads)
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: slice_genus("braid: 1 1"), "link"),
        (lambda: slice_genus("3_1", target=-1), "target must be"),
        (lambda: slice_genus("3_1", target=1.5), "target must be"),
        (lambda: slice_genus("3_1", effort=0), "effort must be"),
        (lambda: slice_genus_many(["3_1"], target=[1, 2]), "2 targets for 1 codes"),
        (lambda: slice_genus_many(["3_1", random_knot(150)]), "code 1: .* over this search's limits"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
