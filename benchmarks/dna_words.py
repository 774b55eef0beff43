"""Print a CSV file of random DNA sequences, some with a tandem repeat, for classifiers.words.compare.

A repeat is a unit of 3 to 6 letters, said again and again for 18 letters. One of those is then drawn anew.
"""

import numpy as np
import tyro

SPAN = 18


def main(length: int = 60, plain: int = 10_000, repeats: int = 10_000, seed: int = 0) -> None:
    generator = np.random.default_rng(seed)
    print("word,label")
    for label in ["plain"] * plain + ["repeat"] * repeats:
        word = generator.integers(4, size=length)
        if label == "repeat":
            start = generator.integers(length - SPAN + 1)
            word[start : start + SPAN] = np.resize(word[start : start + generator.integers(3, 7)], SPAN)
            word[start + generator.integers(SPAN)] = generator.integers(4)
        print("".join("ACGT"[letter] for letter in word), label, sep=",")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
