"""What every stored format shares: a name and a version."""

import reprlib
from collections.abc import Mapping


def format_header(kind: str, version: int) -> dict[str, object]:
    """The fields that open a stored file, such as a "certificate" or "weights"."""
    return {"format": f"knotgym-{kind}", "version": version}


def check_format(header: object, kind: str, version: int, source: object) -> None:
    """Raise a ValueError unless `header` is a `format_header` of this kind, at `version` or earlier."""
    if not isinstance(header, Mapping) or header.get("format") != f"knotgym-{kind}":
        raise ValueError(f"{source} is not a knotgym {kind} file")
    found = header.get("version")
    if type(found) is not int or found < 1:
        raise ValueError(f"{source} has no valid format version: {reprlib.repr(found)}")
    if found > version:
        raise ValueError(
            f"{source} has {kind} format {reprlib.repr(found)}, newer than this release's {version}: upgrade"
        )
