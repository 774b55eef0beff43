"""Compiled code on disk. A cache that is full, damaged or read-only costs time, and nothing else."""

import functools
import hashlib
import inspect
import os
import re
import shutil
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import platformdirs
from numba.extending import is_jitted

_DIGITS = 16  # of the hash that names a folder or a file
_CHECKSUM_BYTES = 32
_UNUSED_SECONDS = 30 * 24 * 3600  # after which a folder is removed


def _name_for(text: str) -> str:
    return hashlib.sha256(f"{sys.implementation.cache_tag} {text}".encode()).hexdigest()[:_DIGITS]


@functools.cache
def folder_of(module_name: str) -> Path:
    """Named after a module's source, and that of every module that its kernels can depend on."""
    module = sys.modules[module_name]
    source = inspect.getsource(module)
    imported = {value.__module__ for value in vars(module).values() if is_jitted(value)}
    imported |= set(re.findall(r"^from (knotgym\S*) import", source, re.MULTILINE)) & sys.modules.keys()
    depends_on = [folder_of(name).name for name in sorted(imported - {module_name})]
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    root = Path(chosen, "knotgym") if chosen else platformdirs.user_cache_path("knotgym")
    return root / _name_for(f"{module_name} {source} {depends_on}")


def read(folder: Path, key: str) -> bytes | None:
    """What was written under `key`, if it is whole."""
    try:
        stored = (folder / _name_for(key)).read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(folder)  # marks it as in use
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if hashlib.sha256(content).digest() == checksum else None


def write(folder: Path, key: str, content: bytes) -> None:
    partial = folder / uuid.uuid4().hex
    with suppress(OSError):
        _remove_unused_folders(folder.parent)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(hashlib.sha256(content).digest() + content)
            partial.replace(folder / _name_for(key))
        finally:
            partial.unlink(missing_ok=True)


@functools.cache
def _remove_unused_folders(root: Path) -> None:
    for folder in root.glob("[0-9a-f]" * _DIGITS):
        if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
