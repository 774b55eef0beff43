import pickle

import numpy as np
import pytest
import regina
from hypothesis import given
from hypothesis import strategies as st
from oracles import diagrams, jones

from knotgym import Diagram, Move
from knotgym.grid.actions import is_legal
from knotgym.grid.kinds import action_count
from knotgym.grid.move_sets import isotopies
from knotgym.grid.moves import ROWS, new_grid
from knotgym.grid.symmetry import SYMMETRIES, is_mirroring, load_image


def from_paper(x, o):
    return Diagram(np.array(x) - 1, np.array(o) - 1)


FIGURE_1 = from_paper([3, 8, 9, 1, 6, 2, 4, 5, 7], [1, 2, 6, 5, 3, 4, 7, 8, 9])


def test_the_papers_dual():
    assert FIGURE_1.dual() == from_paper([4, 6, 1, 7, 8, 5, 9, 2, 3], [1, 2, 5, 6, 4, 3, 7, 8, 9])


def test_the_papers_exchange_shares_an_end():
    move = Move("exchange_rows", 5)
    assert FIGURE_1.apply(move) == from_paper([3, 8, 9, 1, 6, 4, 2, 5, 7], [1, 2, 6, 5, 3, 7, 4, 8, 9])
    assert move not in FIGURE_1.legal_moves("strict")


def test_vertical_edges_cross_over():
    # Rows 1 and 2 run east under columns that run north: by the right-hand rule, positive crossings.
    assert regina.Link.fromPD(Diagram([2, 3, 4, 0, 1], [0, 1, 2, 3, 4]).to_pd()).writhe() == 3


@given(diagrams())
def test_every_legal_move_keeps_the_knot(diagram):
    expected = jones(diagram)
    for move in diagram.legal_moves():
        moved = diagram.apply(move)
        assert jones(Diagram(moved.x, moved.o)) == expected, move


@given(diagrams(max_size=40))
def test_the_mask_follows_the_definitions(diagram):
    size, legal = diagram.size, set(diagram.legal_moves())
    for axis, view in ("row", diagram), ("column", diagram.dual()):
        spans = [sorted(ends) for ends in zip(view.x, view.o, strict=True)]
        for line, span in enumerate(spans):
            (a, b), (c, d) = sorted([span, spans[(line + 1) % size]])
            assert (Move(f"exchange_{axis}s", line) in legal) == (not a < c < b < d)
            short = span[1] - span[0] in (1, size - 1)
            assert (Move(f"destabilise_{axis}", line) in legal) == (short and size > 2)


@given(
    diagrams(),
    st.sampled_from(["all", "internal", "strict", "no_stabilisation", "internal+strict", "legendrian"]),
)
def test_the_mask_agrees_with_the_test_of_one_action(diagram, moves):
    grid, restrictions = diagram._to_grid(room=1), isotopies(moves).bits
    actions = range(-3, action_count(diagram.size + 2))
    legal = [action for action in actions if is_legal(grid, diagram.size, action, restrictions)]
    assert legal == [move.action for move in diagram.legal_moves(moves)]


@given(diagrams())
def test_restrictions_remove_what_they_name(diagram):
    def removed(moves):
        return set(diagram.legal_moves()) - set(diagram.legal_moves(moves))

    assert removed("no_stabilisation") == {m for m in diagram.legal_moves() if m.kind.startswith("stab")}
    assert all(move.kind.startswith("exchange") for move in removed("strict"))
    for move in diagram.legal_moves():
        view = diagram.dual() if "column" in move.kind else diagram
        crosses_the_border = (
            move.line is None
            or (move.kind.startswith("exchange") and move.line == diagram.size - 1)
            or (move.kind.startswith("destab") and abs(view.x[move.line] - view.o[move.line]) > 1)
        )
        assert (move in removed("internal")) == crosses_the_border


@given(diagrams())
def test_inverses(diagram):
    assert diagram.dual().dual() == diagram == diagram.mirror().mirror()
    for there, back in ("up", "down"), ("left", "right"):
        assert diagram.apply(Move(f"translate_{there}")).apply(Move(f"translate_{back}")) == diagram
    for move in diagram.legal_moves():
        if move.kind.startswith("exchange"):
            assert diagram.apply(move).apply(move) == diagram
        if move.kind.startswith("stabilise"):
            new_row = move.line + (move.kind[-2] == "n")
            assert diagram.apply(move).apply(Move("destabilise_row", new_row)) == diagram


@given(diagrams())
def test_column_moves_are_row_moves_of_the_dual(diagram):
    for move in diagram.legal_moves():
        if "column" in move.kind:
            on_rows = Move(move.kind.replace("column", "row"), move.line)
            assert diagram.apply(move) == diagram.dual().apply(on_rows).dual()


def test_moves_go_the_way_that_they_are_named():
    trefoil = Diagram([2, 3, 4, 0, 1], [0, 1, 2, 3, 4])
    assert trefoil.apply(Move("translate_up")).x == (3, 4, 0, 1, 2)
    assert trefoil.apply(Move("translate_right")).x == (3, 4, 0, 1, 2)
    # The X of row 0 becomes the block (. X / X O), whose north-west corner is empty.
    assert trefoil.apply(Move("stabilise_x_nw", 0)) == Diagram([3, 2, 4, 5, 0, 1], [0, 3, 1, 2, 4, 5])


@given(diagrams())
def test_symmetries_keep_or_mirror_the_knot(diagram):
    assert jones(diagram.mirror()) == jones(diagram, mirrored=True)
    grid = new_grid(diagram.size)
    for symmetry in range(SYMMETRIES):
        load_image(grid, diagram.to_array(), diagram.size, symmetry)
        assert jones(Diagram(*grid[ROWS])) == jones(diagram, mirrored=is_mirroring(symmetry))


def test_action_numbers_and_moves_convert_both_ways():
    assert [Move.from_action(action).action for action in range(200)] == list(range(200))
    assert [str(Move.from_action(a)) for a in (0, 4, 19)] == [
        "translate_up",
        "exchange_rows 0",
        "destabilise_column 1",
    ]


@given(diagrams())
def test_a_diagram_is_a_value(diagram):
    copy = pickle.loads(pickle.dumps(diagram))
    diagram.to_array()[:] = 0
    assert {copy: 1}[diagram] == 1
    assert eval(repr(diagram)) == diagram
    with pytest.raises(AttributeError):
        diagram.x = ()


@pytest.mark.parametrize(
    ("x", "o", "cause"),
    [
        ([0, 1, 1], [1, 2, 0], "X is not a permutation"),
        ([0, 1, 2], [1, 2, 3], "O is not a permutation"),
        ([0, 1, 2], [1, 2, 2**32], "O is not a permutation"),
        ([0, 1, 2], [0, 2, 1], "share a cell in row 0"),
        ([0, 1, 2, 3], [1, 0, 3, 2], "link of 2 components"),
        ([0, 1], [1, 0, 2], "2 rows"),
        ([0.5, 1], [1, 0], "integers"),
        ([], [], "at least 2"),
    ],
)
def test_bad_diagrams_are_refused(x, o, cause):
    with pytest.raises(ValueError, match=cause):
        Diagram(x, o)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Move("swap", 1), "unknown kind"),
        (lambda: Move("exchange_rows"), "needs a line"),
        (lambda: Move("translate_up", 1), "no line"),
        (lambda: FIGURE_1.apply(Move("destabilise_row", 0)), "not a legal move"),
        (lambda: FIGURE_1.apply(10**30), "not a legal move"),
    ],
)
def test_bad_moves_are_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
