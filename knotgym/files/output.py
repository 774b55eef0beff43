"""Writes that lose nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
def _errors_naming(path: str | Path, written: Path) -> Iterator[None]:
    """The system's errors name the file `written`, or none at all; the user knows it as `path`."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, str(written)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


@contextmanager
def atomic_write(path: str | Path, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Open a file that becomes `path` only once it is whole and on disk. A replaced file's mode is kept."""
    check_output(path, overwrite)
    target = Path(path).resolve()  # a link stays, and its target is replaced
    partial = target.with_name(f".{target.name[:50]}.{uuid.uuid4().hex[:8]}.partial")
    with _errors_naming(path, partial):
        try:
            with partial.open("xb") as file:
                with suppress(FileNotFoundError):
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not overwrite:
                check_output(path, overwrite)
                target.touch(exist_ok=False)  # of several writers, only one can claim the name
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


class GrowingFile:
    """A file that holds all that was appended, however the process ends. It appears with its first part."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        check_output(path, overwrite)
        self._path, self._overwrite, self._exists = path, overwrite, False

    def append(self, content: bytes) -> None:
        if not content:
            return
        if not self._exists:
            with atomic_write(self._path, self._overwrite) as file:
                file.write(content)
            self._exists = True
            return
        length = self._path.stat().st_size
        try:
            with _errors_naming(self._path, self._path), self._path.open("ab") as file:
                file.write(content)
        except BaseException:
            os.truncate(self._path, length)  # half a record would spoil the file
            raise


def remove_partial_files(folder: Path) -> None:
    """Clear what `atomic_write` left in a folder when its process was killed."""
    for leftover in folder.glob(".*.partial"):
        leftover.unlink()
