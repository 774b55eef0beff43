"""What `draw` makes of its input: a code, or a file of certificates."""

import os
import sys
from itertools import islice
from pathlib import Path
from typing import Any

from knotgym.cli.inputs import draw_entry, entries
from knotgym.cli.options import Input, Search
from knotgym.cli.verification import certificate_texts
from knotgym.draw import to_text
from knotgym.draw.formats import writer_for
from knotgym.files.output import check_output
from knotgym.knots.animation import animate, check_size
from knotgym.knots.diagram import Diagram
from knotgym.knots.proof_picture import draw_proof
from knotgym.knots.simplify import simplify
from knotgym.proofs.certificate import Certificate

_LARGEST_AS_TEXT = 200


def _holds_certificates(path: str) -> bool:
    opening = b""
    if path == "-" and not sys.stdin.isatty():
        opening = sys.stdin.buffer.peek()  # type: ignore[union-attr]
    elif os.path.isfile(path):  # noqa: PTH113 (Path.is_file would raise on a long code)
        with Path(path).open("rb") as file:
            opening = file.read(2**16)
    return b'"knotgym-certificate"' in opening.replace(b"\0", b"")  # UTF-16 too


def _chosen(numbered: Any, line: int | None, what: str) -> Any:
    """The only item, or that of a line, from tuples that start with their line."""
    found = list(islice((item for item in numbered if line in (None, item[0])), 1 if line else 2))
    if not found:
        raise ValueError(f"no {what} starts on line {line}")
    if found[1:]:
        raise ValueError(
            f"this command takes one {what}, but the input has more: choose one, as with --line {found[1][0]}"
        )
    return found[0]


def draw_input(
    source: Input,
    search: Search,
    out: Path | None,
    line: int | None,
    simplified: bool,
    links: bool,
    options: dict[str, Any],
) -> None:
    """`options` are those of `Diagram.draw`."""
    is_gif = out and out.suffix.lower() == ".gif"
    if out:
        if not is_gif:
            writer_for(out)
        check_output(out, options["overwrite"])
    if _holds_certificates(source.code):
        if not out or simplified:
            raise ValueError("a proof is drawn whole, into a file: give -o proof.png, and no --simplified")
        _, text = _chosen(certificate_texts(source.code), line, "certificate")
        return draw_proof(Certificate.from_json(text), out, **options)
    drawn = draw_entry(_chosen(entries(source), line, "code"), links, source.closed)
    diagram, settings = Diagram._from_valid_rows(drawn.rows), vars(search) | {"links": links}
    if out and is_gif:
        check_size(diagram)
        return animate(simplify(diagram, **settings).certificate, out, **options)
    if simplified:
        diagram = simplify(diagram, **settings).diagram
    if out:
        diagram.draw(out, **options)
    elif diagram.size > _LARGEST_AS_TEXT:
        raise ValueError(f"size {diagram.size:,} is too large for text: give --out knot.png")
    else:
        print(to_text(diagram.to_array()))
