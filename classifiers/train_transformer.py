"""Train knotgym's own model to name the knot in a scrambled rectangular diagram."""

from collections.abc import Sequence
from dataclasses import replace

from classifiers.knots.transformer_settings import TransformerSettings
from classifiers.presets import parse_settings
from knotgym.learning.command import learning_command

_SOFTMAX = TransformerSettings(
    trees=12,
    layers=0,
    sizes=(11, 32),
    moves=(1000, 3000),
    symmetry=True,
    curriculum=True,
    batch_size=64,
    learning_rate=1e-2,
    decay=2,
    steps=8000,
    validate_every=1000,
    validation_count=2000,
)
_SHIPPED = replace(_SOFTMAX, rejects=True, batch_size=48, learning_rate=2e-2, steps=2000)
PRESETS = {
    "laptop": _SHIPPED,
    "shipped": _SHIPPED,
    "softmax": _SOFTMAX,
    "attention": replace(
        _SOFTMAX,
        trees=0,
        layers=4,
        sizes=(12, 37),
        moves=(1000, 20_000),
        learning_rate=3e-3,
        decay=1,
        steps=17_000,
    ),
}


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        from classifiers.knots.rejecting_job import RejectingJob
        from classifiers.knots.transformer_job import TransformerJob
        from classifiers.trainer import train

        settings = parse_settings(TransformerJob.name, PRESETS, __doc__, args)
        if settings.learns_to_reject:
            train(RejectingJob(settings))
        else:  # the softmax network needs its own, longer recipe
            presets = PRESETS | {"laptop": _SOFTMAX, "shipped": _SOFTMAX}
            train(TransformerJob(parse_settings(TransformerJob.name, presets, __doc__, args)))


if __name__ == "__main__":
    main()
