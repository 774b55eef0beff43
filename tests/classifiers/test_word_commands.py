import itertools
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from classifiers import train_cnn, words
from classifiers.job import Draw
from classifiers.words import classify, compare
from classifiers.words.data import load_data, settings_and_data, split_rows, task_data
from classifiers.words.job import WordJob
from classifiers.words.settings import PRESETS
from knotgym.words import Palindrome, Password, pattern

FIXTURES = Path(__file__).parent.parent / "fixtures"
TINY = ["--max-length", "6", "--train-words", "64", "--held-out-words", "16", "--device", "cpu"]
ROWS = [(f"{stem}{end}", label) for stem, label in (("año", "es"), ("year", "en")) for end in "abcdefghijkl"]
CLEAN = "word,label\n" + "".join(f"{word},{label}\n" for word, label in ROWS)


def data_of(tmp_path, content, **flags):
    path = tmp_path / "words.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_data(replace(PRESETS["default"], csv=str(path), **flags))


def accuracies(folder):
    return json.loads((folder / "test.json").read_text())["accuracy"]


def test_the_network_learns_palindromes_and_the_saved_model_classifies_new_ones(tmp_path, capsys):
    run = tmp_path / "run"
    train_cnn.main(["--max-length", "6", "--train-words", "2000", "--steps", "150", "--out", str(run)])
    assert accuracies(run)["combinatorial"]["test"] > 0.95
    capsys.readouterr()
    classify.main([str(run), "redder", "python"])
    assert [json.loads(line)["label"] for line in capsys.readouterr().out.splitlines()] == [
        "palindrome",
        "other",
    ]


def test_the_comparison_tells_patterns_from_letters(tmp_path, capsys):
    """One class is told by its pattern, and the other two by their letters alone."""
    rows = ["label;word"]
    for length, (label, letters) in itertools.product((3, 4), (("low", "abcde"), ("high", "vwxyz"))):
        for word in map("".join, itertools.permutations(letters, length)):
            rows += [f"{label};{word}", f"doubled;{word[0]}{word}"]
    (tmp_path / "words.csv").write_text("\n".join(rows))
    compare.main(["--csv", str(tmp_path / "words.csv"), "--steps", "60", "--out", str(tmp_path / "run")])
    found = accuracies(tmp_path / "run")
    for invariant in ("combinatorial", "equality"):
        assert 0.65 < found[invariant]["test"] == found[invariant]["permuted"] < 0.85
    for reads_letters in ("character", "combined"):
        assert found[reads_letters]["test"] > 0.95 > found[reads_letters]["permuted"]
    assert "patterns alone give" in capsys.readouterr().out
    assert words.load(tmp_path / "run" / "combined").classify(["dcab", "zyx"]) == ["low", "high"]
    assert words.load(tmp_path / "run" / "equality").classify(["qqrs"]) == ["doubled"]


def test_words_of_256_letters_train_resume_and_classify(tmp_path):
    longest, run = "ACGT" * 64, tmp_path / "run"
    (tmp_path / "words.csv").write_text(f"{CLEAN}{longest},en\n")
    train_cnn.main(["--csv", str(tmp_path / "words.csv"), "--steps", "1", "--out", str(run)])
    train_cnn.main(["--resume", str(run), "--steps", "2"])
    chances = words.load(run).predict([longest, longest[::-1], "TT" + longest[2:]])
    assert np.allclose(chances[0], chances[1]) and not np.array_equal(chances[0], chances[2])


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--max-length 32", (3, 2e-3)),
        ("--max-length 33", (1, 5e-4)),
        ("--max-length 256 --preset default --learning-rate 0.002", (1, 2e-3)),
        ("--max-length 60 --longest-subword 3", (3, 5e-4)),
        ("--max-length 33 --preset paper", (None, 1e-4)),
    ],
)
def test_long_words_change_only_the_defaults_that_were_not_typed(flags, expected):
    settings, _ = settings_and_data(PRESETS, "", [*TINY[2:], *flags.split()])
    assert (settings.longest_subword, settings.learning_rate) == expected


