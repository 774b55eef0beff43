"""Links through every code, against LinkInfo, Regina and SnapPy."""

import json

import numpy as np
import pytest
import regina
import spherogram
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import jones, link_diagrams, linkinfo

from knotgym import Certificate, Diagram, identify, parse, simplify, simplify_many
from knotgym.codes.drawn_code import draw_code
from knotgym.codes.planar import is_same_diagram
from knotgym.grid.crossings import count_crossings

HOPF = [[4, 2, 3, 1], [2, 4, 1, 3]]


def nested(text):
    return json.loads(text.replace("{", "[").replace("}", "]"))


def signature(pd):
    """Regina's name for a diagram, with no reflection or rotation, and no component turned back."""
    return regina.Link.fromPD(pd).sig(False, False, False)


def check_linkinfo_row(row):
    pd, (strands, word) = nested(row["pd_notation_vector"]), nested(row["braid_notation"])
    diagram = parse(row["pd_notation_math"], links=True)
    assert diagram.components == int(row["components"])
    assert signature(diagram.to_pd()) == signature(pd)
    result = simplify(row["pd_notation_math"], links=True)
    assert jones(result.pd) == jones(diagram) == jones(pd)
    assert Certificate.from_json(result.certificate.to_json()).verify().is_unlink is not True
    assert not result.is_minimal or result.size_after <= len(nested(row["arc_notation"]))
    closure = spherogram.Link(braid_closure=word).PD_code(min_strand_index=1)
    assert jones(Diagram.from_braid(word, strands, links=True)) == jones(closure)


def test_linkinfos_links_keep_their_jones_polynomial():
    rows = list(linkinfo().values())
    for row in rows[:40] + rows[40::40]:
        check_linkinfo_row(row)


@settings(max_examples=300)
@given(link_diagrams(max_size=14))
def test_regina_snappy_and_we_read_back_every_component_and_its_direction(diagram):
    pd = diagram.to_pd()
    theirs, snappys = regina.Link.fromPD(pd), spherogram.Link(pd)
    assert theirs.countComponents() == len(snappys.link_components) == diagram.components
    assert not theirs.pdAmbiguous()
    assert signature(snappys.PD_code(min_strand_index=1)) == signature(pd)
    for code in (pd, theirs, snappys):
        redrawn = Diagram.from_pd(code, links=True)
        assert signature(Diagram(redrawn.x, redrawn.o, links=True).to_pd()) == signature(pd)
    assert jones(simplify(diagram, links=True).diagram) == jones(diagram)


@settings(max_examples=200)
@given(st.lists(st.integers(-6, 6).filter(bool), max_size=12), st.integers(7, 8))
def test_a_braid_keeps_its_crossings_and_its_idle_strands(word, strands):
    diagram = Diagram.from_braid(word, strands, links=True)
    assert count_crossings(Diagram(diagram.x, diagram.o, links=True).to_array()) == len(word)
    # A letter and its inverse on each pair of strands keep SnapPy from dropping any.
    padded = word + [sign * letter for letter in range(1, strands) for sign in (1, -1)]
    expected = spherogram.Link(braid_closure=padded).PD_code(min_strand_index=1)
    assert jones(diagram) == jones(expected)


def test_an_objects_crossingless_components_are_kept():
    link = regina.ExampleLink.whitehead()
    link.insertLink(regina.Link(2))
    assert jones(parse(link, links=True)) == str(link.jones())
    unlink = spherogram.Link(braid_closure=[1, -1, 2, -2])
    unlink.simplify()
    for code in (unlink, regina.Link(3), "BR[3, {}]"):
        verdict = simplify(code, links=True).certificate.verify()
        assert (verdict.components, verdict.is_unlink) == (3, True)


def test_the_hopf_link_is_never_taken_for_a_grid():
    with pytest.raises(ValueError, match="say which"):
        simplify(HOPF, links=True)
    assert simplify(f"grid: {HOPF}", links=True).is_unlink
    assert simplify([[1, 2, 3, 4], [3, 2, 1, 4]], links=True).is_unlink  # no grid: one loop lies on another
    for code in (f"PD: {HOPF}", regina.Link.fromPD(HOPF)):
        text = simplify(code, links=True).certificate.to_json()
        assert Certificate.from_json(text).verify().is_unlink is False


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("PD: [[1,2,1,2]]", "not planar"),
        ("[[1,7,2,6],[3,1,4,8],[5,3,6,2],[7,5,8,4],[9,9,10,10]]", "not planar"),
        ("[[7,2,6,1],[8,3,5,4],[2,5,3,6],[4,7,1,8]]", "which way a component runs"),
        ("DT: [(6,8),(2,4)]", "only from PD codes"),
        ("braid: 1 999999999999", "over the limit"),
    ],
)
def test_a_faulty_link_is_refused(code, cause):
    with pytest.raises(ValueError, match=cause):
        parse(code, links=True)


