"""Rebuild or check the shipped diagrams of fewest crossings (needs the dev extra).

From KnotInfo's PD code of each knot, flypes and reroutings lead to its other diagrams of as many crossings.
"""

import functools
import json
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numba
import numpy as np
import regina
import tyro
from build_table import CREDIT, oriented_signature
from database_knotinfo import link_list
from tqdm import tqdm

from knotgym.codes.gauss import dt_layout
from knotgym.codes.pd import pd_array, pd_darts
from knotgym.passes.lookup import canonical_code, dt_code
from knotgym.passes.sequence import FLAGS, OVER, Passes, is_alternating, is_planar, partner_of, trace
from knotgym.search.rerouting import new_walk, shorten, stand_on, take_detours
from knotgym.table.minimal_diagrams import FILE, MinimalDiagrams, load_minimal_diagrams

Invariant = Callable[[list[list[int]]], str]

PATH = Path(__file__).parent.parent / "knotgym" / FILE
ROUNDS_PER_KNOT, ROUNDS_PER_DIAGRAM, ROUNDS_ASTRAY = 600, 40, 8


@numba.njit
def flyped(passes: Passes, one: int, ways: tuple[int, int], lengths: tuple[int, int]) -> Passes:
    """Turn over the tangle that lies beside the passes of a crossing, which moves to its far side."""
    order, turned = np.arange(len(passes)), passes.copy()
    for start, way, length in zip((one, partner_of(passes, one)), ways, lengths):  # noqa: B905
        for step in range(length):
            order[(start + way * step) % len(passes)] = inside = (start + way * (step + 1)) % len(passes)
            turned[inside] ^= OVER
        order[(start + way * length) % len(passes)] = start
    place_of = np.argsort(order)
    result = (4 * place_of[turned[order] >> 2] + (turned[order] & FLAGS)).astype(np.int32)
    if not is_planar(result):  # the crossing keeps its sign, which decides its levels
        result[place_of[one]] ^= OVER
        result[place_of[partner_of(passes, one)]] ^= OVER
    assert is_planar(result)
    return result


@numba.njit
def flypes(passes: Passes) -> list[Passes]:
    """A tangle is two stretches of passes that hold both passes of each of their crossings."""
    count, results = len(passes), [passes]
    bits = 1 << np.minimum(np.arange(count), passes >> 2)
    for one in range(count):
        other = partner_of(passes, one)
        for way, other_way in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            room, other_room = (other - one) * way % count - 1, (one - other) * other_way % count - 1
            open_crossings = 0
            for length in range(1, 1 + room * (one < other)):
                open_crossings ^= bits[(one + way * length) % count]
                still_open = open_crossings
                for other_length in range(1, 1 + other_room - length * (way != other_way)):
                    still_open ^= bits[(other + other_way * other_length) % count]
                    if still_open == 0:
                        results.append(flyped(passes, one, (way, other_way), (length, other_length)))
    return results


@numba.njit
def wanderings(start: Passes, rounds: int, seed: np.uint64) -> list[Passes]:
    walk, results, astray = new_walk(start, 4096, seed), [start], 0
    now = walk.states[0]
    for turn in range(rounds):
        now.used = 0
        if now.length == len(start):
            take_detours(walk, turn % 8, 2 + turn % 3)
        shorten(walk, True)
        assert now.length >= len(start)
        astray = 0 if now.length == len(start) else astray + 1
        if not astray:
            results.append(walk.passes[: now.length].copy())
        elif astray > ROUNDS_ASTRAY:
            stand_on(walk, results[-1])
    return results


@numba.njit
def minimal_diagrams(start: Passes) -> dict[np.uint64, bool]:
    """Each code found, and whether its first crossing is positive."""
    code, is_positive = canonical_code(start)
    found, pending = {code: is_positive}, [(code, start)]
    while pending:
        seed, passes = pending.pop()
        neighbours = flypes(passes)
        if not is_alternating(passes):  # by Menasco and Thistlethwaite, flypes join all alternating ones
            neighbours += wanderings(passes, ROUNDS_PER_DIAGRAM if pending else ROUNDS_PER_KNOT, seed)
        for neighbour in neighbours:
            code, is_positive = canonical_code(neighbour)
            if code not in found:
                found[code] = is_positive
                pending.append((code, neighbour))
    return found


@functools.cache
def knotinfo_pd(knot: int) -> list[list[int]]:
    return json.loads(knotinfo_rows()[knot]["pd_notation"])


@functools.cache
def knotinfo_rows() -> list[dict[str, str]]:
    return link_list()[1:]


def images_of(knot: int) -> dict[int, int]:
    found = minimal_diagrams(trace(pd_darts(pd_array(knotinfo_pd(knot)))))
    return {code: 2 * knot + (not is_positive) for code, is_positive in found.items()}


def build() -> None:
    """Keeps every entry that is there."""
    images = dict(zip(*map(np.ndarray.tolist, load_minimal_diagrams()), strict=True)) if PATH.exists() else {}
    for knot in tqdm(range(1, len(knotinfo_rows()))):
        for code, image in images_of(knot).items():
            assert images.setdefault(code, image) // 2 == knot, "one diagram is of two knots"
    codes = sorted(images)
    table = MinimalDiagrams(np.array(codes, np.uint64), np.array([images[code] for code in codes], np.int16))
    np.savez_compressed(PATH, source=f"{CREDIT}, version {version('database_knotinfo')}", **table._asdict())
    print(f"{len(codes):,} diagrams, {PATH.stat().st_size / 1e6:.1f} MB")


def homfly(pd: list[list[int]]) -> str:
    return str(regina.Link.fromPD(pd).homfly())


def check_entry(code: int, image: int, invariant: Invariant = homfly) -> None:
    """The entry must agree with KnotInfo's PD code, in the eyes of a program that we did not write."""
    knot, mirrored = divmod(image, 2)
    pd = 1 + dt_layout(dt_code(code)).pd()  # with its first crossing positive
    ours = invariant((pd[:, [0, 3, 2, 1]] if mirrored else pd).tolist())
    assert ours == _expected(knot, invariant), knotinfo_rows()[knot]["name"]


@functools.cache
def _expected(knot: int, invariant: Invariant) -> str:
    return invariant(knotinfo_pd(knot))


def main(check: bool = False, every: int = 50) -> None:
    """Write knotgym/data/minimal_diagrams.npz.

    Args:
        check: Write nothing. Compare each entry's HOMFLY polynomial with that of KnotInfo's code, by Regina.
        every: Also compare the complement of one entry in so many, by SnapPy.
    """
    if not check:
        return build()
    entries = list(zip(*map(np.ndarray.tolist, load_minimal_diagrams()), strict=True))
    for index, entry in enumerate(tqdm(entries)):
        check_entry(*entry)
        if index % every == 0 and knotinfo_rows()[entry[1] // 2]["geometric_type"] == "hyperbolic":
            check_entry(*entry, oriented_signature)
    print(f"all {len(entries):,} diagrams agree")


if __name__ == "__main__":
    tyro.cli(main)
