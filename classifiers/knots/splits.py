"""The three fixed test sets. No model trains on them."""

from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from knotgym.knots.sample import sample

Split = Literal["paper", "mixed", "foreign"]

FOREIGN_FILE = Path(__file__).parent.parent / "data" / "foreign.npz"
TEST_SIZE, TEST_SEED = 35, 2_000_002


def load_split(name: Split) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
    """Diagrams and labels, as `knotgym.sample` gives them.

    - "paper": 10,000 diagrams of size 35, after 1,000 moves.
    - "mixed": 10,000 of size 35, after a random symmetry and 20,000 moves.
    - "foreign": 3,600 PD codes of 15 to 30 crossings, scrambled by Spherogram and converted to grids.
    """
    if name == "paper":
        return sample(10_000, TEST_SIZE, 1000, seed=TEST_SEED)
    if name == "mixed":
        return sample(10_000, TEST_SIZE, 20_000, symmetry=True, seed=TEST_SEED + 1)
    if name != "foreign":
        raise ValueError(f"the splits are paper, mixed and foreign, not {name!r}")
    with np.load(FOREIGN_FILE) as stored:
        return stored["diagrams"].astype(np.int16), stored["labels"].astype(np.int64)
