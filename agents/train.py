"""Train the line-scoring policy with MaskablePPO to untie the unknots of the tiers."""

from collections.abc import Sequence

import tyro

from agents.settings import Settings
from classifiers.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        settings = tyro.cli(Settings, args=args, description=__doc__)
        from agents.ppo import stored_settings, train

        if settings.resume:
            settings = tyro.cli(Settings, args=args, default=stored_settings(settings.resume))
        train(settings)


if __name__ == "__main__":
    main()
