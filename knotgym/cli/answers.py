"""Stream codes through the simplifier in batches, and print the answers in the input's order."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from tqdm import tqdm

from knotgym.cli.inputs import entries, is_file, is_typed_live
from knotgym.cli.options import Input, Output, Search
from knotgym.cli.reports import Report
from knotgym.codes.drawn_code import DrawnCode
from knotgym.compiled.threads import thread_count
from knotgym.files.code_files import Entry
from knotgym.files.output import atomic_write, check_output
from knotgym.knots.reading import read_knot
from knotgym.knots.simplify import Simplification
from knotgym.search.solver import check_settings, solve_many

_BATCH_SECONDS = 0.25
_MOST_CODES, _MOST_LINES = 2048, 500_000  # in one batch, which bounds the memory

Answer = tuple[Entry, Simplification | ValueError]


def _batches(source: Input, cores: int) -> Iterator[list[tuple[Entry, DrawnCode | ValueError]]]:
    """Batches grow while they are answered quickly, so that cores stay busy and answers keep coming."""
    fewest, most = (1, 1) if is_typed_live(source) else (cores, _MOST_CODES)
    batch: list[tuple[Entry, DrawnCode | ValueError]] = []
    wanted, lines, began = fewest, 0, time.monotonic()
    for entry in entries(source):
        read: DrawnCode | ValueError
        try:
            read = read_knot(entry.read().labelled())
            lines += read.rows.shape[1]
        except ValueError as error:
            read = ValueError(str(error))  # a traceback would keep the whole row alive
        batch.append((entry._replace(code=None), read))
        if len(batch) >= wanted or lines > _MOST_LINES:
            yield batch
            was_quick = time.monotonic() - began < _BATCH_SECONDS
            wanted = min(2 * wanted, most) if was_quick else max(wanted // 2, fewest)
            batch, lines, began = [], 0, time.monotonic()
    yield batch


def _solved(source: Input, search: Search, threads: int | None, naming: bool) -> Iterator[list[Answer]]:
    settings = check_settings(search.seed, search.effort, search.time_limit, stabilise=True, naming=naming)
    for batch in _batches(source, thread_count(threads)):
        sources = [read for _, read in batch if isinstance(read, DrawnCode)]
        results = map(Simplification, sources, solve_many(sources, settings, threads) if sources else [])
        yield [(entry, next(results) if isinstance(read, DrawnCode) else read) for entry, read in batch]


def _print_alone(result: Simplification | ValueError, report: Report) -> None:
    if isinstance(result, ValueError):
        raise result
    for heading, cell in zip(report.widths, report.cells(result, False), strict=True):
        print(f"{heading:<10} {cell}")


def _print_row(entry: Entry, result: Simplification | ValueError, report: Report, as_json: bool) -> None:
    if as_json:
        fields = {"error": str(result)} if isinstance(result, ValueError) else report.fields(result)
        print(json.dumps({"line": entry.line, "name": entry.name} | fields))
    if isinstance(result, ValueError):
        sys.stdout.flush()
        print(f"error: line {entry.line}: {result}", file=sys.stderr)
    elif not as_json:
        print(report.row(entry.line, entry.name, report.cells(result, True)))


def answer(source: Input, search: Search, output: Output, threads: int | None, report: Report) -> int:
    """Print an answer for each code, and return 1 if any had none."""
    if output.certificate:
        if output.certificate == Path("-"):
            raise ValueError("--certificate takes a file's name: standard output carries the answers")
        check_output(output.certificate, output.overwrite)
        if is_file(source) and output.certificate.resolve() == Path(source.code).resolve():
            raise ValueError(f"{source.code} is the input: write the certificates to another file")
    is_table = is_file(source) and not output.json
    count = refused = 0
    interrupted = False
    with (
        atomic_write(output.certificate) if output.certificate else nullcontext() as certificates,
        tqdm(unit=" codes", leave=False, disable=is_typed_live(source) or not is_file(source) or None) as bar,
    ):
        try:
            for batch in _solved(source, search, threads, report.naming):
                bar.clear()
                for entry, result in batch:
                    if is_table and not count:
                        print(report.row("line", "name", report.widths))
                    if is_table or output.json:
                        _print_row(entry, result, report, output.json)
                    else:
                        _print_alone(result, report)
                    count += 1
                    if isinstance(result, ValueError):
                        refused += 1
                    elif certificates:
                        certificates.write(f"{result.certificate.to_json()}\n".encode())
                sys.stdout.flush()
                if not bar.update(len(batch)):
                    bar.refresh()
        except KeyboardInterrupt:
            if count == refused:
                raise
            interrupted = True  # keep the certificates of the answers so far
        if count == refused:
            raise ValueError("no code could be read" if count else "the input holds no code")
    if interrupted:
        raise KeyboardInterrupt
    if refused:
        print(f"error: {refused:,} of {count:,} codes could not be read", file=sys.stderr)
    return int(refused > 0)
