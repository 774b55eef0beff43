"""Named fields that compiled code can change in place."""

from typing import Any, TypeAlias

import numpy as np

Record: TypeAlias = Any  # an element of an array of a `record_type`. It does not keep that array alive


def record_type(**fields: Any) -> np.dtype[Any]:
    """A dtype whose elements have these attributes, in Python and in numba alike."""
    return np.dtype((np.record, list(fields.items())), align=True)
