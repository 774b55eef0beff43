"""A picture as the bytes of a file. Each writer takes its width in pixels."""

import html
import io
import re
from collections.abc import Callable
from pathlib import Path

from knotgym.draw.raster import to_image
from knotgym.draw.shapes import PAPER, Picture, channels
from knotgym.files.output import atomic_write

MAX_PIXELS = 4096
_WIDEST_IN_PRINT = 425  # points, or 15 cm


def png(picture: Picture, pixels: int) -> bytes:
    buffer = io.BytesIO()
    to_image(picture, pixels).save(buffer, "PNG")
    return buffer.getvalue()


def svg(picture: Picture, pixels: int) -> bytes:
    left, top, width, height = (f"{length:.3f}" for length in picture[1:5])
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{pixels}" '
        f'height="{round(pixels * picture.height / picture.width)}" viewBox="{left} {top} {width} {height}" '
        'stroke-linecap="round" font-family="Helvetica, Arial, sans-serif" text-anchor="middle">',
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="#{PAPER:06x}"/>',
    ]
    for x0, y0, x1, y1, pen, colour, radius in picture.strokes:
        shape = (
            f'circle cx="{x0:.7g}" cy="{y0:.7g}" r="{radius:.3g}" fill="none"'
            if radius
            else f'path d="M{x0:.7g} {y0:.7g}L{x1:.7g} {y1:.7g}"'
        )
        lines.append(f'<{shape} stroke="#{colour:06x}" stroke-width="{pen:.3g}"/>')
    for x, y, size, colour, text in picture.labels:
        place = f'x="{x:.7g}" y="{y:.7g}" font-size="{size:.3g}"'
        lines.append(f'<text {place} fill="#{colour:06x}">{html.escape(text)}</text>')
    return "\n".join([*lines, "</svg>\n"]).encode()


def _in_points(picture: Picture, pixels: int) -> Picture:
    return picture.placed(0, 0, min(pixels / 2, _WIDEST_IN_PRINT))


def pdf(picture: Picture, pixels: int) -> bytes:
    # ReportLab loads only for those who write a PDF.
    from reportlab.pdfbase import pdfmetrics, ttfonts
    from reportlab.pdfgen.canvas import Canvas

    picture, buffer = _in_points(picture, pixels), io.BytesIO()
    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))  # journals ask for fonts to be embedded
    size = picture.width, picture.height
    page = Canvas(buffer, size, bottomup=False, invariant=True, initialFontName="Vera")
    page.setLineCap(1)
    for stroke in picture.strokes:
        page.setStrokeColor(f"#{stroke.colour:06x}")
        page.setLineWidth(stroke.width)
        if stroke.radius:
            page.circle(stroke.x0, stroke.y0, stroke.radius)
        elif stroke.is_round:
            page.setFillColor(f"#{stroke.colour:06x}")
            page.circle(stroke.x0, stroke.y0, stroke.width / 2, stroke=0, fill=1)
        else:
            page.line(*stroke[:4])
    for label in picture.labels:
        page.setFillColor(f"#{label.colour:06x}")
        page.setFont("Vera", 0.9 * label.size)  # it runs wide
        page.drawCentredString(label.x, label.y, label.text)
    page.save()
    return buffer.getvalue()


def tikz(picture: Picture, pixels: int) -> bytes:
    """A tikzpicture for \\input, which needs no library but TikZ itself."""
    picture = _in_points(picture, pixels)
    colours = sorted(
        {stroke.colour for stroke in picture.strokes} | {label.colour for label in picture.labels}
    )
    lines = [
        r"\begin{tikzpicture}[x=1pt, y=-1pt, line cap=round]",
        *(rf"\definecolor{{ink{colour:06x}}}{{RGB}}{{{str(channels(colour))[1:-1]}}}" for colour in colours),
        rf"\useasboundingbox (0,0) rectangle ({picture.width:.2f},{picture.height:.2f});",
    ]
    for stroke in picture.strokes:
        ink, start = f"ink{stroke.colour:06x}", f"({stroke.x0:.2f},{stroke.y0:.2f})"
        if stroke.is_round and not stroke.radius:
            lines.append(rf"\fill[{ink}] {start} circle ({stroke.width / 2:.2f}pt);")
        else:
            rest = (
                f"circle ({stroke.radius:.2f}pt)"
                if stroke.radius
                else f"-- ({stroke.x1:.2f},{stroke.y1:.2f})"
            )
            lines.append(rf"\draw[{ink}, line width={stroke.width:.2f}pt] {start} {rest};")
    for x, y, size, colour, text in picture.labels:
        font = rf"\fontsize{{{size:.1f}}}{{{size:.1f}}}\selectfont"
        text = re.sub(r"_([0-9]+)", r"$_{\1}$", text.replace("#", r"\#"))
        lines.append(rf"\node[ink{colour:06x}, anchor=base, font={font}] at ({x:.2f},{y:.2f}) {{{text}}};")
    return "\n".join([*lines, "\\end{tikzpicture}%\n"]).encode()


Writer = Callable[[Picture, int], bytes]
_WRITERS: dict[str, Writer] = {".png": png, ".svg": svg, ".pdf": pdf, ".tikz": tikz, ".tex": tikz}


def writer_for(path: str | Path) -> Writer:
    if (writer := _WRITERS.get(Path(path).suffix.lower())) is None:
        raise ValueError(
            f"cannot write {path}: a picture's name ends in .png, .svg, .pdf, or .tikz or .tex for TikZ, "
            "and an animation's in .gif"
        )
    return writer


def write(picture: Picture, path: str | Path, pixels: int, overwrite: bool) -> None:
    content = writer_for(path)(picture, pixels)
    with atomic_write(path, overwrite) as file:
        file.write(content)
