"""Teach the token network to untie unknots, by imitation of the scripted rule."""

from collections.abc import Sequence

from agents.tokens.settings import Settings
from knotgym.learning.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        from agents.tokens.distillation import train
        from agents.tokens.network import MODEL
        from knotgym.learning.resuming import parse_flags

        train(parse_flags(Settings(), MODEL, args, __doc__))


if __name__ == "__main__":
    main()
