import pytest
import regina
from hypothesis import given
from hypothesis import strategies as st
from oracles import diagrams, knotinfo

from knotgym import Diagram, Move, MoveSet
from knotgym.grid.kinds import CORNERS


def legendrian_numbers(diagram):
    """tb and twice the rotation number. Turned 45° anticlockwise, the NW and SE corners are cusps."""
    dual, cusps, downward = diagram.dual(), 0, 0
    for row in range(diagram.size):
        for is_x, column, other in (
            (True, diagram.x[row], diagram.o[row]),
            (False, diagram.o[row], diagram.x[row]),
        ):
            is_north, is_west = dual.x[column] + dual.o[column] > 2 * row, other > column
            if is_north == is_west:
                cusps, downward = cusps + 1, downward + (1 if is_x == is_north else -1)
    pd = diagram.to_pd()
    return regina.Link.fromPD(pd).writhe() - cusps // 2, downward


def is_drawn_as_it_is(diagram):
    """`to_pd` adds a kink to a diagram without crossings."""
    return len(diagram.to_pd()) > 1


@pytest.mark.parametrize("name", ["3_1", "5_2", "8_19", "9_46"])
def test_the_definition_gives_knotinfos_maximal_numbers(name):
    diagram = Diagram.from_name(name)
    numbers = [legendrian_numbers(each)[0] for each in (diagram, diagram.mirror())]
    assert knotinfo()[name]["thurston_bennequin_number"] == "[{}][{}]".format(*numbers)


@given(diagrams().filter(is_drawn_as_it_is))
def test_legendrian_moves_are_the_changes_of_size_that_keep_both_numbers(diagram):
    allowed, expected = diagram.legal_moves("legendrian"), legendrian_numbers(diagram)
    for move in diagram.legal_moves():
        if is_drawn_as_it_is(after := diagram.apply(move)) and (move in allowed or "stabilise" in move.kind):
            assert (legendrian_numbers(after) == expected) == (move in allowed), move


@given(diagrams(), st.sampled_from(CORNERS))
def test_a_corner_allows_two_stabilisations_and_their_inverses_alone(diagram, corner):
    moves = MoveSet(["stabilise", "destabilise"], corners=[corner])
    opposite = CORNERS[3 - CORNERS.index(corner)]
    for move in diagram.legal_moves(MoveSet(["stabilise"])):
        is_allowed = move.kind in (f"stabilise_x_{corner}", f"stabilise_o_{opposite}")
        assert (move in diagram.legal_moves(moves)) == is_allowed
        after, new_row = diagram.apply(move), move.line + (move.kind[-2] == "n")
        new_column = (diagram.x if "_x_" in move.kind else diagram.o)[move.line] + (move.kind[-1] == "w")
        for inverse in Move("destabilise_row", new_row), Move("destabilise_column", new_column):
            assert (inverse in after.legal_moves(moves)) == is_allowed


def test_sets_have_one_spelling_and_intersect():
    assert MoveSet(["exchange"]) == MoveSet(["exchange_columns", "exchange_rows"]) == MoveSet("exchange")
    both = MoveSet(["exchange", "translate_up"], strict=True) & MoveSet(corners=["ne"], external=False)
    assert both == MoveSet(["translate_up", "exchange"], ["ne"], external=False, strict=True)


@pytest.mark.parametrize(
    ("settings", "cause"), [({"kinds": ["swap"]}, "'swap'"), ({"corners": ["n"]}, "'n'")]
)
def test_unknown_names_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        MoveSet(**settings)
