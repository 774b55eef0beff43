"""Rebuild classifiers/data/foreign.npz: `python scripts/build_foreign_split.py` (needs the dev extra).

Spherogram's own diagram of each class, mirrored or not, goes through random Reidemeister moves until it
has 15 to 30 crossings. `Diagram.from_pd` then converts it, and nothing simplifies it.
"""

import random

import numpy as np
import spherogram

from classifiers.knots.splits import FOREIGN_FILE
from knotgym.knots.diagram import Diagram, stack
from knotgym.table.small_knots import KNOT_NAMES, PAPER_CLASSES

PER_CLASS = 100
FEWEST, MOST = 15, 30
CROSSINGS_PER_MOVE = 0.9  # on average, under `backtrack`'s default mix of moves


def scrambled_code(name: str) -> list[tuple[int, ...]]:
    while True:
        link = spherogram.Link([(0, 0, 1, 1)] if name == "0_1" else name)
        link = link.mirror() if random.random() < 0.5 else link
        link.backtrack(round((random.randint(FEWEST, MOST) - len(link.crossings)) / CROSSINGS_PER_MOVE))
        if FEWEST <= len(link.crossings) <= MOST:
            return link.PD_code()


if __name__ == "__main__":
    random.seed(0)
    labels = np.tile(np.arange(PAPER_CLASSES, dtype=np.int8), PER_CLASS)
    diagrams, _ = stack(Diagram.from_pd(scrambled_code(KNOT_NAMES[label])) for label in labels)
    np.savez_compressed(FOREIGN_FILE, diagrams=diagrams.astype(np.int8), labels=labels)
