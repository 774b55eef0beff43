"""The commands. Each imports the compiled code only when it runs, so that help and usage errors are quick."""

import secrets
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import tyro

from knotgym.cli.options import InputOptions, Links, OutputOptions, SearchOptions, Target, Threads
from knotgym.files.output import check_output


def simplify(
    source: InputOptions,
    search: SearchOptions,
    output: OutputOptions,
    links: Links = False,
    threads: Threads = None,
) -> int:
    """Shrink diagrams by Dynnikov's moves, and say which are unknots or unlinks."""
    from knotgym.cli import answers, reports
    from knotgym.knots.simplify import simplify_many

    solve = partial(simplify_many, **vars(search), threads=threads)
    return answers.answer(source, output, solve, reports.SIMPLIFY, threads, links)


def identify(
    source: InputOptions, search: SearchOptions, output: OutputOptions, threads: Threads = None
) -> int:
    """Name prime knots of up to 13 crossings and their sums, with a proof."""
    from knotgym.cli import answers, reports
    from knotgym.knots.identify import identify_many

    solve = partial(identify_many, **vars(search), threads=threads)
    return answers.answer(source, output, solve, reports.IDENTIFY, threads)


def closures(
    file: Annotated[str, tyro.conf.arg(metavar="FILE")],
    /,
    search: SearchOptions,
    count: int = 200,
    json: bool = False,
    threads: Threads = None,
) -> int:
    """Give the share of each knot among random closures of open chains, such as proteins.

    Args:
        file: A file of points, or - for standard input.
        count: How many closures of each chain.
        json: Print a JSON object on a line for each chain.
    """
    from knotgym.cli.closures import print_shares
    from knotgym.knots.closures import closure_shares

    return print_shares(file, partial(closure_shares, count=count, **vars(search), threads=threads), json)


def unknotting_number(
    source: InputOptions,
    search: SearchOptions,
    output: OutputOptions,
    target: Target = None,
    threads: Threads = None,
) -> int:
    """Bound the fewest crossing changes that untie each knot, with a proof."""
    from knotgym.cli.bounds import answer_with_bounds
    from knotgym.knots.bounds import UnknottingNumber

    return answer_with_bounds(UnknottingNumber, source, search, output, target, threads)


def slice_genus(
    source: InputOptions,
    search: SearchOptions,
    output: OutputOptions,
    target: Target = None,
    threads: Threads = None,
) -> int:
    """Bound each knot's smooth slice genus, with a proof. At most 0 means that it is ribbon."""
    from knotgym.cli.bounds import answer_with_bounds
    from knotgym.knots.bounds import SliceGenus

    return answer_with_bounds(SliceGenus, source, search, output, target, threads)


def verify(file: Annotated[str, tyro.conf.arg(metavar="FILE")] = "-", /) -> int:
    """Check saved certificates from their input to their verdict, move by move.

    Args:
        file: What --certificate wrote, or - for standard input.
    """
    from knotgym.cli.verification import verify_file

    return verify_file(file)


def draw(
    source: InputOptions,
    search: SearchOptions,
    out: Annotated[Path | None, tyro.conf.arg(aliases=["-o"], metavar="FILE")] = None,
    line: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None,
    simplified: bool = False,
    links: Links = False,
    monochrome: bool = False,
    arrows: bool = False,
    plain: bool = False,
    pixels: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None,
    overwrite: bool = False,
) -> int:
    """Draw a diagram, or the proof in a file of certificates. A GIF shows the moves.

    Args:
        out: A name that ends in .png, .svg, .pdf, .tikz or .gif. Without one, a diagram is printed as text.
        line: The line of the code or certificate to draw, in a file of several.
        simplified: Draw the smallest grid found, in place of the diagram as given.
        monochrome: Use black and grey alone.
        arrows: Show the direction.
        plain: Leave out the markers and the ruling.
        pixels: The picture's width.
        overwrite: Replace the file if it exists.
    """
    from knotgym.cli.pictures import draw_input

    style = {"monochrome": monochrome, "arrows": arrows, "plain": plain}
    draw_input(
        source, search, out, line, simplified, links, {**style, "pixels": pixels, "overwrite": overwrite}
    )
    return 0


def _knots_in(text: str) -> list[str]:
    """One code, or names with commas or spaces between them."""
    return [text] if set(text) & set(":[({") else text.replace(",", " ").split()


def sample(
    out: Path,
    /,
    count: int = 10_000,
    size: Annotated[tuple[int, ...], tyro.conf.arg(metavar="INT [INT]")] = (),
    moves: int = 1000,
    internal: bool = False,
    knots: Annotated[tuple[str, ...], tyro.conf.arg(metavar="NAME [NAME ...]")] = (),
    symmetry: bool = False,
    balanced: bool = False,
    seed: Annotated[int | None, tyro.conf.arg(metavar="INT")] = None,
    threads: Threads = None,
    overwrite: bool = False,
) -> int:
    """Write a data set of scrambled, labelled diagrams that numpy.load opens.

    Args:
        out: A name that ends in .npz.
        count: How many diagrams.
        size: One grid size, or the smallest and the largest. By default 28, or the least that the knots need.
        moves: Random exchanges made on each diagram.
        internal: Never exchange the last line with the first.
        knots: Names or codes to draw from; by default the 36 knots of up to 8 crossings.
        symmetry: Mirror, rotate, translate and reverse each starting diagram at random.
        balanced: Mix so that the writhe, the crossings and such counts say nothing about the knot.
        seed: By default a new one, which the file records.
        overwrite: Replace the file if it exists.
    """
    import knotgym

    if out.suffix != ".npz":
        raise ValueError(f"cannot write {out}: a data set's name ends in .npz")
    if len(size) > 2:
        raise ValueError("--size takes one number, or the smallest and the largest")
    check_output(out, overwrite)
    settings: dict[str, Any] = {
        "size": size[0] if len(size) == 1 else size or None,
        "moves": moves,
        "external": not internal,
        "knots": [knot for text in knots for knot in _knots_in(text)] or None,
        "symmetry": symmetry,
        "balanced": balanced,
        "seed": secrets.randbits(48) if seed is None else seed,
    }
    samples = knotgym.sample(count, **settings, threads=threads)
    settings["size"] = settings["size"] or samples[0].shape[2]
    knotgym.save_dataset(out, knotgym.Dataset(*samples, samples.names, settings), overwrite=overwrite)
    print(f"wrote {count:,} diagrams to {out}, with seed {settings['seed']}")
    return 0
