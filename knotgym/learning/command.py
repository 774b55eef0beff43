"""Errors without a traceback, for the commands that need the learn extra."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from knotgym.extras import require_learn_extra
from knotgym.files.text import printable


@contextmanager
def learning_command() -> Iterator[None]:
    """Wrap a command's body, which may then import torch."""
    try:
        require_learn_extra()
        yield
    except (ModuleNotFoundError, ValueError, OSError, MemoryError) as error:
        sys.exit(f"error: {printable(str(error))}")
    except KeyboardInterrupt:
        sys.exit(130)
