"""Say why the first run after an install is slow."""

import functools
import sys
from collections.abc import Callable
from typing import Any


def with_compile_notice(command: Callable[..., int]) -> Callable[..., int]:
    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> int:
        from numba.core import event

        class Notice(event.Listener):
            due = sys.stderr.isatty()

            def on_start(self, _: object) -> None:
                if self.due:
                    print("\rCompiling, which only the first run needs...", file=sys.stderr)
                self.due = False

            def on_end(self, _: object) -> None:
                pass

        with event.install_listener("numba:compile", Notice()):
            return command(*args, **kwargs)

    return run
