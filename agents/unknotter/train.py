"""Train the unknotter's graph network by PPO, starting from the scripted rule."""

from collections.abc import Sequence

import tyro

from agents.unknotter.settings import Settings
from knotgym.learning.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        settings = tyro.cli(Settings, args=args, description=__doc__)
        from agents.unknotter.network import MODEL
        from agents.unknotter.ppo import train
        from knotgym.learning.resuming import stored_settings

        if settings.resume:
            settings = tyro.cli(
                Settings, args=args, default=stored_settings(settings.resume, MODEL, Settings())
            )
        train(settings)


if __name__ == "__main__":
    main()
