from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from oracles import diagrams, jones, on_the_lattice
from PIL import Image, ImageSequence

import knotgym
from knotgym import Diagram, Move
from knotgym.cli import main
from knotgym.draw.surgeries import best_view
from knotgym.knots.animation import animate


def legal(diagram, family):
    for kind in f"{family}_rows", f"{family}_columns":
        for line in range(diagram.size):
            try:
                yield (move := Move(kind, line)), diagram.apply(move)
            except ValueError:
                continue


def words(path):
    return [shape.text for shape in ElementTree.parse(path).getroot() if shape.text]


@given(diagrams(max_size=11))
def test_changing_the_ringed_crossing_is_the_surgery(diagram):
    for move, after in legal(diagram, "cross"):
        rows, mark = best_view(diagram.to_array(), move.action)
        ((row, column),) = mark.cells
        points = on_the_lattice(Diagram(*rows))
        (index,) = np.flatnonzero((points == [column, -row, 1]).all(axis=1))
        points[index, 2] = -1
        assert jones(Diagram.from_curve(points)) == jones(after)


@given(diagrams())
def test_swapping_the_ringed_corners_is_the_saddle(diagram):
    for move, after in legal(diagram, "saddle"):
        rows, mark = best_view(diagram.to_array(), move.action)
        (first, _), (second, _) = mark.cells
        assert all(rows[0, row] == column for row, column in mark.cells)
        rows[0, [first, second]] = rows[0, [second, first]]
        assert Diagram(*rows, links=True).jones() == after.jones()


def test_a_strip_has_the_claim_and_a_caption_for_each_surgery(tmp_path):
    knotgym.draw_proof(knotgym.unknotting_number("5_1").certificate, tmp_path / "u.svg")
    shown = words(tmp_path / "u.svg")
    assert shown[0] == "Unknotting number at most 2"
    assert shown.count("change the ringed crossing") == 2
    assert [word for word in shown if "_" in word or "unknot" in word] == ["5_1", "5_1", "3_1", "the unknot"]
    knotgym.draw_proof(knotgym.slice_genus("6_1").certificate, tmp_path / "g.svg")
    shown = words(tmp_path / "g.svg")
    assert {"Slice genus 0: the knot is ribbon", "a disk caps the shaded unknot"} <= set(shown)


def test_even_the_shortest_gif_rests_on_both_sides_of_each_surgery(tmp_path):
    animate(knotgym.unknotting_number("7_1").certificate, tmp_path / "a.gif", frames=2)
    with Image.open(tmp_path / "a.gif") as gif:
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(gif)] == [1000] + [1500] * 7


def test_the_command_draws_one_true_certificate(tmp_path, capsys):
    bound, name = knotgym.unknotting_number("3_1").certificate, knotgym.identify("braid: 1 1 1 2").certificate
    path, out = tmp_path / "proofs.json", tmp_path / "a.svg"
    false = bound.to_json().replace('"at_most":1', '"at_most":0')
    path.write_text(f"{bound.to_json()}\n{name.to_json()}\n{false}\n")
    for options, cause in (
        ([], "give -o"),
        (["-o", out], "as with --line 2"),
        (["-o", out, "--line", 3], "not at most 0"),
        (["-o", out, "--line", 4], "no certificate starts on line 4"),
    ):
        assert main(["draw", str(path), *map(str, options)]) == 1
        assert cause in capsys.readouterr().err
    assert main(["draw", str(path), "-o", str(out), "--line", "2"]) == 0
    assert words(out)[0] == str(name.verdict) and words(out).count("isotopy") == 1
    for ending in "png", "pdf", "tikz", "gif":
        assert main(["draw", str(path), "-o", str(tmp_path / f"a.{ending}"), "--line", "1", "--arrows"]) == 0
    assert r"{3$_{1}$}" in (tmp_path / "a.tikz").read_text()


def test_a_result_is_not_a_certificate(tmp_path):
    with pytest.raises(ValueError, match=r"\.certificate"):
        knotgym.draw_proof(knotgym.identify("3_1"), tmp_path / "a.png")
