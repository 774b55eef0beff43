"""What `unknotting-number` and `slice-genus` say of each knot. An upper bound is never shown as the value."""

from typing import Any, NamedTuple

from knotgym.cli.answers import answer
from knotgym.cli.options import Input, Output, Search
from knotgym.cli.reports import Report
from knotgym.codes.drawn_code import DrawnCode
from knotgym.knots.bounds import Bounds, UnknottingNumber, bound_all, check_target
from knotgym.search.solver import check_settings


class _TooLarge(NamedTuple):
    """Only the simplifier can tell, so this comes in place of a result."""

    error: ValueError
    certificate: None = None


def _fields(result: Any) -> dict[str, Any]:
    if isinstance(result, _TooLarge):
        return {"error": str(result.error)}
    fields = {
        name: getattr(result, name) for name in ("lower", "upper", "is_exact", "lower_reason", "timed_out")
    }
    return fields | ({"witness": result.witness} if isinstance(result, UnknottingNumber) else {})


def _cells(result: Any, short: bool) -> list[str]:
    if isinstance(result, _TooLarge):
        return ["refused", "-", str(result.error)]
    upper = "none" if result.upper is None else f"{result.upper} (certificate)"
    return [
        f"{result.lower} (proved)" if result.is_exact else "not settled",
        f"{result.lower} ({result.lower_reason or 'trivially'})",
        upper + ", timed out" * result.timed_out,
    ]


def answer_with_bounds(
    kind: type[Bounds], source: Input, search: Search, output: Output, target: int | None, threads: int | None
) -> int:
    settings, target = check_settings(**vars(search), stabilise=True), check_target(target)
    any_too_large = False

    def solve(drawings: list[DrawnCode]) -> list[Any]:
        nonlocal any_too_large
        results = bound_all(kind, drawings, [target] * len(drawings), settings, threads)
        any_too_large |= any(isinstance(result, ValueError) for result in results)
        return [_TooLarge(result) if isinstance(result, ValueError) else result for result in results]

    report = Report(_fields, _cells, {"value": 12, "at least": 16, "at most": 0})
    return answer(source, output, solve, report, threads) or int(any_too_large)
