"""Stream codes through a command's search in batches, and print the answers in the input's order."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from tqdm import tqdm

from knotgym.cli.inputs import draw_entry, entries, is_file, is_typed_live
from knotgym.cli.options import Input, Output
from knotgym.cli.refusals import Refusals
from knotgym.cli.reports import Report, Result
from knotgym.codes.drawn_code import DrawnCode
from knotgym.compiled.threads import thread_count
from knotgym.files.code_files import Entry
from knotgym.files.output import GrowingFile

_BATCH_SECONDS = 0.25
_MOST_CODES, _MOST_LINES = 2048, 500_000  # in one batch, which bounds the memory

Batch = list[tuple[Entry, DrawnCode | str]]  # a str says why the row was refused


def _in_batches(source: Input, links: bool | None, cores: int, reply: Callable[[Batch], None]) -> None:
    """Batches grow while they are answered quickly, so that cores stay busy and answers keep coming."""
    batch: Batch = []
    wanted, lines, began = cores, 0, time.monotonic()

    def send() -> None:
        nonlocal batch, wanted, lines, began
        if batch:
            reply(batch)
        if time.monotonic() - began > _BATCH_SECONDS:
            wanted = max(wanted // 2, cores)
        elif len(batch) == wanted:
            wanted = min(2 * wanted, _MOST_CODES)
        batch, lines, began = [], 0, time.monotonic()

    for entry in entries(source, on_pause=send):  # the writer may be waiting for these answers
        read: DrawnCode | str
        try:
            read = draw_entry(entry, links, source.closed)
            lines += read.rows.shape[1]
        except ValueError as error:
            if not is_file(source):
                raise
            read = str(error)
        batch.append((entry._replace(code=None), read))
        if len(batch) >= wanted or lines > _MOST_LINES:
            send()
    send()


def _certificate_file(source: Input, output: Output) -> GrowingFile | None:
    if output.certificate is None:
        return None
    if output.certificate == Path("-"):
        raise ValueError("--certificate takes a file's name: standard output carries the answers")
    if is_file(source) and output.certificate.resolve() == Path(source.code).resolve():
        raise ValueError(f"{source.code} is the input: write the certificates to another file")
    return GrowingFile(output.certificate, output.overwrite)


def answer(
    source: Input,
    output: Output,
    solve: Callable[[list[DrawnCode]], Iterable[Result]],
    report: Report[Result],
    threads: int | None,
    links: bool | None = None,
) -> int:
    """Print an answer for each code, and return 1 if any had none.

    Args:
        solve: Gives a result for each code of a batch, which may be empty.
        links: The command's --links, or None if it has no such option.
    """
    certificates, refusals, answered = _certificate_file(source, output), Refusals(), 0
    solve([])  # refuses bad settings before any input is awaited
    is_live = is_typed_live(source)

    def reply(batch: Batch) -> None:
        nonlocal answered
        results = list(solve([read for _, read in batch if isinstance(read, DrawnCode)]))
        if certificates:  # first, so that no printed answer ever lacks its proof
            proofs = filter(None, (result.certificate for result in results))
            certificates.append("".join(f"{proof.to_json()}\n" for proof in proofs).encode())
        bar.clear()
        remaining = iter(results)
        for entry, read in batch:
            if isinstance(read, str):
                refusals.add(entry.line, read)
                if output.json:
                    print(json.dumps({"line": entry.line, "name": entry.name, "error": read}))
                continue
            refusals.flush()
            result = next(remaining)
            if output.json:
                print(json.dumps({"line": entry.line, "name": entry.name} | report.fields(result)))
            elif is_file(source):
                print(report.row(entry.line, entry.name, result, headed=not answered))
            else:
                print(report.alone(result))
            answered += 1
        sys.stdout.flush()
        if is_live:
            refusals.flush()
        if not bar.update(len(batch)):
            bar.refresh()

    with tqdm(unit=" codes", leave=False, disable=is_live or not is_file(source) or None) as bar:
        try:
            _in_batches(source, links, thread_count(threads), reply)
            if not (answered or refusals.messages):
                refusals.flush("no code could be read: ")
                return 1
        finally:
            bar.clear()
            refusals.flush()
    if refusals.rows:
        total = answered + refusals.rows
        print(f"error: {refusals.rows:,} of {total:,} codes could not be read", file=sys.stderr)
    return int(refusals.rows > 0)
