"""The diagram that users hold."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotgym.codes.drawn_code import draw_code
from knotgym.codes.exports import grid_to_braid, grid_to_dt
from knotgym.codes.layout import lay_out
from knotgym.codes.pd import pd_darts
from knotgym.codes.planar import grid_to_pd
from knotgym.codes.text import Code, Kind, read_code
from knotgym.grid.actions import apply_action, fill_mask, is_legal
from knotgym.grid.components import count_components
from knotgym.grid.crossings import count_crossings
from knotgym.grid.kinds import KIND_NAMES, action_count
from knotgym.grid.move import Move
from knotgym.grid.move_sets import ALL_ISOTOPIES, MoveSet, isotopies
from knotgym.grid.moves import COLUMNS, PADDING, ROWS, Grid, O, X, grid_of, load, new_grid
from knotgym.grid.validity import LinkError, check_grid, checked_sizes
from knotgym.invariants.alexander import alexander
from knotgym.invariants.jones import jones_along, jones_cost
from knotgym.invariants.legendrian import rotation_number, thurston_bennequin, writhe
from knotgym.invariants.signature import signature, small_signature
from knotgym.invariants.sweeps import Sweep, grid_sweep, planar_sweep
from knotgym.knots.reading import offers_links, read_knot
from knotgym.search.solver import shrunk

_ANY_MOVE = MoveSet(KIND_NAMES).bits
_SMALL_SIZE = 28  # up to which an invariant is quicker than a search for a smaller grid
_CHEAP_JONES = 300_000  # likewise
_MOST_FOR_JONES = 3_000  # crossings, past which even the thinnest knot is too much work


class Diagram:
    """A rectangular diagram of a knot: immutable, hashable and validated.

    `x[r]` and `o[r]` are the columns of row r's X and O. Rows count from the top and columns from the
    left, both from 0. Vertical edges cross over. The knot runs O→X along rows and X→O along columns.
    A link is refused unless `links` is true, so that a mistyped knot is caught.
    """

    __slots__ = ("_packed",)
    _packed: bytes

    @offers_links
    def __init__(self, x: ArrayLike, o: ArrayLike, *, links: bool = False) -> None:
        xs, os = np.asarray(x), np.asarray(o)
        for name, columns in (("x", xs), ("o", os)):
            if columns.ndim != 1 or (columns.size and columns.dtype.kind not in "iu"):
                raise ValueError(
                    f"{name} must be a flat list of integers, not {columns.dtype} {columns.shape}"
                )
        if len(xs) != len(os):
            raise ValueError(f"x has {len(xs)} rows, but o has {len(os)}")
        rows = np.array([xs, os], np.int64)
        check_grid(rows, links=links)
        self._packed = rows.astype(np.int32).tobytes()

    @classmethod
    def _from_valid_rows(cls, rows: NDArray[np.integer]) -> "Diagram":
        """For [2, size] arrays that our own kernels made."""
        diagram = cls.__new__(cls)
        diagram._packed = rows.astype(np.int32, copy=False).tobytes()
        return diagram

    @classmethod
    def from_array(cls, array: ArrayLike, *, links: bool = False) -> "Diagram":
        """From one row of `sample` [2, width] or a flat observation; padding is dropped."""
        rows = np.asarray(array)
        if rows.ndim == 1 and rows.size % 2 == 0:
            rows = rows.reshape(2, -1)
        if rows.ndim != 2 or len(rows) != 2:
            raise ValueError(f"expected an array [2, width] or [2 * width], not {list(rows.shape)}")
        if rows.dtype.kind == "f" and (np.abs(rows) < 2**24).all() and not (rows % 1).any():
            rows = rows.astype(np.int32)  # as the envs made for SB3 observe it
        return cls(*rows[:, : np.count_nonzero((rows != PADDING).any(axis=0))], links=links)

    @classmethod
    def from_name(cls, name: str) -> "Diagram":
        """A minimal grid, from a name such as "8_19" or "K11n34", a mirror image "m8_19", or "3_1#4_1"."""
        return cls._from_valid_rows(draw_code(Code("name", name)).rows)

    @classmethod
    @offers_links
    def from_pd(cls, code: Any, *, links: bool = False) -> "Diagram":
        """From a PD code: nested lists, an array [crossings, 4], text, or a link of SnapPy's or Regina's."""
        return _redraw("pd", code, links=links)

    @classmethod
    def from_dt(cls, code: Any) -> "Diagram":
        """From a Dowker–Thistlethwaite code such as [4, 6, 2], which fixes a knot only up to mirror image.

        Of the two, this is the one that KnotInfo and SnapPy draw.
        A connected sum is refused if its code could be two knots that are not mirror images.
        """
        return _redraw("dt", code)

    @classmethod
    def from_gauss(cls, code: Any, signs: Sequence[int] | None = None) -> "Diagram":
        """From a Gauss code such as [1, -2, 3, -1, 2, -3], where a positive entry passes over.

        `signs`, 1 or -1 for each crossing in ascending order, fix the chirality. Without them, see `from_dt`.
        """
        return _redraw("gauss", code, signs)

    @classmethod
    @offers_links
    def from_braid(cls, word: Any, strands: int | None = None, *, links: bool = False) -> "Diagram":
        """The closure of a braid word such as [1, -2, 1, -2]. [1, 1, 1] is the right-handed trefoil."""
        return _redraw("braid", word, strands, links)

    @classmethod
    def from_curve(cls, points: ArrayLike, *, closed: bool = False) -> "Diagram":
        """The knot of a polygon in space [n, 3], whose last point is joined to its first.

        A polygon that touches itself is refused. So is one whose ends are far apart, unless `closed` is true:
        `knotgym.closure_shares` is for open chains. Corners are cut before projecting, which keeps the knot.
        """
        return _redraw("curve", points, closed)

    @property
    def size(self) -> int:
        return len(self._packed) // 8

    @property
    def components(self) -> int:
        """1 for a knot."""
        return count_components(self.to_array())

    @property
    def x(self) -> tuple[int, ...]:
        return tuple(self.to_array()[X].tolist())

    @property
    def o(self) -> tuple[int, ...]:
        return tuple(self.to_array()[O].tolist())

    def to_array(self) -> NDArray[np.int32]:
        """A new array [2, size] of x and o."""
        return np.frombuffer(self._packed, np.int32).reshape(2, -1).copy()

    def _to_grid(self, room: int = 0) -> Grid:
        grid = new_grid(self.size + room)
        load(grid, self.to_array(), self.size)
        return grid

    def _knot_rows(self, purpose: str) -> NDArray[np.int32]:
        if self.components > 1:
            raise LinkError(f"{purpose} is for knots, but this is a link of {self.components} components")
        return self.to_array()

    def dual(self) -> "Diagram":
        """The same knot, reversed, with rows and columns swapped."""
        return self._from_valid_rows(self._to_grid()[COLUMNS])

    def mirror(self) -> "Diagram":
        """The mirror image, reflected left to right."""
        return self._from_valid_rows(self.size - 1 - self.to_array())

    def legal_moves(self, moves: str | MoveSet = "all") -> list[Move]:
        """Those of Dynnikov's moves that a move set allows here."""
        mask = np.empty(action_count(self.size), np.int8)
        fill_mask(self._to_grid(room=1), self.size, isotopies(moves).bits, True, mask)
        return [Move.from_action(action) for action in np.flatnonzero(mask).tolist()]

    def apply(self, move: SupportsIndex) -> "Diagram":
        """The diagram after a `Move` or an action number; a ValueError if it is illegal here.

        A surgery, which changes the knot, is made only when it is given as a `Move`.
        """
        grid, action = self._to_grid(room=1), move.__index__()
        allowed = _ANY_MOVE if isinstance(move, Move) else ALL_ISOTOPIES
        if not (abs(action) < action_count(self.size) and is_legal(grid, self.size, action, allowed)):
            raise ValueError(f"{Move.from_action(action)} is not a legal move of this diagram")
        return self._from_valid_rows(grid[ROWS, :, : apply_action(grid, self.size, action)])

    def to_pd(self) -> list[list[int]]:
        """The PD code of the diagram as drawn, with labels from 1 along each component in turn.

        A component that passes under nothing gets one kink, so the plain unknot is [[1, 1, 2, 2]].
        """
        return grid_to_pd(self.to_array()).tolist()

    def to_dt(self) -> list[int]:
        """The DT code of the diagram as drawn. It fixes a prime knot only up to mirror image."""
        return grid_to_dt(self._knot_rows("a DT code"))

    def to_braid(self) -> list[int]:
        """A braid word whose closure is this knot, as `from_braid` reads it. It need not be the shortest."""
        return grid_to_braid(_small_rows(self, "a braid word", small=0))

    def writhe(self) -> int:
        """The sum of the crossings' signs, in the diagram as drawn."""
        return writhe(self.to_array())

    def thurston_bennequin(self) -> int:
        """Of the Legendrian knot whose front is this grid, turned 45° anticlockwise."""
        return thurston_bennequin(self.to_array())

    def rotation_number(self) -> int:
        """Of that Legendrian knot."""
        return rotation_number(self.to_array())

    def signature(self) -> int:
        """With KnotInfo's sign: -2 for the right-handed trefoil."""
        return signature(_small_rows(self, "the signature"))

    def determinant(self) -> int:
        """The absolute value of the Alexander polynomial at -1."""
        rows = _small_rows(self, "the determinant")
        found = small_signature(grid_of(rows), rows.shape[1])[1] if rows.shape[1] <= 2 * _SMALL_SIZE else -1
        if found > 0:
            return found
        coefficients = alexander(rows)
        return abs(sum(coefficients[::2]) - sum(coefficients[1::2]))

    def jones(self) -> dict[float, int]:
        """Each power of t with its exact coefficient: {1: 1, 3: 1, 4: -1} for the right-handed trefoil.

        A knot past the limit, which is about 200 crossings, is refused with a ValueError.
        """
        sweeps = []
        for sweep in _sweeps(self):
            sweeps.append(sweep)
            if jones_cost(sweep) < _CHEAP_JONES:
                break
        return jones_along(min(sweeps, key=jones_cost))

    def alexander(self) -> tuple[int, ...]:
        """The Alexander polynomial's exact coefficients: symmetric, and summing to 1."""
        return alexander(_small_rows(self, "the Alexander polynomial"))

    def draw(
        self, path: str | Path, *, pixels: int | None = None, overwrite: bool = False, **style: bool
    ) -> None:
        """Write a picture to a .png, .svg, .pdf or .tikz file.

        `style` may set `monochrome`, `arrows` to show the direction, and `plain` for no markers or ruling.
        """
        from knotgym import draw  # Pillow loads only for those who draw

        draw.save(self.to_array(), path, pixels=pixels, overwrite=overwrite, **style)

    def _repr_png_(self) -> bytes:
        """Jupyter shows this."""
        from knotgym import draw

        return draw.to_png(self.to_array())

    def __eq__(self, other: object) -> bool:
        return self._packed == other._packed if isinstance(other, Diagram) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._packed)

    def __reduce__(self) -> tuple[Any, tuple[Sequence[int], Sequence[int]]]:
        return functools.partial(Diagram, links=True), (self.x, self.o)

    def __repr__(self) -> str:
        return f"Diagram(x={list(self.x)}, o={list(self.o)}{', links=True' * (self.components > 1)})"


