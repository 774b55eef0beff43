"""Teach the token network to untie unknots, by imitation of the scripted rule."""

from collections.abc import Sequence

import tyro

from agents.tokens.settings import Settings
from knotgym.learning.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        settings = tyro.cli(Settings, args=args, description=__doc__)
        from agents.tokens.distillation import train
        from agents.tokens.network import MODEL
        from knotgym.learning.resuming import stored_settings

        if settings.resume:
            stored = stored_settings(settings.resume, MODEL, Settings())
            settings = tyro.cli(Settings, args=args, default=stored)
        train(settings)


if __name__ == "__main__":
    main()
