import json
import re

import numpy as np
import pytest

from knotgym.cli import main

ANGLES = np.linspace(0, 2 * np.pi, 30, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES])
TREFOIL = CIRCLE[2 * np.arange(30) % 30] * (2 + np.cos(3 * ANGLES))[:, None]
TREFOIL[:, 2] = -np.sin(3 * ANGLES)


def lines(form, points=TREFOIL):
    return "".join(
        form.format(*point, i=index) + "\n" for index, point in enumerate(points.round(3).tolist())
    )


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *options, name="curve.txt", command="identify"):
        path = tmp_path / name
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        else:
            np.save(path, content)
        main([command, str(path), "--json", *options])
        printed = capsys.readouterr()
        return list(map(json.loads, printed.out.splitlines())), printed.err

    return run


@pytest.mark.parametrize(
    "text",
    [
        lines("{}\t{}\t{}"),
        lines("  {:e}  {:e}  {:e}"),
        lines("{i} {} {} {}"),
        lines("({}, {}, {}),"),
        re.sub(r"-([0-9.]+)", r"(\1)", "x,y,z\n" + lines("{},{},{}")),
        lines("{} {} {}\n"),
        lines("{:.0f} {:.0f} {:.0f}", TREFOIL * 100),
        "# a comment\nMy knot\n\n" + lines("{},{},{},"),
        "```\n" + lines("{} {} {}") + "```\n",
        "x;y;z\n" + lines("{};{};{}").replace(".", ","),
        "x,y,z\n" + lines('"{};{};{}"').replace(".", ",").replace(";", '","'),
        ",Z (nm),Y (nm),X (nm),mass\n" + lines("{i},{2},{1},{0},12"),
        "30\n\n" + lines("C {} {} {} 0.5"),
        json.dumps({"code": TREFOIL.tolist()}),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_every_spelling_gives_the_same_knot(run, text):
    (answer,), _ = run(text)
    assert (answer["knot"], answer["mirrored"]) == ("3_1", False)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (lines("{} {} {}") + "\n" + lines("{} {} {}", CIRCLE), "a.txt"),
        ("t 0\n" + lines("{i} {} {} {}") + "t 1\n" + lines("{i} {} {} {}", CIRCLE), "a.xyz"),
        ("frame,x,y,z\n" + lines("0,{},{},{}") + lines("1,{},{},{}", CIRCLE), "a.csv"),
        ("frame,chain_id,x,y,z\n" + lines("0,A,{},{},{}") + lines("0,B,{},{},{}", CIRCLE), "a.csv"),
        ("30\n3_1\n" + lines("6 {} {} {}") + "30\n1 2 3\n" + lines("6 {} {} {}", CIRCLE), "a.xyz"),
        (np.array([TREFOIL, CIRCLE], np.float32), "a.npy"),
    ],
    ids=range(6),
)
def test_each_frame_gets_an_answer(run, content, name):
    assert [answer["knot"] for answer in run(content, name=name)[0]] == ["3_1", "0_1"]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (lines("{} {} {}", TREFOIL[:25]), "a.txt", "give --closed"),
        (lines("{} {} {}") + "1.5 2.5\n", "a.txt", "line 31 is not a point"),
        ("1.5 2.5 x\n" + lines("{} {} {}"), "a.txt", "line 1 is not a point"),
        (lines("{},{},{}") + "#DIV/0!,1.5,2.5\n", "a.txt", "line 31 is not a point"),
        ("id,x,y\n" + lines("{i},{},{}") + lines("0,{},{}", TREFOIL[:1]), "a.csv", "line 1 is not a point"),
        ("31\n\n" + lines("C {} {} {}"), "a.xyz", "cut off"),
        ("4 6 2\n" * 5, "a.txt", "--kind dt"),
        (TREFOIL.T, "a.npy", "not [points, 3]"),
        (np.array([{}]), "a.npy", "not a whole .npy file"),
        ("", "a.npy", "not a whole .npy file"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(run, content, name, cause):
    answers, errors = run(content, name=name)
    assert cause in errors
    assert not any("knot" in answer for answer in answers)


def test_a_chain_is_closed_only_when_asked(run):
    chain = lines("{} {} {}", TREFOIL[:-3])
    assert run(chain, "--closed")[0][0]["knot"] == "3_1"
    (answer,), _ = run(chain, "--count", "50", command="closures")
    assert max(answer["shares"], key=answer["shares"].get) == "3_1"


def test_other_commands_and_their_certificates(run, tmp_path):
    proof = tmp_path / "proof.json"
    (answer,), _ = run(TREFOIL, "--certificate", str(proof), name="a.npy", command="unknotting-number")
    assert answer["upper"] == 1
    assert main(["verify", str(proof)]) == main(["draw", str(tmp_path / "a.npy")]) == 0
