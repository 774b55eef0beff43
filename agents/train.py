"""Train the small move-scoring network with MaskablePPO to untie the unknots of the tiers."""

from collections.abc import Sequence

import tyro

from agents.settings import Settings
from knotgym.learning.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        settings = tyro.cli(Settings, args=args, description=__doc__)
        from agents.move_scorer import MODEL
        from agents.ppo import train
        from knotgym.learning.resuming import stored_settings

        if settings.resume:
            settings = tyro.cli(
                Settings, args=args, default=stored_settings(settings.resume, MODEL, Settings())
            )
        train(settings)


if __name__ == "__main__":
    main()
