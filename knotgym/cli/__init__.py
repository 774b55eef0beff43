"""The `knotgym` command."""

import io
import os
import sys
from collections.abc import Sequence

import tyro

from knotgym.cli import commands
from knotgym.cli.notice import with_compile_notice

_COMMANDS = (
    commands.simplify,
    commands.identify,
    commands.closures,
    commands.unknotting_number,
    commands.slice_genus,
    commands.verify,
    commands.draw,
    commands.sample,
)
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as shells report the two signals


def main(args: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the output's encoding
    try:
        status = tyro.extras.subcommand_cli_from_dict(
            {command.__name__.replace("_", "-"): with_compile_notice(command) for command in _COMMANDS},
            prog="knotgym",
            description="Simplify, identify, untie, draw and sample knots.",
            args=args,
            config=(tyro.conf.FlagCreatePairsOff,),
        )
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails too
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (ValueError, OSError, MemoryError) as error:
        cause = f"{error.filename}: {error.strerror}" if getattr(error, "filename", None) else error  # type: ignore[union-attr]
        print(f"error: {cause}", file=sys.stderr)
        return 1
