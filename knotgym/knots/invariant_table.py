"""The invariants of many knots, as the columns of a feature table."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.threads import run_in_chunks
from knotgym.knots.diagram import Diagram
from knotgym.knots.parse import read_many

NAMES = ("writhe", "thurston_bennequin", "rotation_number", "signature", "determinant", "alexander", "jones")
_CHUNK = 64


def invariant_table(
    codes: Iterable[Any], names: str | Sequence[str] = NAMES, *, threads: int | None = 1
) -> dict[str, NDArray[Any]]:
    """Columns of exact integers, with an entry for each code, as `pandas.DataFrame` takes them.

    A polynomial has a column for each power from the lowest to the highest that occurs, such as "jones_-2".
    Alexander's is symmetric, so its columns start at "alexander_0". A column is int64 if its entries fit.

    Args:
        codes: As for `simplify_many`.
        names: Which of `Diagram`'s invariants to compute.
        threads: Cores to use, or None for all. More than one helps only with large knots.
    """
    names = [names] if isinstance(names, str) else names
    if unknown := [name for name in names if name not in NAMES]:
        raise ValueError(f"unknown invariant {unknown[0]!r}; the names are {', '.join(NAMES)}")
    diagrams = [Diagram._from_valid_rows(drawn.rows) for drawn in read_many(codes)]
    found: dict[str, list[Any]] = {name: [None] * len(diagrams) for name in names}

    def work(part: slice) -> None:
        for index in range(len(diagrams))[part]:
            try:
                for name, values in found.items():
                    values[index] = getattr(diagrams[index], name)()
            except ValueError as error:
                raise ValueError(f"code {index}: {error}") from None

    run_in_chunks(work, len(diagrams), _CHUNK, threads)
    return {key: _column(cells) for name in found for key, cells in _spread(name, found[name]).items()}


def _spread(name: str, values: list[Any]) -> dict[str, list[int]]:
    if name == "alexander":
        values = [dict(enumerate(coefficients[len(coefficients) // 2 :])) for coefficients in values]
    elif name != "jones":
        return {name: values}
    powers = set[int]().union(*values)
    return {
        f"{name}_{power}": [polynomial.get(power, 0) for polynomial in values]
        for power in range(min(powers, default=0), max(powers, default=0) + 1)
    }


def _column(cells: list[int]) -> NDArray[Any]:
    return np.array(cells, np.int64 if max(map(abs, cells), default=0) < 2**63 else object)
