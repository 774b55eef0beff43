"""Check a file of certificates."""

import io
import sys
from collections.abc import Iterator

from knotgym.files.text import printable, read_lines
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.schema import MAX_CHARACTERS

_SHOWN = 60  # characters of the input


def certificate_texts(path: str) -> Iterator[tuple[int, str]]:
    """Each certificate with its line. One that an editor has indented runs from a lone { to a lone }."""
    numbered = enumerate(read_lines(path, MAX_CHARACTERS), 1)
    for number, line in numbered:
        if line.strip() != "{":
            if line.strip():
                yield number, line
            continue
        text = io.StringIO()
        text.write(line)
        for _, later in numbered:
            text.write(later)
            if later.rstrip() == "}" or text.tell() > MAX_CHARACTERS:
                break
        yield number, text.getvalue()


def verify_file(path: str) -> int:
    """Print what each certificate proves, and return 1 if any is rejected."""
    count = rejected = 0
    for line, text in certificate_texts(path):
        count += 1
        try:
            certificate = Certificate.from_json(text)
            verdict = certificate.verify()
        except ValueError as error:
            rejected += 1
            sys.stdout.flush()
            print(f"error: line {line}: rejected: {error}", file=sys.stderr)
            continue
        code = printable(str(certificate.input))
        shown = code if len(code) <= _SHOWN else f"{code[:_SHOWN]}..."
        print(
            f"line {line}: valid: {verdict}, {len(certificate.moves):,} moves "
            f"from size {certificate.start.shape[1]} to {certificate.end.shape[1]}, input {shown}"
        )
    if not count:
        raise ValueError("the input holds no certificate")
    if rejected and count > 1:
        print(f"error: {rejected:,} of {count:,} certificates were rejected", file=sys.stderr)
    return int(rejected > 0)
