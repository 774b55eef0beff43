"""Train the combinatorial CNN on a task of WordCombinatorics-v0, or on a CSV file of words and labels."""

import os
from collections.abc import Sequence

from classifiers.presets import parse_settings
from classifiers.words.settings import MODEL, PRESETS
from knotgym.learning.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        from classifiers.trainer import train
        from classifiers.words.data import load_data
        from classifiers.words.job import WordJob
        from classifiers.words.report import report

        settings = parse_settings(MODEL, PRESETS, __doc__, args)
        data = load_data(settings)
        folder = train(WordJob(settings, data))
        if os.environ.get("RANK", "0") == "0":
            report({settings.network: folder}, data, settings.seed, folder)


if __name__ == "__main__":
    main()
