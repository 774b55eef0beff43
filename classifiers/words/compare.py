"""Learn how much of a word task is combinatorial.

Trains the combinatorial CNN, a character CNN, the two combined and logistic regression on the equality
matrix. Tests each on held-out words, and on the same words under a permuted alphabet.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from tyro.conf import Suppress

from classifiers.words.settings import PRESETS, Network, WordSettings
from knotgym.learning.command import learning_command
from knotgym.learning.runs import new_run_folder


@dataclass(frozen=True, kw_only=True)
class ComparisonSettings(WordSettings):
    network: Suppress[Network] = "combinatorial"
    resume: Suppress[Path | None] = None


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        from classifiers.trainer import train
        from classifiers.words.baseline import fit_baseline
        from classifiers.words.data import settings_and_data
        from classifiers.words.job import WordJob, architecture_of
        from classifiers.words.report import report, verdict

        presets = {name: ComparisonSettings(**vars(preset)) for name, preset in PRESETS.items()}
        settings, data = settings_and_data(presets, __doc__, args)
        if settings.resume:
            raise ValueError("resume one network at a time, with python -m classifiers.train_cnn --resume")
        baseline = architecture_of("equality", settings, data)
        folder = new_run_folder("word-comparison", settings.out)
        runs = {name: folder / name for name in (*get_args(Network), "equality")}
        for network in get_args(Network):
            train(WordJob(dataclasses.replace(settings, network=network, out=runs[network]), data))
        fit_baseline(baseline, data, settings.balanced, runs["equality"])
        answers = report(runs, data, settings.seed, folder)
        print(f"\n{verdict(answers, data)}\nThe four models are in {folder}")


if __name__ == "__main__":
    main()