def test_a_refusal_names_the_option_where_there_is_one():
    hopf = Diagram.from_pd(HOPF, links=True)
    for refuse in (
        lambda: Diagram(hopf.x, hopf.o),
        lambda: Diagram.from_array(hopf.to_array()),
        lambda: Diagram.from_pd(HOPF),
        lambda: Diagram.from_pd(regina.Link(2)),
        lambda: Diagram.from_braid([2, 2, 2]),
        lambda: parse(hopf),
        lambda: parse("s1^2"),
        lambda: simplify(hopf),
        lambda: simplify_many(["3_1", "s1^2"]),
    ):
        with pytest.raises(ValueError, match=r"not a knot; to read a link, pass links=True$"):
            refuse()
    with pytest.raises(ValueError, match=r"not a knot$"):
        identify(hopf)


@settings(max_examples=300)
@given(link_diagrams(max_size=9), link_diagrams(max_size=9), st.randoms(use_true_random=False))
def test_same_diagram_agrees_with_regina(diagram, unrelated, rng):
    pd = diagram.to_pd()
    link = regina.Link.fromPD(pd)
    backwards = regina.Link(link)
    backwards.reverse()
    changes = [
        regina.Link.reverse,
        regina.Link.reflect,
        lambda link: link.reverse(link.component(0)),
        lambda link: link.change(link.crossing(0)),
        lambda link: link.insertLink(regina.Link.fromPD([[1, 1, 2, 2]])),
    ]
    others = [regina.Link(link) for _ in changes]
    for change, other in zip(changes, others, strict=True):
        change(other)
    rows = draw_code(f"pd: {pd}", links=True).rows
    for other in [link, *others, regina.Link.fromPD(unrelated.to_pd())]:
        if not other.pdAmbiguous() and link.size() > 1:
            expected = other.sig(False, False, False) in (signature(pd), signature(backwards.pdData()))
            shuffled = rng.sample(other.pdData(), other.size())
            assert is_same_diagram(rows, draw_code(f"pd: {shuffled}", links=True).rows, True) == expected


def test_loops_count_in_a_comparison():
    two, three, hopf = (draw_code(f"BR[{braid}]", True).rows for braid in ("2, {}", "3, {}", "2, {1,1}"))
    assert is_same_diagram(two, two[::-1].copy(), True)
    assert not is_same_diagram(two, three, True)
    assert not is_same_diagram(hopf, draw_code("BR[3, {1,1}]", True).rows, True)


def test_the_floor_of_a_link_is_never_above_linkinfos_grid():
    for row in list(linkinfo().values())[::10]:
        floor, listed = draw_code(row["pd_notation_math"], True).floor, len(nested(row["arc_notation"]))
        assert floor <= listed
        assert row["alternating"] == "N" or floor == int(row["crossing_number"]) + 2
    assert draw_code("braid: 1 1 1 3 3 3", True).floor <= 10  # two trefoils, apart


def scrambled_unlink(components, size, moves, rng):
    diagram = Diagram.from_braid([], components, links=True)
    for _ in range(moves):
        legal = diagram.legal_moves()
        growing = diagram.size < size and rng.random() < 0.2
        wanted = [
            m for m in legal if m.kind.startswith("stabilise" if growing else ("exchange", "translate"))
        ]
        diagram = diagram.apply(wanted[rng.integers(len(wanted))])
    return diagram


@pytest.mark.parametrize("components", [2, 3, 5])
def test_scrambled_unlinks_are_proved(components):
    rng = np.random.default_rng(components)
    codes = [scrambled_unlink(components, 30, 600, rng).to_pd() for _ in range(3)]
    for _ in range(20):
        word = rng.integers(1, components, 40) * rng.choice([-1, 1], 40)
        codes.append(Diagram.from_braid([*word, *-word[::-1]], components, links=True))
    for result in simplify_many(codes, links=True):
        assert (result.is_unlink, result.is_minimal, result.size_after) == (True, True, 2 * components)
        assert result.certificate.verify().components == components


def test_a_printed_link_is_read_back():
    hopf = Diagram.from_braid([1, 1], links=True)
    assert parse(repr(hopf), links=True) == hopf