@functools.lru_cache(maxsize=16)  # several invariants of one diagram share the search
def _shrunk(diagram: Diagram) -> NDArray[np.int32]:
    return shrunk(diagram.to_array(), above=0)


def _sweeps(diagram: Diagram) -> Iterator[Sweep]:
    """Ways to the Jones polynomial, the quickest to find first. The smaller grid may have more crossings."""
    yield grid_sweep(given := diagram.to_array())
    yield grid_sweep(small := _shrunk(diagram))
    for rows in small, given:
        if count_crossings(rows) <= _MOST_FOR_JONES:
            opposite = pd_darts(grid_to_pd(rows), links=True)
            yield planar_sweep(opposite, writhe(lay_out(opposite)))  # the code may have extra kinks


def _small_rows(diagram: Diagram, purpose: str, small: int = _SMALL_SIZE) -> NDArray[np.int32]:
    rows = diagram._knot_rows(purpose)
    return rows if diagram.size <= small else _shrunk(diagram)


def _redraw(kind: Kind, code: Any, extra: Any = None, links: bool = False) -> Diagram:
    read = read_code(code, kind)
    drawn = read_knot(read if extra is None else Code(kind, read.value, extra), links)
    return Diagram._from_valid_rows(drawn.rows)


def stack(diagrams: Iterable[Diagram] | NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Diagrams, or an array that should hold some, as valid padded rows [count, 2, width] and their sizes."""
    if isinstance(diagrams, np.ndarray) and diagrams.dtype != object:
        sizes = checked_sizes(diagrams)
        return np.ascontiguousarray(diagrams, np.int32), sizes
    diagrams = [Diagram.from_array(each) if isinstance(each, np.ndarray) else each for each in diagrams]
    for diagram in diagrams:
        if not isinstance(diagram, Diagram):
            raise TypeError(f"expected a Diagram, not {type(diagram).__name__}; knotgym.parse reads codes")
        diagram._knot_rows("a batch of diagrams")
    sizes = np.array([diagram.size for diagram in diagrams], np.int32)
    padded = np.full((len(sizes), 2, sizes.max(initial=0)), PADDING, np.int32)
    for rows, diagram in zip(padded, diagrams, strict=True):
        rows[:, : diagram.size] = diagram.to_array()
    return padded, sizes
