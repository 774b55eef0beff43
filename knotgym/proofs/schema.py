"""A certificate as JSON. What is read may be damaged or hostile, and every fault is a ValueError."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from knotgym.codes.grids import MAX_GRID_SIZE
from knotgym.files.formats import check_format
from knotgym.files.text import decode
from knotgym.grid.packed_moves import MAX_RUNS
from knotgym.proofs.claims import (
    Factors,
    GenusBound,
    Int32,
    LinkVerdict,
    UnknottingBound,
    Verdict,
    WiderVerdict,
)

KIND = "certificate"
MAX_CHARACTERS = 100_000_000

Columns = Annotated[list[Int32], Meta(max_length=MAX_GRID_SIZE)]


class StoredGrid(Struct, forbid_unknown_fields=True):
    x: Columns
    o: Columns


class _Header(Struct):
    format: str | None = None
    version: int | None = None


class Version1(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    verdict: Verdict
    input: str | list[tuple[int, int, int, int]] | StoredGrid
    start: StoredGrid
    moves: Annotated[list[Int32], Meta(max_length=2 * MAX_RUNS)]
    end: StoredGrid
    sha256: Annotated[str, Meta(min_length=1)]


class Version2(Version1):
    verdict: WiderVerdict | Factors | LinkVerdict | UnknottingBound | GenusBound  # type: ignore[assignment]


_VERSIONS = {1: Version1, 2: Version2}


def read_fields(text: str | bytes) -> Version1:
    if not isinstance(text, str | bytes):
        raise ValueError(f"expected the certificate's JSON text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the certificate is longer than the limit of {MAX_CHARACTERS:,} characters")
    text = text.removeprefix("\ufeff") if isinstance(text, str) else decode(text, "the certificate")
    if text.count(",") > 3 * MAX_RUNS:  # each value takes many times its own length once it is read
        raise ValueError("the certificate holds more values than any within the size limit")
    header = _decoded(text, _Header)
    check_format(msgspec.structs.asdict(header), KIND, max(_VERSIONS), "this")
    return _decoded(text, _VERSIONS[header.version])


def _decoded(text: str, schema: Any) -> Any:
    try:
        return msgspec.json.decode(text, type=schema)
    except msgspec.ValidationError as error:
        raise ValueError(f"the certificate is malformed: {error!s:.200}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the certificate is not JSON, or is cut short: {error}") from None
