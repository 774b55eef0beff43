"""The arguments that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import tyro


@dataclass(frozen=True)
class Input:
    code: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="CODE")] = "-"
    """A knot's code or name in quotation marks, a file of codes or of points, or - for standard input."""
    kind: Annotated[
        Literal["pd", "dt", "gauss", "braid", "grid", "curve"] | None,
        tyro.conf.arg(metavar="{pd,dt,gauss,braid,grid,curve}"),
    ] = None
    """The kind of the codes that have no label such as "DT:"."""
    column: Annotated[str | None, tyro.conf.arg(metavar="NAME")] = None
    """The CSV column or JSON key that holds the codes, if its name is not a usual one."""
    closed: bool = False
    """Join each curve's last point to its first, however far apart they are."""


@dataclass(frozen=True)
class Search:
    seed: int = 0
    """The same seed gives the same moves."""
    effort: float = 1
    """How long to go on without a gain, as a multiple of the default."""
    time_limit: Annotated[float | None, tyro.conf.arg(metavar="SECONDS")] = None
    """The longest search for each code."""


@dataclass(frozen=True)
class Output:
    json: bool = False
    """Print a JSON object on a line for each code."""
    certificate: Annotated[Path | None, tyro.conf.arg(metavar="FILE")] = None
    """Write each answer's certificate to this file, for `knotgym verify`."""
    overwrite: bool = False
    """Replace that file if it exists."""


Threads = Annotated[int | None, tyro.conf.arg(metavar="INT", help="Cores to use; by default, all.")]
Target = Annotated[
    int | None, tyro.conf.arg(metavar="INT", help="An upper bound to try far longer for, and to stop at.")
]
Links = Annotated[bool, tyro.conf.arg(help="Accept links, as PD codes, braid words or grids.")]
InputOptions = Annotated[Input, tyro.conf.arg(name="")]
SearchOptions = Annotated[Search, tyro.conf.arg(name="")]
OutputOptions = Annotated[Output, tyro.conf.arg(name="")]
