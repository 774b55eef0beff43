"""Untie a pasted PD code with the shipped agent, and save its moves as a GIF."""

import itertools
from pathlib import Path

import tyro

import knotgym
from agents import pretrained
from agents.episodes import play
from knotgym import Diagram, draw

# The closure of Morton's unknotted braid, σ₃⁻² σ₂ σ₃⁻¹ σ₂ σ₁³ σ₂⁻¹ σ₁ σ₂⁻¹ (1983).
MORTON = """PD[X[15,2,16,3], X[3,16,4,17], X[13,5,14,4], X[17,14,18,15], X[5,19,6,18], X[8,20,9,19],
               X[20,10,21,9], X[10,22,11,21], X[6,11,7,12], X[22,8,1,7], X[12,1,13,2]]"""


def main(code: str = MORTON, out: Path = Path("untie.gif"), seed: int = 0) -> None:
    start = knotgym.parse(code)
    [episode] = play(pretrained.load("unknotter", seed), [start], max_size=start.size)
    frames = [
        diagram.to_array() for diagram in itertools.accumulate(episode.actions, Diagram.apply, initial=start)
    ]
    captions = [f"move {number}  ·  size {rows.shape[1]}" for number, rows in enumerate(frames)]
    draw.save_gif(frames, out, captions=captions, pixels=360, milliseconds=300)
    outcome = "Untied" if episode.solved else f"Not untied: still at size {episode.final_size}"
    print(f"{outcome} after {len(episode.actions)} moves from size {start.size}. They are in {out}")


if __name__ == "__main__":
    try:
        tyro.cli(main)
    except (ValueError, OSError) as error:
        raise SystemExit(f"error: {error}") from None
