"""DT and Gauss codes, which list crossings in the order in which the knot meets them."""

from typing import Any, NamedTuple

import numpy as np

from knotgym.codes.embedding import Flags, Integers, embed, passes_to_pd
from knotgym.codes.integers import flat_integers, only_component
from knotgym.codes.pd import MAX_CROSSINGS

_FEWEST_KNOTTED_PASSES = 6  # a diagram of under three crossings is an unknot


class Layout(NamedTuple):
    """A planar diagram, with one entry for each pass through a crossing."""

    partner: Integers
    over: Flags
    positive: Flags
    summand: Integers  # passes with the same number can be mirrored together without changing the code

    def pd(self) -> Integers:
        return passes_to_pd(self.partner, self.over, self.positive)

    def free_summands(self) -> list[Integers]:
        """The PD codes of the summands that may be knotted, smallest first; none if there is only one."""
        if not self.summand.any():
            return []
        lengths = np.bincount(self.summand)
        order, starts = np.argsort(self.summand, kind="stable"), np.cumsum(lengths) - lengths
        renumbered = np.empty_like(order)
        renumbered[order] = np.arange(len(order)) - starts[self.summand[order]]
        large = np.flatnonzero(lengths >= _FEWEST_KNOTTED_PASSES)
        groups = [order[starts[summand] : starts[summand] + lengths[summand]] for summand in large]
        return [
            passes_to_pd(renumbered[self.partner[passes]], self.over[passes], self.positive[passes])
            for passes in (sorted(groups, key=len) if len(groups) > 1 else [])
        ]


def _lay_out(partner: Integers, over: Flags, what: str) -> Layout:
    layout = Layout(partner, over, np.empty_like(over), np.empty_like(partner))
    if not embed(*layout):
        raise ValueError(f"{what} is not realisable in the plane (a virtual knot, or a typing error)")
    return layout


def dt_layout(code: Any) -> Layout:
    """Odd pass 2i + 1 meets the even pass `abs(code[i])`, and goes over it if `code[i]` is positive."""
    what = "the DT code"
    evens = flat_integers(only_component(code, what), what, MAX_CROSSINGS)
    passes = 2 * len(evens)
    met = np.abs(evens) - 1
    if missing := set(range(1, passes, 2)).difference(met.tolist()):
        raise ValueError(
            f"a DT code of {len(evens)} crossings holds each even number from 2 to {passes} once, "
            f"with or without a minus sign, but {min(missing) + 1} is missing"
        )
    partner, over = np.empty(passes, np.int64), np.empty(passes, np.bool_)
    partner[::2], partner[met] = met, np.arange(0, passes, 2)
    over[::2], over[met] = evens > 0, evens < 0
    layout = _lay_out(partner, over, what)
    # KnotInfo and SnapPy draw the mirror image whose first crossing is positive.
    return layout._replace(positive=layout.positive == layout.positive[layout.summand])


def gauss_layout(code: Any, signs: Any = None) -> Layout:
    """Crossing c is passed over at `c` and under at `-c`. `signs` go in ascending order of c."""
    what = "the Gauss code"
    visits = flat_integers(only_component(code, what), what, 2 * MAX_CROSSINGS)
    order = np.argsort(visits)
    ascending = visits[order]
    if not (visits.all() and np.diff(ascending).all() and (ascending == -ascending[::-1]).all()):
        raise ValueError(_pairing_fault(visits))
    partner = np.empty_like(order)
    partner[order] = order[::-1]
    if signs is None:
        return _lay_out(partner, visits > 0, what)
    signs = flat_integers(signs, "signs", MAX_CROSSINGS)
    if len(signs) != len(visits) // 2 or (np.abs(signs) != 1).any():
        raise ValueError(f"signs must hold 1 or -1 for each of the {len(visits) // 2} crossings")
    positive = np.empty(len(visits), np.bool_)
    positive[order] = np.concatenate([signs[::-1], signs]) > 0
    return Layout(partner, visits > 0, positive, np.zeros_like(partner))


def _pairing_fault(visits: Integers) -> str:
    if not visits.all():
        return "a Gauss code numbers its crossings from 1, because 0 cannot take a sign"
    crossings, which = np.unique(np.abs(visits), return_inverse=True)
    overs, unders = (np.bincount(which[side], minlength=len(crossings)) for side in (visits > 0, visits < 0))
    faulty = np.argmax((overs != 1) | (unders != 1))
    return (
        "a Gauss code passes each crossing once over (+) and once under (-), "
        f"but crossing {crossings[faulty]} has {overs[faulty]} over and {unders[faulty]} under"
    )