def test_the_papers_recipe_resumes_to_the_same_weights(tmp_path):
    flags = ["--preset", "paper", *TINY, "--padded-side", "30"]
    train_cnn.main([*flags, "--steps", "5", "--out", str(tmp_path / "whole")])
    train_cnn.main([*flags, "--steps", "3", "--out", str(tmp_path / "parts")])
    train_cnn.main(["--resume", str(tmp_path / "parts"), "--steps", "5"])
    whole, parts = (load_file(tmp_path / run / "weights.safetensors") for run in ("whole", "parts"))
    torch.testing.assert_close(whole, parts, atol=0, rtol=0)
    with pytest.raises(SystemExit, match="trained on other words"):
        train_cnn.main(["--resume", str(tmp_path / "parts"), "--task", "palindrome-hard"])


def test_processes_share_out_each_pass_through_the_words():
    job = WordJob(replace(PRESETS["default"], batch_size=4), task_data(Palindrome(6), 24, 2, seed=0))
    model = job.build_model()
    draws = [Draw(0, step, rank, 2, 0.0, torch.device("cpu")) for step in range(3) for rank in range(2)]
    drawn = torch.cat([job.batch(draw)[0] for draw in draws])
    assert sorted(drawn.tolist()) == sorted(model.encode(job.data.train.words).tolist())


@pytest.mark.parametrize("task", [Palindrome(4, "abcdefghijkl"), Password()])
def test_a_tasks_splits_are_balanced_and_share_no_word(task):
    data = task_data(task, 100, 20, seed=0)
    splits = data.train, data.validation, data.test
    assert [np.bincount(split.labels).tolist() for split in splits] == [[50, 50], [10, 10], [10, 10]]
    assert len({word for split in splits for word in split.words}) == 140
    for split in splits:
        assert np.array_equal(task.distance(np.array(list(map(pattern, split.words)))) == 0, split.labels)
    assert task_data(task, 50, 20, seed=0).test.words == data.test.words


@given(st.lists(st.tuples(st.sampled_from([word for word, _ in ROWS]), st.sampled_from(["en", "es"]))))
def test_a_files_splits_keep_every_row_and_share_no_word(repeats):
    data = split_rows(ROWS + repeats, seed=0)
    splits = data.train, data.validation, data.test
    kept = [(word, data.classes[label]) for split in splits for word, label in zip(*split, strict=True)]
    assert sorted(kept) == sorted(ROWS + repeats)
    assert sum(len(set(split.words)) for split in splits) == len(ROWS)
    assert all(split.words for split in splits)


def test_the_permuted_test_words_keep_their_patterns_and_no_letter():
    data = split_rows(ROWS, seed=0)
    for word, permuted in zip(data.test.words, data.permuted_test(0).words, strict=True):
        assert pattern(word) == pattern(permuted)
        assert all(old != new for old, new in zip(word, permuted, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "My words;\n\n" + CLEAN.replace(",", ";").replace("word;label", "Word; Label") + ";\n\n",
        CLEAN.replace(",", " , "),
        "label, word\n" + "".join(f'{label}, "{word}"\n' for word, label in ROWS),
        CLEAN.replace("ñ", "n\u0303"),
        "label,note,word\n" + "".join(f'{label},"a, b",{word}\n' for word, label in reversed(ROWS)),
    ],
)
def test_a_file_as_people_save_it(tmp_path, content):
    assert data_of(tmp_path, content).checksum() == split_rows(ROWS, seed=0).checksum()


