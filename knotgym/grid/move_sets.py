"""Which moves are allowed: by name for users, and as the bits of one integer for kernels."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

from knotgym.grid.kinds import CORNERS, KIND_NAMES, KINDS, STABILISE

# Bit `kind` allows that kind. Above those come these two, and a bit for each corner that may be undone.
EXTERNAL, SHARED_ENDS, FIRST_CORNER = len(KINDS), len(KINDS) + 1, len(KINDS) + 2
DYNNIKOV = ("translate", "exchange", "destabilise", "stabilise")


def _chosen(what: str, wanted: Iterable[str], known: Iterable[str]) -> set[str]:
    names, known = {wanted} if isinstance(wanted, str) else set(wanted), dict.fromkeys(known)
    if unknown := names - known.keys():
        raise ValueError(f"unknown {what} {min(map(repr, unknown))}; choose from {', '.join(known)}")
    return names


@dataclass(frozen=True)
class MoveSet:
    """The moves that an environment or a proof may use. `a & b` allows what both allow.

    Args:
        kinds: Kinds such as "exchange_rows", or whole families such as "exchange".
        corners: The stabilisations that may be made or undone, named by the corner that an X leaves empty.
            An O's counts as the opposite corner, to which exchanges take it.
        external: Whether an exchange or an edge of length one may cross the border.
        strict: Whether edges that share an end are kept from exchanging.
    """

    kinds: tuple[str, ...] = DYNNIKOV
    corners: tuple[str, ...] = CORNERS
    external: bool = True
    strict: bool = False

    def __post_init__(self) -> None:
        names = _chosen("kind of move", self.kinds, [*(kind.family for kind in KINDS), *KIND_NAMES])
        corners = _chosen("corner", self.corners, CORNERS)
        # One spelling for each set, so that equal sets compare equal.
        object.__setattr__(self, "kinds", tuple(k.name for k in KINDS if names & {k.name, k.family}))
        object.__setattr__(self, "corners", tuple(corner for corner in CORNERS if corner in corners))

    def __and__(self, other: "MoveSet") -> "MoveSet":
        return MoveSet(
            tuple(set(self.kinds) & set(other.kinds)),
            tuple(set(self.corners) & set(other.corners)),
            self.external and other.external,
            self.strict or other.strict,
        )

    @cached_property
    def bits(self) -> int:
        bits = sum(1 << KIND_NAMES.index(name) for name in self.kinds)
        for place, corner in enumerate(CORNERS):
            if corner in self.corners:
                bits |= 1 << FIRST_CORNER + place
            else:
                bits &= ~(1 << STABILISE + place | 1 << STABILISE + 2 * len(CORNERS) - 1 - place)
        return bits | bool(self.external) << EXTERNAL | (not self.strict) << SHARED_ENDS

    @property
    def surgeries(self) -> tuple[str, ...]:
        """The kinds that change the knot."""
        return tuple(kind.name for kind in KINDS if kind.name in self.kinds and kind.keeps != "the link")


ISOTOPY = MoveSet()
UNKNOTTING = MoveSet((*DYNNIKOV, "cross"))
SLICING = MoveSet((*DYNNIKOV, "saddle", "death"))
ALL_ISOTOPIES = ISOTOPY.bits

NAMED = {
    "all": ISOTOPY,
    "internal": MoveSet(("exchange", "destabilise", "stabilise"), external=False),
    "no_stabilisation": MoveSet(("translate", "exchange", "destabilise")),
    "strict": MoveSet(strict=True),
    "legendrian": MoveSet(corners=("ne", "sw"), strict=True),
}


def isotopies(moves: "str | MoveSet") -> MoveSet:
    """A set of Dynnikov's moves, given as such or by names such as "internal+strict"."""
    if not isinstance(moves, MoveSet):
        return _named(str(moves))
    if moves.surgeries:
        raise ValueError(f"moves must keep the knot, which {moves.surgeries[0]} does not")
    return moves


@lru_cache(maxsize=64)
def _named(names: str) -> MoveSet:
    if not set(names.split("+")) <= NAMED.keys():
        raise ValueError(
            f"moves must be a MoveSet, one of {', '.join(NAMED)}, or several joined by +, not {names!r}"
        )
    return reduce(MoveSet.__and__, (NAMED[name] for name in names.split("+")))
