"""Reading the fields of a certificate that may be damaged or hostile. Every fault is a ValueError."""

import json
import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.grids import MAX_GRID_SIZE
from knotgym.codes.pd import pd_array
from knotgym.grid.moves import MIN_SIZE
from knotgym.grid.runs import MAX_RUNS, Runs, sizes_along
from knotgym.knots.diagram import Diagram
from knotgym.knots.table import KNOT_NAMES
from knotgym.knots.verdict import Verdict

MAX_CHARACTERS = 100_000_000


def read_json(text: str | bytes) -> Any:
    if not isinstance(text, str | bytes):
        raise ValueError(f"expected the certificate's JSON text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the certificate is longer than the limit of {MAX_CHARACTERS:,} characters")
    try:
        text = (
            text.removeprefix("\ufeff") if isinstance(text, str) else text.decode(json.detect_encoding(text))
        )
        # Each of these marks can cost fifty times its own length once it is parsed.
        if (
            text.count("[") + text.count("{") + text.count('"') <= 8 * MAX_GRID_SIZE
            and text.count(",") <= 3 * MAX_RUNS
        ):
            return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the certificate is not JSON, or is cut short: {error}") from None
    raise ValueError("the certificate holds more values than any within the size limit")


def _read_integers(value: object, field: str, most: int) -> NDArray[np.int32]:
    if not isinstance(value, list) or len(value) > most:
        raise ValueError(f"the certificate's {field!r} must be a list of at most {most:,} integers")
    if set(map(type, value)) - {int} or max(map(abs, value), default=0) >= 2**31:
        raise ValueError(f"the certificate's {field!r} must hold only 32-bit integers")
    return np.array(value, np.int32)


def read_grid(value: object, field: str) -> Diagram:
    if not isinstance(value, dict) or value.keys() != {"x", "o"}:
        raise ValueError(f"the certificate's {field!r} must have an 'x' and an 'o'")
    x, o = (_read_integers(value[marker], field, MAX_GRID_SIZE) for marker in "xo")
    try:
        return Diagram(x, o)
    except ValueError as error:
        raise ValueError(f"the certificate's {field!r} is not a knot: {error}") from None


def read_input(value: object, start: Diagram) -> str | NDArray[np.int64] | None:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        if read_grid(value, "input") != start:
            raise ValueError("the starting grid is not the grid of the input")
        return None
    # Checked first, since numpy would give each label the room of the longest text among them.
    if not isinstance(value, list) or any(
        not isinstance(crossing, list) or set(map(type, crossing)) != {int} for crossing in value
    ):
        raise ValueError("the certificate's 'input' must be text, a PD code or a grid")
    return pd_array(value)


def read_runs(value: object, size: int) -> Runs:
    numbers = _read_integers(value, "moves", 2 * MAX_RUNS)
    if len(numbers) % 2:
        raise ValueError("the certificate's 'moves' must be pairs of an action and a length")
    runs = numbers.reshape(-1, 2)
    (actions, lengths), sizes = runs.T, sizes_along(runs, size)
    faulty = (actions < 0) | (lengths == 0) | (np.abs(lengths) >= sizes[:-1]) | (sizes[1:] < MIN_SIZE)
    if faulty.any():
        raise ValueError(f"run {faulty.argmax() + 1:,} of the certificate's moves does not fit its grid")
    return runs


def read_verdict(value: object) -> Verdict:
    if isinstance(value, dict) and value.keys() == set(Verdict._fields):
        is_unknot, name, mirrored = verdict = Verdict(**value)
        if (
            isinstance(is_unknot, bool | None)
            and isinstance(mirrored, bool | None)
            and name in (None, *KNOT_NAMES)
        ):
            return verdict
    raise ValueError(f"the certificate's 'verdict' is malformed: {reprlib.repr(value)}")
