"""What a certificate can claim. Each claim names the moves that it allows, and judges their end."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from knotgym.codes.drawn_code import DrawnCode
from knotgym.grid.components import count_components, has_linking
from knotgym.grid.crossings import count_crossings
from knotgym.grid.move_sets import ISOTOPY, SLICING, UNKNOTTING, MoveSet
from knotgym.grid.moves import MIN_SIZE, grid_of
from knotgym.grid.symmetry import MIRRORED, find_images
from knotgym.invariants.determinant import fingerprint_of
from knotgym.invariants.jones import jones_shows_knotted
from knotgym.passes.lookup import UNKNOWN
from knotgym.proofs.factors import replay_steps
from knotgym.table.names import Factor, factors_of
from knotgym.table.small_knots import AMPHICHIRAL, KNOT_NAMES, table_rows

Count = Annotated[int, Meta(ge=0, lt=2**31)]
Int32 = Annotated[int, Meta(gt=-(2**31), lt=2**31)]

_MIRRORING = {True: " (mirrored)", False: " (as in the table)", None: ""}


class Replay(NamedTuple):
    """What the checker found by itself."""

    input: DrawnCode
    start: NDArray[np.int32]
    end: NDArray[np.int32]
    families: Counter[str]  # how many runs there were of each, such as "saddle"


class Claim(Struct, frozen=True, forbid_unknown_fields=True, tag_field="claim"):
    version: ClassVar[int] = 2  # the first certificate format that can hold it
    moves: ClassVar[MoveSet] = ISOTOPY
    is_about_links: ClassVar[bool] = False
    may_start_tidied: ClassVar[bool] = True

    def check(self, replay: Replay) -> None:
        """Raise a ValueError unless the claim follows."""
        raise NotImplementedError


class Verdict(Claim, frozen=True, tag=False, tag_field=None):
    """Which knot it is. None claims nothing."""

    version = 1
    may_start_tidied = False
    is_unknot: bool | None
    name: str | None
    mirrored: bool | None

    def check(self, replay: Replay) -> None:
        size = replay.end.shape[1]
        if self.name is not None:
            self._check_name(replay)
        elif self.mirrored is not None:
            raise ValueError("the verdict says which mirror image the knot is, but names no knot")
        elif self.is_unknot and size > MIN_SIZE:
            raise ValueError(f"the verdict is the unknot, but the moves end at size {size}, not 2")
        elif self.is_unknot is False and not self._is_knotted(replay):
            raise ValueError("the verdict is knotted, but no invariant shows it")

    @staticmethod
    def _is_knotted(replay: Replay) -> bool:
        return (
            replay.input.floor > MIN_SIZE or (fingerprint_of(replay.end) or fingerprint_of(replay.start)) > 1
        )

    def _check_name(self, replay: Replay) -> None:
        if self.name not in KNOT_NAMES:
            raise ValueError(f"the verdict names {self.name!r:.40}, which is no knot of the table")
        proved = table_verdict(replay.end, KNOT_NAMES.index(self.name), replay.input.is_chiral)
        if proved is None:
            raise ValueError(f"the final grid is not the table's diagram of {self.name}")
        if self.is_unknot not in (None, proved.is_unknot) or self.mirrored not in (None, proved.mirrored):
            raise ValueError(f"the final grid proves {proved!r}, not {self!r}")

    def __str__(self) -> str:
        if self.is_unknot:
            return "unknot"
        if self.name:
            return self.name + _MIRRORING[self.mirrored]
        return "undecided" if self.is_unknot is None else "knotted"


class WiderVerdict(Verdict, frozen=True, tag="knot", tag_field="claim"):
    """A verdict whose proof version 1 cannot hold: it starts from the tidied input, or needs Jones."""

    version = 2
    may_start_tidied = True

    @staticmethod
    def _is_knotted(replay: Replay) -> bool:
        return Verdict._is_knotted(replay) or jones_shows_knotted(replay.end)


UNKNOT = Verdict(True, "0_1", None)


def table_verdict(rows: NDArray[np.int32], knot: int, is_chiral: bool) -> Verdict | None:
    """The verdict on a diagram that is an image of a table knot's; None if it is not."""
    images, name = find_images(rows, table_rows(knot)), KNOT_NAMES[knot]
    if not images:
        return None
    return Verdict(knot == 0, name, images == MIRRORED if is_chiral and name not in AMPHICHIRAL else None)


