"""What the settings of every training run have in common. Importing this needs no torch."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self


def check_positive(name: str, value: float) -> None:
    if not 0 < value < math.inf:
        raise ValueError(f"{name} must be a positive number, not {value}")


def _as_stored(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    CHANGEABLE: ClassVar[tuple[str, ...]] = ()  # a resumed run may change these, and nothing else

    out: Path | None = None
    """A new or empty folder for the run. By default, the first free runs/MODEL-N."""
    resume: Path | None = None
    """A run folder to continue, with the settings that it had. A larger --steps extends it."""

    def __post_init__(self) -> None:
        if self.out and self.resume:
            raise ValueError("a resumed run stays in its own folder: leave out --out")

    def to_config(self) -> dict[str, Any]:
        """The settings as stored in weights and checkpoints: without paths, and with lists for tuples."""
        return {
            name: _as_stored(value) for name, value in dataclasses.asdict(self).items() if name not in _PLACES
        }

    def with_config(self, config: Mapping[str, Any]) -> Self:
        """These settings, with the values that `to_config` stored."""
        if unknown := sorted(config.keys() - self.to_config().keys()):
            raise ValueError(f"this run has settings that this command does not take: {', '.join(unknown)}")
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in config.items()
        }
        return dataclasses.replace(self, **values)

    def check_continues(self, config: Mapping[str, Any]) -> None:
        """Raise unless these settings may resume the run that stored `config`."""
        for name, value in self.to_config().items():
            # A setting that is newer than the run had its default there.
            stored = config.get(name, _as_stored(getattr(type(self), name, value)))
            if name not in self.CHANGEABLE and value != stored:
                raise ValueError(f"this run has {name} {stored}, and cannot be resumed with {value}")


_PLACES = {field.name for field in dataclasses.fields(RunSettings)}
