"""The check to make before any work whose result goes to a file."""

from pathlib import Path


def check_output(path: str | Path, overwrite: bool) -> None:
    """Raise an OSError unless `path` is new, or a file that may be replaced."""
    path = Path(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise FileExistsError(f"cannot write {path}: it is not a regular file")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists: choose another name, or replace it with the overwrite option")