def test_words_are_never_read_as_anything_but_text(tmp_path):
    odd = ["NA", "null", "007", "1e5", "=1+1", "#tag", " padded "]
    data = data_of(tmp_path, CLEAN + "".join(f"{word},en\n" for word in odd), keep_spaces=True)
    assert set(odd) < {*data.train.words, *data.validation.words, *data.test.words}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "years,\n", "line 26: the column label is empty"),
        (CLEAN + "a,b,en\n", "line 26: the row has 3 cells"),
        (CLEAN + "a" * 257 + ",en\n", "line 26: the word 'aaa.* has 257 letters.* limit of 256"),
        (CLEAN + "years,EN\n", "line 26: the label 'EN' is spelled almost like 'en'"),
        (CLEAN + "one,1\nuno,1.0\n", "line 27: the label '1.0' is spelled almost like '1'"),
        (CLEAN + "jahr,de\n", "'de' needs at least 10"),
        (CLEAN.replace(",es", ",en"), "at least two labels"),
        (CLEAN.replace("word", "text"), "no header with the columns word, label"),
        (CLEAN.encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_faulty_file(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        data_of(tmp_path, content)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--csv", "missing.csv"], "missing.csv"),
        (["--csv", "a.csv", "--task", "password"], "from --csv or from a task"),
        (["--max-length", "257"], "from 2 to 256"),
        ([*TINY, "--max-length", "256", "--longest-subword", "3"], "lower --longest-subword"),
        (["--threshold", "0.5"], "not threshold"),
        (["--max-length", "2", "--train-words", "10"], "distinct words"),
        ([*TINY, "--padded-side", "10"], "padded_side must be"),
    ],
)
@pytest.mark.parametrize("command", [train_cnn, compare])
def test_bad_flags_leave_nothing_behind(tmp_path, monkeypatch, capsys, command, flags, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stop:
        command.main(flags)
    assert message in f"{stop.value} {capsys.readouterr().err}"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("network", ["combined", "equality"])
def test_a_model_stored_by_the_first_release_still_predicts_the_same(network):
    expected = json.loads((FIXTURES / "word-predictions-v1.json").read_text(encoding="utf-8"))[network]
    model = words.load(FIXTURES / f"word-{network}-v1.safetensors")
    np.testing.assert_allclose(model.predict(expected), list(expected.values()), atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run/equality new.csv", "write --csv new.csv"),
        ("run abba", r"name one of run.equality"),
        ("run/equality --csv new.csv", "line 3: .* model's limit of 4 .*--max-length"),
    ],
)
def test_classify_names_ordinary_mistakes(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("run/equality").mkdir(parents=True)
    shutil.copy(FIXTURES / "word-equality-v1.safetensors", "run/equality/weights.safetensors")
    Path("new.csv").write_text("word\nabba\nlonger\n")
    with pytest.raises(SystemExit, match=message):
        classify.main(arguments.split())


def test_classify_names_long_words_and_answers_the_others(capsys):
    given = ["abba", "longer", "cafe\u0301", "longest"]
    with pytest.raises(SystemExit, match=r"word 2: the word 'longer' has 6 letters.* 2 words are too long"):
        classify.main([str(FIXTURES / "word-equality-v1.safetensors"), *given])
    answers = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    expected = words.load(FIXTURES / "word-equality-v1.safetensors").classify(given[::2])
    assert [answer["label"] for answer in answers] == [expected[0], None, expected[1], None]
    assert "'longest' has 7 letters" in answers[3]["error"]


def test_classify_prints_no_terminal_control_and_loses_no_letter(capsys):
    given = ["año", "\x1b[2J", "\x9b2J", "a\x7f", "\u202eab", "a\u2028b", "\udcff"]
    classify.main([str(FIXTURES / "word-equality-v1.safetensors"), *given])
    lines = capsys.readouterr().out.splitlines()
    assert all(line.isprintable() for line in lines) and "año" in lines[0]
    assert [json.loads(line)["word"] for line in lines] == given
    with pytest.raises(SystemExit) as stopped:
        classify.main(["\x1b[2J", "abba"])
    assert str(stopped.value).isprintable()


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    path = Path(shutil.copy(FIXTURES / "word-equality-v1.safetensors", tmp_path))
    whole = path.read_bytes()
    for content, message in [
        (whole[:-5], "truncated"),
        (whole.replace(rb"version\": 1", rb"version\": 9"), "newer"),
        (whole.replace(rb"max_length\": 4", rb"max_length\": 5"), "damaged"),
    ]:
        path.write_bytes(content)
        with pytest.raises(SystemExit, match=message):
            classify.main([str(path), "abba"])
