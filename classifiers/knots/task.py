"""What a knot model is to learn: its knots, and a class or a number for each."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.knots.csv_file import Grids, read_labelled, read_numbered
from classifiers.knots.settings import StreamSettings
from knotgym.invariants.alexander import alexander
from knotgym.knots.diagram import Diagram
from knotgym.knots.identify import identify
from knotgym.knots.starts import Starts, read_starts, starts_of, table_label
from knotgym.table.names import factors_of

HELD_OUT_SHARE = 0.2


@dataclass(frozen=True)
class Task:
    starts: Starts
    targets: NDArray[Any]  # for each start: an int64 place among `classes`, or a float32
    classes: tuple[str, ...]  # none for numbers
    is_held_out: NDArray[np.bool_]  # if none is, validation scrambles the training knots afresh
    ignores_mirroring: bool = False  # whether a start's mirror image has the same target

    def checksum(self) -> str:
        content = self.starts.grids.tobytes() + self.targets.tobytes() + ascii(self.classes).encode()
        return hashlib.sha256(content).hexdigest()[:16]


def _knot_key(rows: NDArray[np.int32], label: int | None, is_mirrored: bool) -> Hashable:
    """The same for two grids that are known to be one knot."""
    if label is not None:
        return factors_of([2 * label + is_mirrored] * (label > 0), is_chiral=True)
    diagram = Diagram(*rows).mirror() if is_mirrored else Diagram(*rows)
    found = identify(diagram)
    return tuple(found.factors) if found.name else diagram


def _naming_task(knots: Sequence[str], mirrors: bool) -> Task:
    """One class for each knot, and with `mirrors` one for each mirror image that is another knot."""
    starts = read_starts(knots or None)
    names = [starts.names[label] for label in starts.labels]
    labels = list(map(table_label, knots or names))
    classes: dict[Hashable, tuple[str, NDArray[np.int32]]] = {}
    for place, (name, label) in enumerate(zip(names, labels, strict=True)):
        rows = starts.rows(place)
        first, _ = classes.setdefault(_knot_key(rows, label, False), (name, rows))
        if len(classes) <= place:
            raise ValueError(f"knots must be two or more different knots, but {name} is {first} again")
    for (name, rows), label in zip(list(classes.values()), labels, strict=True) if mirrors else ():
        mirror_name = f"mirror of {name}" if label is None else f"m{name}"
        classes.setdefault(_knot_key(rows, label, True), (mirror_name, rows.shape[1] - 1 - rows))
    if len(classes) < 2:
        raise ValueError(f"knots must be two or more different knots, not just {names[0]}")
    all_names, grids = zip(*classes.values(), strict=True)
    starts = starts_of(grids, range(len(grids)), all_names)
    ignores_mirroring = not mirrors and None not in labels
    return Task(starts, starts.labels, all_names, np.zeros(len(grids), np.bool_), ignores_mirroring)


def _hold_out(grids: Grids, labels: Sequence[Hashable]) -> NDArray[np.bool_]:
    """About a fifth of the rows, but never a label's last ones.

    Rows with one Alexander polynomial stay together. So a knot is on one side only, however it is written,
    with its mirror image and its mutants.
    """
    groups = defaultdict(list)
    for place, rows in enumerate(grids):
        groups[alexander(rows)].append(place)
    left, is_held_out, room = Counter(labels), np.zeros(len(grids), np.bool_), HELD_OUT_SHARE * len(grids)
    for polynomial in sorted(groups, key=lambda key: hashlib.sha256(ascii(key).encode()).digest()):
        taken = Counter(labels[place] for place in groups[polynomial])
        if room > 0 and all(left[label] > count for label, count in taken.items()):
            is_held_out[groups[polynomial]] = True
            left.subtract(taken)
            room -= taken.total()
    return is_held_out


def _file_task(path: str, settings: StreamSettings) -> Task:
    """A property of the file's knots."""
    classes: tuple[str, ...] = ()
    if settings.number_column:
        grids, numbers = read_numbered(path, settings.column, settings.number_column)
        targets, is_held_out = np.array(numbers, np.float32), _hold_out(grids, [None] * len(grids))
    else:
        grids, labels = read_labelled(path, settings.column, settings.label_column or "label")
        classes = tuple(dict.fromkeys(labels))
        places = {label: place for place, label in enumerate(classes)}
        targets, is_held_out = np.array([places[label] for label in labels]), _hold_out(grids, labels)
    if len(np.unique(targets[~is_held_out])) < 2:
        raise ValueError(f"{path} has too few knots: those to train on need two or more labels or numbers")
    names = tuple(f"knot {place + 1} of {path}" for place in range(len(grids)))
    return Task(starts_of(grids, range(len(grids)), names), targets, classes, is_held_out)


def task_of(settings: StreamSettings) -> Task:
    return (
        _file_task(settings.csv, settings) if settings.csv else _naming_task(settings.knots, settings.mirrors)
    )
