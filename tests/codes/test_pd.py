import json

import numpy as np
import pytest
import regina
import spherogram
from hypothesis import given
from hypothesis import strategies as st
from oracles import diagrams, jones, knotinfo

from knotgym import Diagram, simplify
from knotgym.codes.pd import MAX_CROSSINGS, pd_array, pd_darts
from knotgym.codes.planar import grid_to_pd, is_same_diagram, size_floor
from knotgym.grid.crossings import count_crossings

TREFOIL = [[1, 5, 2, 4], [3, 1, 4, 6], [5, 3, 6, 2]]


def signature(pd):
    """Regina's name for a diagram on the sphere, with neither reflection nor rotation allowed."""
    return regina.Link.fromPD(np.asarray(pd).tolist()).sig(False, True, False)


def redrawn(pd):
    return Diagram(*Diagram.from_pd(pd).to_array())


def test_every_knotinfo_code_is_redrawn_with_its_own_crossings():
    codes = [json.loads(row["pd_notation"]) for row in list(knotinfo().values())[1:]]
    assert len(codes) >= 12_965
    for pd in codes:
        assert signature(redrawn(pd).to_pd()) == signature(pd)
    for pd in codes[::40]:
        assert jones(redrawn(pd)) == jones(pd)


@given(diagrams(max_size=14), st.randoms(use_true_random=False))
def test_labels_and_the_order_of_crossings_do_not_matter(diagram, rng):
    pd = diagram.to_pd()
    labels = rng.sample(range(-(2**63), 2**63 - 1, 2**40), 2 * len(pd) + 1)
    respelt = [np.roll([labels[label] for label in crossing], rng.choice([0, 2])) for crossing in pd]
    rng.shuffle(respelt)
    assert is_same_diagram(Diagram.from_pd(respelt).to_array(), Diagram.from_pd(pd).to_array(), chiral=True)
    assert len(pd) < 2 or is_same_diagram(
        Diagram.from_pd(respelt).to_array(), diagram.to_array(), chiral=True
    )
    assert len(pd) < 2 or signature(redrawn(respelt).to_pd()) == signature(pd)


@given(st.lists(diagrams(max_size=6), min_size=2, max_size=2))
def test_same_diagram_agrees_with_regina(pair):
    first, second = pair[0], pair[1] if pair[1].size % 2 else pair[0].mirror()
    if min(len(first.to_pd()), len(second.to_pd())) >= 2:
        expected = signature(first.to_pd()) == signature(second.to_pd())
        assert is_same_diagram(first.to_array(), second.to_array(), chiral=True) == expected


def test_only_an_achiral_comparison_accepts_the_mirror_image():
    rows, mirrored = Diagram.from_pd(TREFOIL).to_array(), redrawn(TREFOIL).mirror().to_array()
    assert is_same_diagram(rows, mirrored, chiral=False)
    assert not is_same_diagram(rows, mirrored, chiral=True)


@given(diagrams(max_size=30))
def test_crossings_are_counted_and_listed(diagram):
    x, o = diagram.x, diagram.o
    expected = sum(
        min(x.index(column), o.index(column)) < row < max(x.index(column), o.index(column))
        for row in range(diagram.size)
        for column in range(min(x[row], o[row]) + 1, max(x[row], o[row]))
    )
    assert count_crossings(diagram.to_array()) == expected
    assert len(grid_to_pd(diagram.to_array())) == max(expected, 1)


@pytest.mark.parametrize(
    "code",
    [
        tuple(map(tuple, TREFOIL)),
        np.array(TREFOIL, np.uint8),
        np.array(TREFOIL, float),
        np.asfortranarray(TREFOIL),
        [np.array(crossing) for crossing in TREFOIL],
        spherogram.Link(TREFOIL),
        spherogram.Link(TREFOIL).PD_code(),
        regina.Link.fromPD(TREFOIL),
        regina.Link.fromPD(TREFOIL).pdData(),
    ],
)
def test_every_container_keeps_the_chirality(code):
    assert jones(redrawn(code)) == jones(TREFOIL) != jones(TREFOIL, mirrored=True)


@pytest.mark.parametrize("pd", [[], [[1, 1, 2, 2]], [[1, 2, 2, 1]], [[1, 1, 2, 4], [3, 3, 4, 2]]])
def test_kinks_are_kept(pd):
    assert count_crossings(redrawn(pd).to_array()) == len(pd)


def test_regina_and_snappy_read_the_plain_unknots_code_as_the_unknot():
    for pd in (simplify("braid: 1 2").pd, Diagram.from_name("0_1").to_pd()):
        assert str(regina.Link.fromPD(pd).jones()) == "1"
        assert len(spherogram.Link(pd).link_components) == 1


def test_a_column_of_signs_is_checked():
    assert redrawn([[*crossing, 1] for crossing in TREFOIL]) == redrawn(TREFOIL)
    assert jones(redrawn([[d, a, b, c, -1] for a, b, c, d in TREFOIL])) == jones(TREFOIL, mirrored=True)
    for sign, cause in ((-1, "contradict"), (7, "only be its sign")):
        with pytest.raises(ValueError, match=cause):
            redrawn([[*crossing, sign] for crossing in TREFOIL])


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ([[1, 3, 2, 4], [3, 1, 4, 2]], "a link of 2 components, not a knot"),
        ([[1, 1, 2, 2], [3, 3, 4, 4]], "a link of 2 components"),
        (regina.Link(2), "a link of 2 components"),
        ([[1, 7, 2, 6], [3, 1, 4, 8], [5, 3, 6, 2], [7, 5, 8, 4]], r"not planar \(a virtual knot\)"),
        ([[1, 5, 2, 4], [3, 1, 4, 6], [5, 3, 6, 9]], "labels 2 and 9 occur once, not twice"),
        ([[1, 1, 1, 1]], "label 1 occurs 4 times"),
        (np.arange(400).reshape(-1, 4), "5 and 394 more occur once"),
        ([[1, 5, 2, 4], [3, 1, 4], [5, 3, 6, 2]], "crossing 2 has 3 labels, not 4"),
        ([1, 1, 2, 2], "crossing 1 must be a list"),
        ([[1, 1, 2, 2.5]], "not a 64-bit integer"),
        ([[1, 1, 2, float("nan")]], "not a 64-bit integer"),
        ([[1, 1, 2**70, 2**70]], "not a 64-bit integer"),
        ([[1, 1, "a", "a"]], "a str for a label"),
        (None, "not NoneType"),
        ([[1, 1, 2, 2]] * (MAX_CROSSINGS + 1), "over the limit of 100,000"),
    ],
    ids=range(15),
)
def test_refusals_name_the_cause(code, cause):
    with pytest.raises(ValueError, match=cause):
        redrawn(code)


def test_the_floor_is_the_arc_index_of_alternating_knots_only():
    for row in list(knotinfo().values())[1::10]:
        floor = size_floor(pd_darts(pd_array(json.loads(row["pd_notation"]))))
        assert floor == (int(row["arc_index"]) if row["alternating"] == "Y" else 2)


def test_a_nugatory_crossing_gives_no_floor():
    twisted_loop = regina.Link.fromPD([[1, 1, 2, 4], [2, 3, 3, 4]])
    twisted_loop.makeAlternating()
    assert twisted_loop.isAlternating()
    assert size_floor(pd_darts(pd_array(twisted_loop.pdData()))) == 2
