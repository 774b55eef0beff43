"""Train knotgym's own model to name the knot in a scrambled rectangular diagram."""

from collections.abc import Sequence
from dataclasses import replace

from classifiers.command import learning_command, parse_settings
from classifiers.knots.settings import TransformerSettings

_LAPTOP = TransformerSettings(
    trees=8,
    layers=0,
    sizes=(11, 28),
    moves=(500, 5000),
    symmetry=True,
    curriculum=True,
    batch_size=64,
    learning_rate=1e-2,
    steps=10_000,
    validate_every=1000,
    validation_count=2000,
)
PRESETS = {
    "laptop": _LAPTOP,
    "shipped": replace(_LAPTOP, trees=12, sizes=(11, 60), moves=(500, 20_000), steps=30_000),
    "attention": replace(_LAPTOP, trees=0, layers=4, sizes=(12, 37), learning_rate=3e-3, steps=25_000),
}


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        from classifiers.knots.jobs import TransformerJob
        from classifiers.trainer import train

        train(TransformerJob(parse_settings(TransformerJob.name, PRESETS, __doc__, args)))


if __name__ == "__main__":
    main()
