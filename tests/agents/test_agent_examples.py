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
    example("train_maskable_ppo")["main"](steps=1, count=10)
    assert len(re.findall(r"[\d.]+% solved", capsys.readouterr().out)) == 4


def test_untie_pd(tmp_path, capsys):
    example("untie_pd")["main"](out=tmp_path / "untie.gif")
    moves = int(re.match(r"Untied after (\d+) moves", capsys.readouterr().out)[1])
    with Image.open(tmp_path / "untie.gif") as animation:
        assert animation.n_frames == moves + 1


def test_beam_search():
    diagram = Diagram.from_array(load_pool("medium").diagrams[0])
    assert reduce(Diagram.apply, example("beam_search")["beam_search"](diagram), diagram).size == 2
