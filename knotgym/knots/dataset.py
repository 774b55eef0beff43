"""Labelled diagrams in a .npz file, which `numpy.load` opens without pickle.

Its arrays are `grids` and `labels` as `sample` returns them, `names` for the labels, and `header`, a JSON
string with the format's version and the settings that made the data.
"""

import json
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.files.formats import check_format, format_header
from knotgym.files.output import atomic_write
from knotgym.grid.validity import checked_sizes
from knotgym.knots.sample import Samples
from knotgym.table.small_knots import KNOT_NAMES

_KIND, _VERSION = "dataset", 1
_ARRAYS = ("header", "grids", "labels", "names")
# What zipfile and numpy raise on damaged bytes. RuntimeError covers encryption and deep JSON.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, tokenize.TokenError)


class Dataset(NamedTuple):
    grids: NDArray[np.int16]  # [count, 2, width], padded with -1
    labels: NDArray[np.int64]  # [count], which index `names`
    names: tuple[str, ...] = KNOT_NAMES
    settings: dict[str, Any] | None = None


def _check(dataset: Dataset) -> None:
    if not (isinstance(dataset.grids, np.ndarray) and isinstance(dataset.labels, np.ndarray)):
        raise ValueError("grids and labels must be numpy arrays, as knotgym.sample returns them")
    checked_sizes(dataset.grids)
    labels = dataset.labels
    if labels.shape != dataset.grids.shape[:1] or labels.dtype.kind not in "iu":
        raise ValueError(
            f"labels must be {len(dataset.grids)} integers, not {labels.dtype} {list(labels.shape)}"
        )
    if ((labels < 0) | (labels >= len(dataset.names))).any():
        raise ValueError(f"labels must be from 0 to {len(dataset.names) - 1}")


def save_dataset(path: str | Path, dataset: tuple[Any, ...], *, overwrite: bool = False) -> None:
    """Write a `Dataset`, or the pair that `sample` returns."""
    dataset = Dataset(*dataset, dataset.names) if isinstance(dataset, Samples) else Dataset(*dataset)
    _check(dataset)
    header = json.dumps(format_header(_KIND, _VERSION) | {"settings": dataset.settings})
    names = np.array(dataset.names, str)  # other objects would be pickled
    with atomic_write(path, overwrite) as file:
        np.savez(file, header=header, grids=dataset.grids, labels=dataset.labels, names=names)


def load_dataset(path: str | Path) -> Dataset:
    """Open a file of `knotgym sample`; a ValueError if it is damaged, foreign or from a newer release."""
    with Path(path).open("rb") as file:
        if file.read(2) != b"PK":
            raise ValueError(f"{path} is not a knotgym {_KIND} file")
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as archive:
                arrays = {name: np.asarray(archive[name]) for name in _ARRAYS if name in archive}
            header = json.loads(str(arrays.get("header", "null")))
        except (*_DAMAGE, MemoryError) as error:
            raise ValueError(f"{path} is cut off, damaged or not a knotgym {_KIND} file: {error}") from None
    check_format(header, _KIND, _VERSION, path)
    if missing := [name for name in _ARRAYS if name not in arrays]:
        raise ValueError(f"{path} is damaged: it has no {missing[0]}")
    names = tuple(map(str, arrays["names"].ravel().tolist()))
    dataset = Dataset(arrays["grids"], arrays["labels"], names, header.get("settings"))
    try:
        _check(dataset)
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    return dataset
