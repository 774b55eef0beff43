"""Train an agent for Unknotting-v0 or SliceGenus-v0, by value iteration on its own play."""

from collections.abc import Sequence

import tyro

from agents.surgeon.settings import Settings
from knotgym.learning.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        settings = tyro.cli(Settings, args=args, description=__doc__)
        from agents.surgeon.value_iteration import train

        train(settings)


if __name__ == "__main__":
    main()
