"""The folders that runs write into."""

import itertools
from pathlib import Path


def new_run_folder(name: str, out: str | Path | None = None) -> Path:
    """Create `out`, or by default the first free one of runs/NAME-1, runs/NAME-2, and so on.

    A folder that holds anything is refused, so no run overwrites another.
    """
    if out is not None:
        out = Path(out)
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise FileExistsError(f"{out} exists and is not an empty folder: name a new one")
        out.mkdir(parents=True, exist_ok=True)
        return out
    Path("runs").mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = Path("runs", f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder
