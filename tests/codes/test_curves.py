import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import diagrams, jones, on_the_lattice

import knotgym
from knotgym import Diagram


def torus_knot(count, p=2, q=3):
    """Right-handed: the strands wind round the tube as a right-handed screw."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    radii = 2 + np.cos(q * angles)
    return np.column_stack([radii * np.cos(p * angles), radii * np.sin(p * angles), -np.sin(q * angles)])


def gaussian_polygon(count, seed):
    steps = np.random.default_rng(seed).normal(size=(count, 3))
    return np.cumsum(steps - steps.mean(axis=0), axis=0)


def plain_projection(points):
    """The PD code of the whole polygon seen from above, with no reduction and no care for degeneracy."""
    steps, passes = np.roll(points, -1, axis=0) - points, []
    for one, other in itertools.permutations(range(len(points)), 2):
        (a, b), (c, d) = steps[one, :2], steps[other, :2]
        x, y = points[other, :2] - points[one, :2]
        along, across = (x * d - y * c) / (turn := a * d - b * c), (x * b - y * a) / turn
        if min(along, across) > 1e-9 and max(along, across) < 1 - 1e-9:
            is_over = points[one, 2] + along * steps[one, 2] > points[other, 2] + across * steps[other, 2]
            passes.append((one, along, other, is_over, turn))
    passes.sort()
    labels = {(one, other): label for label, (one, _, other, _, _) in enumerate(passes)}
    pd = []
    for label, (one, _, other, is_over, turn) in enumerate(passes):
        if not is_over:
            over = [labels[other, one], labels[other, one] + 1][:: 1 if turn > 0 else -1]
            pd.append([each % len(passes) + 1 for each in (label, over[0], label + 1, over[1])])
    return pd


def rotation(seed):
    matrix = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    return matrix * np.sign(np.linalg.det(matrix))


def test_random_polygons_agree_with_regina_on_a_plain_projection():
    polygons = [gaussian_polygon(70, seed) for seed in range(30)]
    polygons += [np.random.default_rng(seed).random((18, 3)) for seed in range(60)]
    expected = [jones(plain_projection(points)) for points in polygons]
    assert [jones(Diagram.from_curve(points, closed=True)) for points in polygons] == expected
    assert len(set(expected)) > 10


@given(diagrams(max_size=14), st.integers(0, 99))
def test_lattice_polygons_are_their_grids_however_they_are_turned(diagram, seed):
    points = on_the_lattice(diagram)
    for moved in points, points[::-1], points[:, [1, 2, 0]], points @ rotation(seed) * 0.1 + 1000:
        assert Diagram.from_curve(moved).jones() == diagram.jones()
    assert Diagram.from_curve(-points).jones() == diagram.mirror().jones()


@given(st.lists(st.integers(0, 5), min_size=2, max_size=14))
def test_a_lattice_walk_is_refused_just_if_it_visits_a_point_twice(ways):
    steps = np.vstack([np.eye(3), -np.eye(3)])[ways]
    home = [
        -np.sign(total) * axis
        for total, axis in zip(steps.sum(0), np.eye(3), strict=True)
        for _ in range(int(abs(total)))
    ]
    points = np.cumsum([*steps, *home], axis=0)
    for moved in points, points @ rotation(0):
        if len(np.unique(points, axis=0)) == len(points) > 2:
            assert Diagram.from_curve(moved).jones() == jones_of_turned(points)
        else:
            with pytest.raises(ValueError, match=r"touches itself|at least 3"):
                Diagram.from_curve(moved)


def jones_of_turned(points):
    return Diagram.from_pd(
        plain_projection(points @ rotation(1) + gaussian_polygon(len(points), 0) / 1e3)
    ).jones()


@pytest.mark.parametrize("seed", range(20))
def test_a_touch_inside_two_edges_is_found_and_a_near_miss_is_not(seed):
    points = gaussian_polygon(60, seed)
    meeting = (points[10] + 2 * points[11]) / 3
    points[41] = meeting + (meeting - points[40]) / 2
    with pytest.raises(ValueError, match="leave points 11 and 41"):
        Diagram.from_curve(points)
    points[41] += 1e-7
    assert jones(Diagram.from_curve(points)) == jones(plain_projection(points))


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_scale_repeats_and_a_closing_point_change_nothing(scale):
    points = torus_knot(50) * scale
    for each in points, np.repeat(points, 2, axis=0), [*points.tolist(), points[0]]:
        result = knotgym.identify(each)
        assert (result.name, result.mirrored) == ("3_1", False)


def test_long_curves_shrink():
    assert Diagram.from_curve(torus_knot(100_000, 3, 4)).jones() == {3: 1, 5: 1, 8: -1}
    circle = torus_knot(100_000, 1, 0)
    assert Diagram.from_curve(circle).size == 2


def test_a_certificate_is_about_the_projection():
    certificate = knotgym.Certificate.from_json(knotgym.identify(torus_knot(40)).certificate.to_json())
    assert certificate.verify().name == "3_1"
    assert np.shape(json.loads(certificate.to_json())["input"])[1] == 4
    knotgym.Certificate.from_json(knotgym.simplify(torus_knot(40, 1, 0)).certificate.to_json()).verify()


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (torus_knot(50)[:45], "looks open"),
        (np.delete(torus_knot(200)[:190], range(50, 65), 0), "looks open"),  # a protein that lacks a loop
        (torus_knot(50).T, r"\[points, 3\], not float64 \[3, 50\]"),
        ([[0, 0, 0], [1, 0], [0, 1, 0]], "differ in length"),
        ("1 2 3", "array of numbers"),
        (np.zeros((0, 3)), "at least 3 different points, not 0"),
        ([[0, 0, 0], [1, 0, 0], [np.nan, 1, 0]], "point 3 has a coordinate"),
        ([[0, 0, 0], [2, 2, 2], [1, 1, 1]], "touches itself"),
        ([[0, 0, 0], [1, 1, 0], [1, 0, 0], [0, 1, 0]], "touches itself"),
        (np.random.default_rng(0).random((20_000, 3)), "too tangled"),
        (np.broadcast_to(0.0, (1_000_001, 3)), "over the limit"),
    ],
)
def test_refusals(points, cause):
    with pytest.raises(ValueError, match=cause):
        Diagram.from_curve(points)


def test_an_open_chain_is_mostly_the_knot_that_is_tied_in_it():
    arc = torus_knot(60)[1:]
    chain = np.vstack([arc[0] * [30, 1, 1] + [0, 50, 0], arc, arc[-1] * [30, 1, 1] - [0, 50, 0]])
    shares = knotgym.closure_shares(chain, 100)
    assert next(iter(shares)) == "3_1" and shares["3_1"] > 0.8
    assert sum(shares.values()) == pytest.approx(1)
    assert shares == knotgym.closure_shares(chain, 100, threads=1)
    assert len(knotgym.closure_shares(gaussian_polygon(400, 0)[:300], 50)) > 1
    assert knotgym.closure_shares([[0, 0, 0], [1, 0, 0], [2, 0, 0]], 5) == {"0_1": 1}
    with pytest.raises(ValueError, match="closed already"):
        knotgym.closure_shares([*arc, arc[0]])


def test_one_curve_is_no_batch():
    with pytest.raises(ValueError, match="not a single code"):
        knotgym.identify_many(torus_knot(40))
