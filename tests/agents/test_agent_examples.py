import re
import runpy
from functools import reduce
from pathlib import Path

from PIL import Image

from knotgym import Diagram
from knotgym.envs.tiers import load_pool


def example(name):
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))


def test_script_an_agent(capsys):
    example("script_an_agent")["main"](count=2)
    assert "shorten: 100% solved" in capsys.readouterr().out


def test_stock_ppo_and_maskable_ppo_run_with_no_glue(capsys):
    example("train_maskable_ppo")["main"](steps=1, count=20)
    rows = re.findall(r"(.+): ([\d.]+)% solved, ([\d.]+) moves", capsys.readouterr().out)
    solved, moves = ({row[0]: float(row[column]) for row in rows} for column in (1, 2))
    assert list(solved) == ["random legal moves", "MaskablePPO", "random actions", "PPO"]
    assert set(solved.values()) == {100}
    assert max(moves["MaskablePPO"], moves["random legal moves"]) < 40
    assert min(moves["PPO"], moves["random actions"]) > 80


def test_untie_pd(tmp_path, capsys):
    example("untie_pd")["main"](out=tmp_path / "untie.gif")
    moves = int(re.match(r"Untied after (\d+) moves", capsys.readouterr().out)[1])
    with Image.open(tmp_path / "untie.gif") as animation:
        assert animation.n_frames == moves + 1


def test_beam_search_beats_the_agent_alone(capsys):
    example("beam_search")["main"](tier="medium", count=4, width=8)
    alone, _, beam = map(float, re.findall(r"([\d.]+) moves", capsys.readouterr().out))
    assert beam < alone


def test_tree_search_unties_a_batch():
    diagrams = list(map(Diagram.from_array, load_pool("medium").diagrams[:3]))
    solutions = example("tree_search")["solve"](diagrams, simulations=8)
    assert [reduce(Diagram.apply, *pair).size for pair in zip(solutions, diagrams, strict=True)] == [2] * 3
    assert max(map(len, solutions)) < 150
