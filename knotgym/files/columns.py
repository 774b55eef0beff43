"""Which column of a table, or key of a JSON object, holds the code and which the name."""

import functools
import re
from typing import NamedTuple

from knotgym.codes.text import KINDS, Kind
from knotgym.files.spreadsheet import Columns, column_key

# Best first: the later kinds lose the chirality.
_PREFERENCE = ("pd", "grid", "x", "braid", "code", "text", "diagram", "gauss", "dt")
_CODE_COLUMN = re.compile(rf"(?:knot_)?(o|{'|'.join(_PREFERENCE)})_?(?:codes?|notation|words?|permutation)?")
_NAME_COLUMNS = ("name", "knot_name", "knot", "id", "label")


class Choice(NamedTuple):
    """Positions among the columns."""

    code: tuple[int, ...]  # one, or two for a grid's x and o
    kind: Kind | None
    name: int | None


@functools.lru_cache(maxsize=64)  # each row of JSON Lines asks
def choose_columns(columns: Columns, wanted: str | None) -> Choice | None:
    """The `wanted` column or else the best one, among names that `column_key` has spelt."""
    stems = [match[1] if (match := _CODE_COLUMN.fullmatch(column)) else column for column in columns]
    best = next((stem for stem in _PREFERENCE if stem in stems and (stem != "x" or "o" in stems)), None)
    # Beside other columns, names only label a code that we failed to find.
    if best is None and (filled := list(filter(None, columns))) in (["knot"], ["name"], ["knot_name"]):
        best = filled[0]
    keys, key = (stems, best) if wanted is None else (columns, column_key(wanted))
    places = [place for place, each in enumerate(keys) if each == key]
    if len(places) > 1:
        listed = ", ".join(columns[place] for place in places)
        raise ValueError(f"more than one column could hold the code ({listed}): rename or choose one")
    if not places:
        return None
    stem = stems[places[0]]
    name = next((columns.index(key) for key in _NAME_COLUMNS if key in columns and key != stem), None)
    if stem == "x" and "o" in stems:
        return Choice((places[0], stems.index("o")), "grid", name)
    return Choice((places[0],), next((k for k in KINDS if k in stem.split("_") and k != "name"), None), name)


def no_column_error(columns: Columns, wanted: str | None) -> ValueError:
    listed = ", ".join(repr(column[:30]) for column in columns[:12] if column) + ", ..." * (len(columns) > 12)
    if wanted is not None:
        return ValueError(f"there is no column called {wanted!r}, only {listed}")
    advice = "call it pd, dt, gauss, braid or code, or give --column"
    return ValueError(f"found no column of codes among {listed}: {advice}")
