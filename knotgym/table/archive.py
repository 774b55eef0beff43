"""Reading the shipped .npz files."""

from collections.abc import Iterable
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray


def load_arrays(path: str, names: Iterable[str]) -> list[NDArray[Any]]:
    """Read-only arrays from a file in the package."""
    with resources.files("knotgym").joinpath(path).open("rb") as file, np.load(file) as archive:
        arrays = [archive[name] for name in names]
    for array in arrays:
        array.flags.writeable = False
    return arrays
