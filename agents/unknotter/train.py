"""Train the unknotter's graph network by PPO, starting from the scripted rule."""

from collections.abc import Sequence

from agents.unknotter.settings import Settings
from knotgym.learning.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        from agents.unknotter.network import MODEL
        from agents.unknotter.ppo import train
        from knotgym.learning.resuming import parse_flags

        train(parse_flags(Settings(), MODEL, args, __doc__))


if __name__ == "__main__":
    main()
