"""Train the combinatorial CNN on a task of WordCombinatorics-v0, or on a CSV file of words and labels."""

import os
from collections.abc import Sequence

from classifiers.words.settings import PRESETS
from knotgym.learning.command import learning_command


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        from classifiers.trainer import train
        from classifiers.words.data import settings_and_data
        from classifiers.words.job import WordJob
        from classifiers.words.report import report

        settings, data = settings_and_data(PRESETS, __doc__, args)
        folder = train(WordJob(settings, data))
        if os.environ.get("RANK", "0") == "0":
            report({settings.network: folder}, data, settings.seed, folder)


if __name__ == "__main__":
    main()
