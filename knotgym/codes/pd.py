"""PD codes: reading, checking, and redrawing as a grid.

A *dart* is one of a crossing's four ends, numbered 4 * crossing + slot. Slots run anticlockwise, and
the under-strand has the even ones. `opposite[dart]` is the dart at the other end of the same edge.
"""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.embedding import unite
from knotgym.codes.layout import Darts, turn
from knotgym.compiled.jit import jit
from knotgym.grid.validity import LinkError

MAX_CROSSINGS = 100_000

_VALID, _SPARSE_LABELS, _UNPAIRED, _LINK, _NOT_PLANAR = range(5)
_LISTED = 6  # faulty labels named in a message


def pd_array(pd: Any) -> NDArray[np.int64]:
    """A new array [crossings, 4] from nested sequences or an array."""
    if not isinstance(pd, list | tuple | np.ndarray):
        raise ValueError(f"a PD code is a list of crossings, not {type(pd).__name__}")
    if isinstance(pd, np.ndarray) and pd.ndim == 0:
        raise ValueError("a PD code is a list of crossings, not a single value")
    if len(pd) > MAX_CROSSINGS:
        raise ValueError(f"the code has {len(pd):,} crossings, over the limit of {MAX_CROSSINGS:,}")
    try:
        labels = np.array(pd, order="C")
    except ValueError:
        return _read_slowly(pd)
    if labels.dtype.kind != "i" or labels.shape[1:] != (4,):
        return _read_slowly(pd)
    return labels.astype(np.int64, copy=False)


def crossings_and_loops(link: Any) -> tuple[Any, int]:
    """The PD code of a link of SnapPy's or Regina's, and the number of loops that the code leaves out."""
    if hasattr(link, "PD_code"):
        return link.PD_code(), link.unlinked_unknot_components
    if hasattr(link, "pdData"):
        return link.pdData(), link.countTrivialComponents()
    return link, 0


def _read_slowly(pd: Any) -> NDArray[np.int64]:
    """Name the first malformed crossing, or else read whole numbers of any type."""
    for number, crossing in enumerate(pd, 1):
        if not isinstance(crossing, list | tuple) and np.ndim(crossing) != 1:
            raise ValueError(f"crossing {number} must be a list of 4 labels, not {type(crossing).__name__}")
        if len(crossing) != 4:
            raise ValueError(f"crossing {number} has {len(crossing)} labels, not 4")
        for label in crossing:
            if isinstance(label, bool) or not isinstance(label, int | float | np.integer | np.floating):
                raise ValueError(
                    f"crossing {number} has a {type(label).__name__} for a label, not an integer"
                )
            if not -(2**63) <= label < 2**63 or label % 1:
                raise ValueError(f"crossing {number} has a label that is not a 64-bit integer")
    return np.array([[int(label) for label in crossing] for crossing in pd], np.int64).reshape(-1, 4)


def pd_darts(labels: NDArray[np.int64], links: bool = False) -> Darts:
    """`opposite` for a `pd_array`; a ValueError unless it is a planar knot or, if asked, link."""
    opposite = np.empty(labels.size, np.int32)
    fault, components = pair_up(labels.ravel(), opposite)
    if fault == _SPARSE_LABELS:
        fault, components = pair_up(np.unique(labels.ravel(), return_inverse=True)[1], opposite)
    if fault == _UNPAIRED:
        raise ValueError(_describe_unpaired(labels))
    if fault == _LINK and not links:
        raise LinkError(f"the code is a link of {components} components, not a knot")
    if fault == _NOT_PLANAR or (fault == _LINK and not _is_planar(opposite)):
        raise ValueError("the code is not planar (a virtual knot): list each crossing's labels anticlockwise")
    # A knot is the same either way round, but a link changes if one component turns back.
    if fault == _LINK and not _can_enter_at(opposite, np.arange(0, len(opposite), 4)):
        raise ValueError(
            "the crossings disagree on which way a component runs: list each from its incoming under-strand"
        )
    return opposite


