"""Train the small move-scoring network with MaskablePPO to untie the unknots of the tiers."""

from collections.abc import Sequence

from agents.settings import Settings
from knotgym.learning.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        from agents.move_scorer import MODEL
        from agents.ppo import train
        from knotgym.learning.resuming import parse_flags

        train(parse_flags(Settings(), MODEL, args, __doc__))


if __name__ == "__main__":
    main()