class Factors(Claim, frozen=True, tag="factors"):
    """Prime factors of the knot: all of them if `is_whole`. The `steps` go on from the final grid."""

    factors: tuple[Factor, ...]
    is_whole: bool
    steps: tuple[Int32, ...]

    @classmethod
    def of(cls, images: list[int], is_chiral: bool, steps: Iterable[int]) -> "Factors":
        """From what `look_up` says of each summand."""
        known = [image for image in images if image != UNKNOWN]
        return cls(factors_of(known, is_chiral), len(known) == len(images), tuple(steps))

    def check(self, replay: Replay) -> None:
        images = replay_steps(replay.end, self.steps)
        proved = self.of(images, replay.input.is_chiral, self.steps)
        if self not in (proved, self.of(images, False, self.steps)):
            raise ValueError(f"the steps prove {proved!s:.100}, not {self!s:.100}")

    @property
    def name(self) -> str | None:
        return ("#".join([name for name, _ in self.factors]) or "0_1") if self.is_whole else None

    @property
    def mirrored(self) -> bool | None:
        return self.factors[0][1] if self.is_whole and len(self.factors) == 1 else None

    @property
    def is_unknot(self) -> bool | None:
        return False if self.factors else self.is_whole or None

    def __str__(self) -> str:
        if len(self.factors) < 1 + self.is_whole:
            return str(Verdict(self.is_unknot, self.name, self.mirrored))
        counts = Counter(name + _MIRRORING[mirrored] for name, mirrored in self.factors)
        terms = [term if count == 1 else f"{count:,} x {term}" for term, count in counts.items()]
        return " # ".join(terms if self.is_whole else [*terms, "?"])


class LinkVerdict(Claim, frozen=True, tag="link"):
    """Whether a link is the unlink. None claims nothing."""

    is_about_links = True
    components: Count
    is_unlink: bool | None

    def check(self, replay: Replay) -> None:
        proved = link_verdict(replay.end)
        if self.components != proved.components or self.is_unlink not in (None, proved.is_unlink):
            raise ValueError(f"the final grid proves {proved!r}, not {self!r}")

    def __str__(self) -> str:
        what = {True: "unlink", False: "non-trivial link", None: "undecided link"}[self.is_unlink]
        return f"{what} of {self.components}"


_LARGEST_FOR_LINKING = 30_000  # the work grows with the square of the size


def link_verdict(rows: NDArray[np.int32]) -> LinkVerdict:
    """An unlink has a diagram with no crossing; and no linking number or Alexander polynomial but 0."""
    components, size = count_components(rows), rows.shape[1]
    if count_crossings(rows) == 0:
        return LinkVerdict(components, True)
    is_linked = size <= _LARGEST_FOR_LINKING and has_linking(grid_of(rows), size, *np.empty_like(rows))
    return LinkVerdict(components, False if is_linked or (components > 1 and fingerprint_of(rows)) else None)


class Bound(Claim, frozen=True):
    """An upper bound, which surgeries prove by leading from the knot to the unknot."""

    invariant: ClassVar[str]
    # Tidying can show a DT code to be a sum, whose summands the start could then mirror one by one.
    may_start_tidied = False
    at_most: Count

    @staticmethod
    def cost(families: Counter[str]) -> int:
        raise NotImplementedError

    def check(self, replay: Replay) -> None:
        if replay.input.free_summands:
            raise ValueError("the input does not say which mirror image each of its summands is")
        if (size := replay.end.shape[1]) > MIN_SIZE:
            raise ValueError(f"the moves end at size {size}, not at the unknot's 2")
        if (cost := self.cost(replay.families)) > self.at_most:
            raise ValueError(f"the moves prove {self.invariant} at most {cost}, not at most {self.at_most}")

    def __str__(self) -> str:
        return f"{self.invariant} at most {self.at_most}"


class UnknottingBound(Bound, frozen=True, tag="unknotting_number"):
    invariant = "unknotting number"
    moves = UNKNOTTING

    @staticmethod
    def cost(families: Counter[str]) -> int:
        return families["cross"]


class GenusBound(Bound, frozen=True, tag="slice_genus"):
    """The moves sweep out a surface in the four-ball, which one more disk closes at the unknot.

    With no births it is connected and ribbon, and its Euler characteristic is deaths + 1 - saddles.
    """

    invariant = "slice genus"
    moves = SLICING

    @staticmethod
    def cost(families: Counter[str]) -> int:
        return (families["saddle"] - families["death"]) // 2
