"""Which column of a table, or key of a JSON object, holds the code and which the name."""

import functools
import re
from typing import NamedTuple

from knotgym.codes.text import KINDS, Kind
from knotgym.files.spreadsheet import column_key

# Best first: the later kinds lose the chirality.
_PREFERENCE = ("pd", "grid", "x", "braid", "code", "text", "diagram", "gauss", "dt")
_CODE_COLUMN = re.compile(rf"(?:knot_)?({'|'.join(_PREFERENCE)})_?(?:codes?|notation|words?)?")
_NAME_COLUMNS = ("name", "knot_name", "knot", "id", "label")


class Choice(NamedTuple):
    """Positions among the columns."""

    code: tuple[int, ...]  # one, or two for a grid's x and o
    kind: Kind | None
    name: int | None


@functools.lru_cache(maxsize=64)
def choose_columns(columns: tuple[str, ...], wanted: str | None) -> Choice | None:
    """The `wanted` column or else the best one, among names that `column_key` has spelt."""
    if wanted is not None:
        found = [column for column in columns if column == column_key(wanted)]
    else:
        found = _best_columns(columns)
    if not found:
        return None
    if len(found) > 1:
        raise ValueError(
            f"more than one column could hold the code ({', '.join(found)}): rename or choose one"
        )
    (column,) = found
    name = next((columns.index(key) for key in _NAME_COLUMNS if key in columns and key != column), None)
    if column == "x" and "o" in columns:
        return Choice((columns.index("x"), columns.index("o")), "grid", name)
    stem = _CODE_COLUMN.fullmatch(column)
    words = [stem[1]] if stem else column.split("_")
    kind = next((kind for kind in KINDS if kind in words and kind != "name"), None)
    return Choice((columns.index(column),), kind, name)


def _best_columns(columns: tuple[str, ...]) -> list[str]:
    stems = [stem for column in columns if (stem := _CODE_COLUMN.fullmatch(column))]
    for preferred in _PREFERENCE:
        found = [stem[0] for stem in stems if stem[1] == preferred]
        if found and (preferred != "x" or "o" in columns):
            return found
    # Beside other columns, names only label a code that we failed to find.
    filled = [column for column in columns if column]
    return filled if filled in (["knot"], ["name"], ["knot_name"]) else []


def no_column_message(columns: list[str], wanted: str | None) -> str:
    listed = ", ".join(repr(column[:30]) for column in columns[:12] if column)
    if wanted is not None:
        return f"there is no column called {wanted!r}, only {listed}"
    return f"found no column of codes among {listed}: call it pd, dt, gauss, braid or code, or give --column"
