import base64
import io
import re
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import knotgym
from knotgym import Diagram, draw
from knotgym.draw.grid_picture import Style, grid_picture

TREFOIL = Diagram(x=[2, 3, 4, 0, 1], o=[0, 1, 2, 3, 4])
WHITE = (255, 255, 255)


def test_text_shows_columns_crossing_over():
    assert draw.to_text(TREFOIL.to_array()).splitlines() == [
        "O─────X  ·  ·",
        "│  O──│──X  ·",
        "│  │  O──│──X",
        "X──│─────O  │",
        "·  X────────O",
    ]


def test_a_row_has_gaps_only_where_a_column_crosses_it():
    frame = draw.to_rgb(TREFOIL.to_array())
    _, start, _, side, *_ = grid_picture(TREFOIL.to_array(), Style())

    def colour(row, column):
        return tuple(frame[tuple(int((at - start) / side * len(frame)) for at in (row, column))].tolist())

    assert colour(1, 2) == colour(0.6, 2) != WHITE
    assert colour(1, 1.83) == colour(1, 2.17) == WHITE
    assert colour(1, 1.6) == colour(0, 1) == colour(0, 1.17) not in (WHITE, colour(1, 2))


@pytest.mark.parametrize("size", [2, 35, 1000])
def test_frames_have_one_shape_and_ignore_padding(size):
    rows = knotgym.sample(1, size, knots="0_1", seed=0)[0][0]
    frame = draw.to_rgb(rows)
    assert (frame.shape, frame.dtype) == ((480, 480, 3), np.uint8)
    assert frame.min() < 200
    assert np.array_equal(frame, draw.to_rgb(np.pad(rows, [(0, 0), (0, 3)], constant_values=-1)))


def test_files_and_jupyter_get_the_picture(tmp_path):
    TREFOIL.draw(tmp_path / "a.PNG")
    for picture in (tmp_path / "a.PNG", io.BytesIO(TREFOIL._repr_png_())):
        assert np.array_equal(Image.open(picture), draw.to_rgb(TREFOIL.to_array()))
    TREFOIL.draw(tmp_path / "a.svg", pixels=100)
    svg = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert svg.get("width") == "100"
    assert {"M0 0L2 0", "M2 0L2 2"} <= {shape.get("d") for shape in svg}
    with pytest.raises(FileExistsError):
        TREFOIL.draw(tmp_path / "a.svg")
    with pytest.raises(ValueError, match=r"\.png, \.svg, \.pdf"):
        TREFOIL.draw(tmp_path / "a.jpg")


def test_a_gif_has_a_frame_for_each_diagram(tmp_path):
    frames = [Diagram.from_name(name).to_array() for name in ("8_19", "3_1", "0_1")]
    draw.save_gif(frames, tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == len(frames)
        for index, rows in enumerate(frames):
            gif.seek(index)
            assert np.abs(np.array(gif.convert("RGB"), int)[:480] - draw.to_rgb(rows)).mean() < 2


def test_each_component_of_a_link_has_its_own_colours():
    link = Diagram.from_braid([1, -2] * 3, links=True)
    knot_colours, link_colours = (
        {shape.get("stroke") for shape in ElementTree.fromstring(draw.to_svg(diagram.to_array()))}
        for diagram in (TREFOIL, link)
    )
    assert len(link_colours - knot_colours) == 2 * (link.components - 1) == 4


def test_monochrome_has_no_colour_and_plain_no_ruling(tmp_path):
    TREFOIL.draw(tmp_path / "a.png", monochrome=True, arrows=True)
    pixels = np.array(Image.open(tmp_path / "a.png"))
    assert (pixels == pixels[..., :1]).all() and pixels.min() == 0
    assert (
        len({stroke.colour for stroke in grid_picture(TREFOIL.to_array(), Style(True, plain=True)).strokes})
        == 2
    )


@pytest.mark.parametrize("diagram", [TREFOIL, Diagram([0, 1], [1, 0]), Diagram.from_name("8_20")])
def test_arrows_point_from_o_to_x_along_rows_and_back_along_columns(diagram):
    bare, pointed = (grid_picture(diagram.to_array(), Style(arrows=on)).strokes for on in (False, True))
    barbs, dual = pointed[len(bare) :], diagram.dual()
    assert barbs
    for left, right in zip(barbs[::2], barbs[1::2], strict=True):
        if left.x0 == right.x0:
            assert (left.x1 > left.x0) == (diagram.x[round(left.y1)] > diagram.o[round(left.y1)])
        else:
            assert (left.y1 > left.y0) == (dual.o[round(left.x1)] > dual.x[round(left.x1)])


def test_pdf_and_tikz_hold_every_stroke(tmp_path):
    strokes = grid_picture(TREFOIL.to_array(), Style()).strokes
    TREFOIL.draw(tmp_path / "a.tikz")
    text = (tmp_path / "a.tikz").read_text()
    assert text.count(r"\draw[") + text.count(r"\fill[") == len(strokes)
    TREFOIL.draw(tmp_path / "a.pdf")
    content = (tmp_path / "a.pdf").read_bytes()
    page = zlib.decompress(base64.a85decode(re.search(rb"stream\s+(.*?)~>", content, re.DOTALL)[1]))
    assert b"/MediaBox [ 0 0 240 240 ]" in content
    assert page.count(b" l S") == sum(not stroke.is_round for stroke in strokes)
