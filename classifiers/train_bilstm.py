"""Train a BiLSTM to name the knot in a scrambled rectangular diagram."""

from collections.abc import Sequence

from classifiers.knots.settings import BiLSTMSettings
from classifiers.presets import parse_settings
from knotgym.learning.command import learning_command

PRESETS = {
    "laptop": BiLSTMSettings(
        edges=True,
        width=64,
        batch_size=128,
        learning_rate=1e-2,
        steps=2500,
        minutes=2,
        validate_every=250,
        validation_count=2000,
    ),
    "gpu": BiLSTMSettings(
        edges=True,
        width=256,
        batch_size=1024,
        learning_rate=4e-3,
        steps=20_000,
        minutes=2,
        validate_every=500,
    ),
    "paper": BiLSTMSettings(
        width=1024, batch_size=2048, learning_rate=1e-4, decay=0, steps=300_000, validate_every=1000
    ),
}


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        from classifiers.knots.jobs import BiLSTMJob
        from classifiers.trainer import train

        train(BiLSTMJob(parse_settings(BiLSTMJob.name, PRESETS, __doc__, args)))


if __name__ == "__main__":
    main()
