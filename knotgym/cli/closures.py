"""What `closures` says of each open chain."""

import json
from collections.abc import Callable
from typing import Any

from knotgym.cli.refusals import Refusals
from knotgym.files.code_files import read_codes
from knotgym.files.text import printable


def print_shares(path: str, shares_of: Callable[[Any], dict[str | None, float]], as_json: bool) -> int:
    """Return 1 if any chain was refused."""
    shares_of([[0, 0, 0], [0, 0, 1]])  # refuses bad settings before any input is read
    refusals = Refusals()
    for entry in read_codes(path, kind="curve"):
        fields: dict[str, Any] = {"line": entry.line, "name": entry.name}
        try:
            shares = {name or "unnamed": share for name, share in shares_of(entry.read().value).items()}
        except ValueError as error:
            refusals.add(entry.line, str(error))
            if as_json:
                print(json.dumps(fields | {"error": str(error)}))
            continue
        refusals.flush()
        listed = ", ".join(f"{name} {share:.1%}" for name, share in shares.items())
        label = f"line {entry.line}" + (f" ({printable(entry.name)})" if entry.name else "")
        print(json.dumps(fields | {"shares": shares}) if as_json else f"{label}: {listed}", flush=True)
    refusals.flush()
    return int(refusals.rows > 0)
