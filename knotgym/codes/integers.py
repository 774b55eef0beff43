"""Lists of integers, read from text or checked as users pass them."""

import json
import re
import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.pd import MAX_CROSSINGS

TOO_LONG = f"the code is too long: the limit is {MAX_CROSSINGS:,} crossings"

_PUNCTUATION = str.maketrans("({<)}>;", "[[[]]],")
_POINT_ZERO = re.compile(r"(?<=[0-9])\.0(?![0-9.])")
_STRAY = re.compile(r"[^0-9\[\], +-]+")
_MISSING_ENTRY = re.compile(r"[0-9\[] ?, ?,[, ]*+[0-9+-]")
_MALFORMED = re.compile(r"[0-9+-][+-]|[+-](?![0-9])|[0-9]{19}")
_PADDED = re.compile(r"\+|(?<![0-9])0+(?=[0-9])")
_LISTS = (list, tuple, range)
_MAX_DEPTH = 6
_MAX_ITEMS = 12 * MAX_CROSSINGS  # numbers and brackets; a grid's points need the most


def read_nested(text: str) -> list[Any]:
    """Integers in brackets of any shape, apart by commas, semicolons or spaces; outer brackets optional."""
    text = _POINT_ZERO.sub("", text) if ".0" in text else text
    plain = text.translate(_PUNCTUATION)
    if stray := _STRAY.search(plain):
        raise ValueError(f"expected integers, but found {stray[0][:20]!r} in {_excerpt(text, stray.start())}")
    _check_brackets(plain)
    if plain.count("[") + plain.count(",") > _MAX_ITEMS:
        raise ValueError(TOO_LONG)
    try:
        nested = json.loads(f"[{plain}]")
    except ValueError:
        nested = json.loads(f"[{_with_json_commas(plain)}]")
    return nested[0] if len(nested) == 1 and isinstance(nested[0], list) else nested


def _check_brackets(plain: str) -> None:
    left = plain.encode().translate(None, b"0123456789, +-")
    for _ in range(_MAX_DEPTH):
        left = left.replace(b"[]", b"")  # the innermost
    if b"[]" in left or b"[" * (_MAX_DEPTH + 1) in left:
        raise ValueError(f"brackets are nested more than {_MAX_DEPTH} deep")
    if b"]" in left:
        raise ValueError("a bracket is closed that was never opened")
    if left:
        raise ValueError("a bracket is never closed: is the code cut off?")


def _with_json_commas(plain: str) -> str:
    plain = plain.replace("- ", "-")
    if malformed := _MALFORMED.search(plain):
        raise ValueError(f"not an integer of up to 18 digits: {_excerpt(plain, malformed.start())}")
    if missing := _MISSING_ENTRY.search(plain):
        raise ValueError(f"a number is missing between two commas: {_excerpt(plain, missing.start())}")
    items = plain.replace(",", " ").replace("[", " [ ").replace("]", " ] ").split(maxsplit=_MAX_ITEMS)
    if len(items) > _MAX_ITEMS:
        raise ValueError(TOO_LONG)
    return _PADDED.sub("", ",".join(items).replace("[,", "[").replace(",]", "]"))


def _excerpt(text: str, position: int) -> str:
    return repr(text[max(position - 12, 0) : position + 20].strip())


def is_list(value: Any) -> bool:
    return isinstance(value, _LISTS) or (isinstance(value, np.ndarray) and value.ndim > 0)


def flat_integers(values: Any, what: str, limit: int) -> NDArray[np.int64]:
    """`values` as a flat array of at most `limit` entries, or a ValueError about `what`."""
    if not is_list(values):
        raise ValueError(f"{what} must be a list of integers, not {reprlib.repr(values)}")
    if len(values) > limit:
        raise ValueError(f"{what} is too long: it has {len(values):,} entries, and the limit is {limit:,}")
    entries = values.tolist() if isinstance(values, np.ndarray) else values
    for kind in set(map(type, entries)):
        if kind is bool or not issubclass(kind, int | np.integer):
            odd = next(entry for entry in entries if type(entry) is kind)
            raise ValueError(f"{what} must be a flat list of integers, but it holds {reprlib.repr(odd)}")
    if len(entries) and not -(10**18) < min(entries) <= max(entries) < 10**18:
        raise ValueError(f"{what} holds a number of more than 18 digits")
    return np.array(entries, np.int64)


def only_component(code: Any, what: str) -> Any:
    """The inner list of a code that has one list for each component, as SnapPy and Sage write them."""
    if not (is_list(code) and len(code) and all(map(is_list, code))) or any(map(is_list, code[0][:1])):
        return code
    if len(code) > 1:
        raise ValueError(
            f"{what} has {len(code)} lists, so it is a link of {len(code)} components, not a knot; "
            "links are read only from PD codes, braid words and grids"
        )
    return code[0]
