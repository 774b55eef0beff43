"""Writes that lose nothing."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def check_output(path: str | Path, overwrite: bool) -> None:
    """Raise an OSError unless `path` is new, or a file that may be replaced. Call it before the work."""
    path = Path(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise FileExistsError(f"cannot write {path}: it is not a regular file")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists: choose another name, or replace it with the overwrite option")


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is whole and on disk."""
    check_output(path, overwrite=True)
    path = Path(path).resolve()  # a link stays, and its target is replaced
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """Clear what `atomic_write` left in a folder when its process was killed."""
    for leftover in folder.glob(".*.partial"):
        leftover.unlink()
