import json

import pytest
from witnesses import unties

from knotgym import Diagram
from knotgym.cli import main


@pytest.fixture(autouse=True)
def in_a_new_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_an_upper_bound_is_not_shown_as_the_value(capsys):
    assert main(["unknotting-number", "7_4"]) == main(["slice-genus", "7_4"]) == 0
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()] == [
        *("value not settled", "at least 1 (signature)", "at most 2 (certificate)"),
        *("value 1 (proved)", "at least 1 (signature)", "at most 1 (certificate)"),
    ]


@pytest.mark.parametrize(("command", "uppers"), [("unknotting-number", [2, 1]), ("slice-genus", [2, 0])])
def test_a_file_is_answered_with_certificates_that_verify(command, uppers, capsys, tmp_path):
    large = " ".join(["1 -2"] * 61)
    (tmp_path / "knots.csv").write_text(f"name,code\na,5_1\nlink,braid: 1 1\nlarge,braid: {large}\nb,6_1\n")
    assert main([command, "knots.csv", "--json", "--certificate", "proofs.jsonl"]) == 1
    first, link, large, last = map(json.loads, capsys.readouterr().out.splitlines())
    assert [first["upper"], last["upper"]] == uppers
    assert "link" in link["error"]
    assert "over this search's limits" in large["error"]
    assert main(["verify", "proofs.jsonl"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [f"at most {upper}," in line for line, upper in zip(lines, uppers, strict=True)] == [True, True]


def test_the_json_holds_a_witness_and_a_target_ends_the_search(capsys):
    assert main(["unknotting-number", "8_18", "--json", "--target", "2", "--effort", "inf"]) == 0
    assert unties(Diagram.from_name("8_18").to_pd(), json.loads(capsys.readouterr().out)["witness"])


def test_a_bad_target_is_refused(capsys):
    assert main(["slice-genus", "3_1", "--target", "-1"]) == 1
    assert "target must be" in capsys.readouterr().err
