"""What the commands share: presets, resuming, and errors without a traceback."""

import argparse
import dataclasses
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import tyro

from classifiers.settings import Settings
from knotgym.extras import require_learn_extra

AnySettings = TypeVar("AnySettings", bound=Settings)


@contextmanager
def learning_command() -> Iterator[None]:
    """Wrap a command's body, which may then import torch."""
    try:
        require_learn_extra()
        yield
    except (ModuleNotFoundError, ValueError, OSError, MemoryError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def parse_settings(
    model: str, presets: Mapping[str, AnySettings], description: str | None, args: Sequence[str] | None = None
) -> AnySettings:
    """Read flags on top of `--preset NAME`, or on top of the settings of the run that `--resume` names.

    Without either, the preset is "gpu" if there is one and CUDA will be used, and otherwise the first.
    """
    import torch

    from classifiers.weights import load_checkpoint

    first = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    first.add_argument("--preset", choices=list(presets))
    first.add_argument("--resume", type=Path)
    first.add_argument("--device", default="auto")
    chosen, flags = first.parse_known_args(args)
    on_gpu = "gpu" in presets and chosen.device != "cpu" and torch.cuda.is_available()
    default = presets[chosen.preset or ("gpu" if on_gpu else next(iter(presets)))]
    if chosen.resume and not chosen.preset:
        stored = load_checkpoint(chosen.resume, model)["settings"]
        stored = {name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()}
        default = dataclasses.replace(default, **stored)
    if any(flag.partition("=")[0] == "--steps" for flag in flags):
        default = dataclasses.replace(
            default, minutes=None
        )  # a clock that was not typed must not cut them short
    default = dataclasses.replace(default, resume=chosen.resume)
    description = f"{description}\n\n--preset {{{','.join(presets)}}} sets the defaults of all the flags."
    flags += ["--device", chosen.device]
    return tyro.cli(type(default), default=default, args=flags, description=description)