def check_signs(opposite: Darts, signs: NDArray[np.int64]) -> None:
    """Raise a ValueError unless the crossings have these signs."""
    unders = np.arange(0, len(opposite), 4)
    if (np.abs(signs) != 1).any():
        raise ValueError("a crossing has 4 labels, and a fifth number can only be its sign, 1 or -1")
    if not _can_enter_at(opposite, np.concatenate([unders, unders + 2 + signs])):
        raise ValueError(
            "the signs contradict the labels: list each crossing anticlockwise from its incoming under-strand"
        )


def _can_enter_at(opposite: Darts, darts: NDArray[np.int64]) -> bool:
    """Whether some direction for each component arrives at all of these darts."""
    strand_of = np.empty_like(opposite)
    label_cycles(opposite, 2, strand_of)
    return not np.isin(strand_of[darts], strand_of[darts ^ 2]).any()


def _describe_unpaired(labels: NDArray[np.int64]) -> str:
    counts = Counter(labels.ravel().tolist())
    times = min(count for count in counts.values() if count != 2)
    faulty = sorted(label for label, count in counts.items() if count == times)
    names = [str(label) for label in faulty[:_LISTED]]
    if len(faulty) > _LISTED:
        names.append(f"{len(faulty) - _LISTED:,} more")
    subject = (
        f"labels {', '.join(names[:-1])} and {names[-1]} occur" if names[1:] else f"label {names[0]} occurs"
    )
    return f"{subject} {'once' if times == 1 else f'{times} times'}, not twice"


@jit
def label_cycles(opposite: Darts, slots: int, cycle_of: Darts) -> int:
    """Number the cycles of "follow the edge, then turn by `slots`": 1 gives faces, 2 directed strands."""
    for dart in range(len(opposite)):
        cycle_of[dart] = -1
    cycles = 0
    for first in range(len(opposite)):
        dart = first
        if cycle_of[dart] < 0:
            while cycle_of[dart] < 0:
                cycle_of[dart] = cycles
                dart = turn(opposite[dart], slots)
            cycles += 1
    return cycles


@jit
def _is_planar(opposite: Darts) -> bool:
    """By Euler's formula, each connected piece must have 2 faces more than it has crossings."""
    crossings = pieces = len(opposite) // 4
    piece_of = np.arange(crossings)
    for dart in range(len(opposite)):
        pieces -= unite(piece_of, dart // 4, opposite[dart] // 4)
    return label_cycles(opposite, 1, np.empty_like(opposite)) == crossings + 2 * pieces


@jit
def pair_up(labels: NDArray[np.int64], opposite: Darts) -> tuple[int, int]:
    """Fill in `opposite`; return the first fault and the number of components."""
    darts = len(labels)
    if darts == 0:
        return _VALID, 1
    lowest = highest = labels[0]
    for label in labels:
        lowest, highest = min(lowest, label), max(highest, label)
    if not 0 <= highest - lowest < darts:
        return _SPARSE_LABELS, 0
    first_seen = np.empty(darts, np.int32)
    for dart in range(darts):
        first_seen[dart] = opposite[dart] = -1
    paired = 0
    for dart in range(darts):
        other = first_seen[labels[dart] - lowest]
        if other < 0:
            first_seen[labels[dart] - lowest] = dart
        elif opposite[other] < 0:
            opposite[dart], opposite[other] = other, dart
            paired += 2
    if paired < darts:
        return _UNPAIRED, 0
    components = label_cycles(opposite, 2, first_seen) // 2
    if components > 1:
        return _LINK, components
    faces = label_cycles(opposite, 1, first_seen)
    return (_VALID if faces == darts // 4 + 2 else _NOT_PLANAR), 1


@jit
def is_knot_code(labels: NDArray[np.int64], opposite: Darts) -> bool:
    """Whether `pair_up` finds no fault."""
    return pair_up(labels, opposite)[0] == _VALID
