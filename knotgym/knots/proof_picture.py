"""A certificate as a strip of diagrams, with each surgery marked."""

from collections.abc import Iterator
from pathlib import Path

from knotgym import draw
from knotgym.draw.formats import write, writer_for
from knotgym.draw.grid_picture import NO_MARK, Rows, Style
from knotgym.draw.strip import Panel, strip_picture
from knotgym.draw.surgeries import best_view
from knotgym.files.output import check_output
from knotgym.grid.crossings import count_crossings
from knotgym.knots.animation import animate, check_surgeries
from knotgym.knots.diagram import Diagram
from knotgym.knots.identify import identify
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.claims import GenusBound

MAX_SURGERIES = 30
_LARGEST_NAMED = 100  # a grid's size
_PIXELS_PER_UNIT = 4

# The caption of each kind of surgery, and the word on its arrow.
_WORDS = {
    "cross_rows": ("change the ringed crossing", "change,"),
    "cross_columns": ("change the ringed crossing", "change,"),
    "saddle_rows": ("a band: ringed corners swap rows", "saddle,"),
    "saddle_columns": ("a band: ringed corners swap columns", "saddle,"),
    "death": ("a disk caps the shaded unknot", "death,"),
}


def _heading(rows: Rows, unnamed: str) -> str:
    """A name is proved afresh, and ignores mirror images."""
    diagram = Diagram._from_valid_rows(rows)
    if diagram.components > 1:
        return f"a link of {diagram.components} components"
    name = identify(diagram).name if diagram.size <= _LARGEST_NAMED else None
    return "the unknot" if name == "0_1" else name or unnamed


def _measures(rows: Rows) -> str:
    crossings = count_crossings(rows)
    return f"size {rows.shape[1]:,}, {crossings:,} crossing{'s' * (crossings != 1)}"


def _panels(certificate: Certificate) -> Iterator[Panel]:
    start, end = certificate.start, certificate.end
    yield Panel(start, NO_MARK, _heading(start, "the knot"), f"the input: {_measures(start)}", ["isotopy"])
    unnamed = "the same knot"
    for rows, surgery in certificate.stages():
        caption, word = _WORDS[surgery.kind]
        yield Panel(*best_view(rows, surgery.action), _heading(rows, unnamed), caption, [word, "isotopy"])
        unnamed = "the next knot"
    yield Panel(end, NO_MARK, _heading(end, unnamed), _measures(end))


def draw_proof(
    certificate: Certificate,
    path: str | Path,
    *,
    pixels: int | None = None,
    overwrite: bool = False,
    **style: bool,
) -> None:
    """Verify a certificate, and draw its input, each surgery and its end under its claim.

    The arguments are those of `Diagram.draw`. A name that ends in .gif gives an animation of the moves.
    """
    if not isinstance(certificate, Certificate):
        raise ValueError(f"expected a result's .certificate, not {type(certificate).__name__}")
    if Path(path).suffix.lower() == ".gif":
        return animate(certificate, path, pixels=pixels, overwrite=overwrite, **style)
    writer_for(path)
    check_output(path, overwrite)
    claim = certificate.verify()
    check_surgeries(certificate, MAX_SURGERIES)
    words = "slice genus 0: the knot is ribbon" if claim == GenusBound(0) else str(claim)
    title = words[0].upper() + words[1:]
    picture = strip_picture(title, list(_panels(certificate)), Style(**style))
    write(picture, path, draw.checked_pixels(pixels, round(_PIXELS_PER_UNIT * picture.width)), overwrite)
