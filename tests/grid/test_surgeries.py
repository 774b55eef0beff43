import pytest
import regina
from hypothesis import given
from oracles import diagrams, link_diagrams

from knotgym import Diagram, Move, MoveSet
from knotgym.grid.actions import is_legal
from knotgym.grid.kinds import KINDS
from knotgym.grid.move_sets import ALL_ISOTOPIES, SLICING, UNKNOTTING


def legal(diagram, family, moves):
    grid = diagram._to_grid(room=1)
    every = [
        Move(kind.name, line) for kind in KINDS if kind.family == family for line in range(diagram.size + 2)
    ]
    return [move for move in every if is_legal(grid, diagram.size, move.action, moves.bits)]


def jones(diagram):
    """In the square root of t."""
    return regina.Laurent(regina.Link.fromPD(diagram.to_pd()).jones())


def times(polynomial, **terms):
    """By a sum of powers, written as p2 for x^2 and m2 for x^-2."""
    factor = regina.Laurent()
    for name, coefficient in terms.items():
        factor.set(int(name[1:]) * (1 if name[0] == "p" else -1), coefficient)
    return polynomial * factor


@given(link_diagrams())
def test_a_crossing_change_and_its_saddle_obey_the_skein_relation(diagram):
    for change in legal(diagram, "cross", UNKNOTTING):
        changed = diagram.apply(change)
        smoothed = diagram.apply(Move(change.kind.replace("cross", "saddle"), change.line))
        one, other = jones(diagram), jones(changed)
        assert changed.components == diagram.components
        assert times(jones(smoothed), p1=1, m1=-1) in (
            times(one, m2=1) - times(other, p2=1),
            times(other, m2=1) - times(one, p2=1),
        )


@given(link_diagrams())
def test_a_saddle_splits_or_joins_and_undoes_itself(diagram):
    for saddle in legal(diagram, "saddle", SLICING):
        after = diagram.apply(saddle)
        assert abs(Diagram(after.x, after.o, links=True).components - diagram.components) == 1
        assert after.apply(saddle) == diagram


@given(link_diagrams())
def test_a_death_removes_a_split_unknot(diagram):
    for death in legal(diagram, "death", SLICING):
        after = diagram.apply(death)
        assert Diagram(after.x, after.o, links=True).components == diagram.components - 1
        assert jones(diagram) == times(jones(after), p1=-1, m1=-1)


def test_only_a_thin_rectangle_dies_and_never_the_last():
    hopf = Diagram([0, 1, 2, 3], [2, 3, 0, 1], links=True)
    unlink = Diagram([0, 1, 2, 3], [1, 0, 3, 2], links=True)
    assert legal(hopf, "death", SLICING) == legal(Diagram.from_name("0_1"), "death", SLICING) == []
    assert [unlink.apply(death).size for death in legal(unlink, "death", SLICING)] == [2] * 4
    assert not [move for move in unlink.legal_moves() if move.kind.startswith("destabilise")]


@given(link_diagrams())
def test_each_kind_grows_the_grid_as_the_table_says_and_isotopies_keep_the_link(diagram):
    growth, expected = {kind.name: kind.growth for kind in KINDS}, jones(diagram)
    for move in diagram.legal_moves()[::3]:
        after = diagram.apply(move)
        assert (after.size, jones(after)) == (diagram.size + growth[move.kind], expected)


@given(diagrams())
def test_a_move_set_allows_no_surgery_that_it_does_not_name(diagram):
    grid = diagram._to_grid(room=1)
    assert not any(is_legal(grid, diagram.size, action, ALL_ISOTOPIES) for action in range(-80, 0))
    assert legal(diagram, "saddle", UNKNOTTING) == legal(diagram, "cross", SLICING) == []


def test_a_bare_number_never_makes_a_surgery():
    trefoil, change = Diagram.from_name("3_1"), Move("cross_rows", 0)
    assert Move.from_action(change.action) == change
    assert trefoil.apply(change).alexander() == (1,)
    with pytest.raises(ValueError, match="not a legal move"):
        trefoil.apply(change.action)
    with pytest.raises(ValueError, match="must keep the knot"):
        trefoil.legal_moves(MoveSet(["cross"]))
