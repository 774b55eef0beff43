"""Print a CSV file of random DNA sequences, some with a tandem repeat, for classifiers.words.compare.

A repeat is a unit of 3 to 6 letters, said again and again for --span letters. One of those is drawn anew.
"""

import numpy as np
import tyro


def main(length: int = 60, span: int = 18, plain: int = 10_000, repeats: int = 10_000, seed: int = 0) -> None:
    generator = np.random.default_rng(seed)
    print("word,label")
    for label in ["plain"] * plain + ["repeat"] * repeats:
        word = generator.integers(4, size=length)
        if label == "repeat":
            start = generator.integers(length - span + 1)
            word[start : start + span] = np.resize(word[start : start + generator.integers(3, 7)], span)
            word[start + generator.integers(span)] = generator.integers(4)
        print("".join("ACGT"[letter] for letter in word), label, sep=",")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
