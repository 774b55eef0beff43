import hashlib
import itertools
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import regina

import knotgym
from agents.episodes import play, solve_rate
from agents.mine_tiers import RECIPES, Recipe, cable, mine_tier
from agents.scripted import GreedyAgent, RuleAgent
from knotgym import Diagram
from knotgym.envs.tiers import SPLITS, TIERS, load_pool, tier_id
from knotgym.search.mining import canonical_key

# A versioned id's diagrams never change.
DIGESTS = {"easy": "fecd64893763", "medium": "59b634f5aa66", "hard": "4ea8b8f83370", "expert": "4f7535b78536"}
SIZES = {"easy": range(8, 11), "medium": range(16, 25), "hard": range(32, 41), "expert": range(43, 51)}


def diagrams_of(pool):
    return [Diagram.from_array(rows) for rows in pool.diagrams]


def images(diagram):
    """Every symmetry and translation, on the matrix of markers."""
    matrix = np.zeros((diagram.size, diagram.size), int)
    matrix[range(diagram.size), diagram.x], matrix[range(diagram.size), diagram.o] = 1, -1
    for base, turns, sign in itertools.product((matrix, matrix.T), range(4), (1, -1)):
        for shift in itertools.product(range(diagram.size), repeat=2):
            image = np.roll(sign * np.rot90(base, turns), shift, (0, 1))
            yield Diagram(image.argmax(1), image.argmin(1))


def test_the_key_is_shared_by_exactly_the_images():
    first = diagrams_of(load_pool("easy"))[0]
    same = set(images(first))
    assert {canonical_key(image.to_array()) for image in same} == {canonical_key(first.to_array())}
    for move in first.legal_moves("no_stabilisation"):
        after = first.apply(move)
        assert (canonical_key(after.to_array()) == canonical_key(first.to_array())) == (after in same)


@pytest.mark.parametrize("tier", TIERS)
def test_pools_are_fixed_and_disjoint(tier):
    training, evaluation = (load_pool(tier, split) for split in SPLITS)
    recipe = RECIPES[tier]
    assert (len(training.sizes), len(evaluation.sizes)) == (recipe.training_count, recipe.evaluation_count)
    assert set(evaluation.sizes) == set(training.sizes) == set(SIZES[tier])
    diagrams, sizes = (np.concatenate(pair) for pair in zip(training[:2], evaluation[:2], strict=True))
    assert len(
        {canonical_key(rows[:, :size].copy()) for rows, size in zip(diagrams, sizes, strict=True)}
    ) == len(sizes)
    assert hashlib.sha256(diagrams.astype(np.int8).tobytes()).hexdigest()[:12] == DIGESTS[tier]


@pytest.mark.parametrize(("tier", "split"), list(itertools.product(TIERS, SPLITS)))
def test_every_known_solution_unties_its_diagram_in_time(tier, split):
    pool = load_pool(tier, split)
    lengths = np.array([len(solution) for solution in pool.solutions])
    actions = np.zeros((lengths.max(), len(lengths)), np.int64)
    for env, solution in enumerate(pool.solutions):
        actions[: len(solution), env] = solution
    envs = gym.make_vec(tier_id(tier), len(lengths))
    envs.reset(options={"diagram": diagrams_of(pool)})
    assert len(actions) <= 1000
    for step, row in enumerate(actions, 1):
        _, _, solved, _, info = envs.step(row)
        assert solved[lengths == step].all() and not info["illegal_action"][lengths >= step].any()


def test_regina_agrees_that_hard_diagrams_are_unknots():
    for diagram in diagrams_of(load_pool("hard"))[:5]:
        link = regina.Link.fromPD(diagram.to_pd())
        link.simplify()
        assert link.size() == 0 or link.complement().isSolidTorus()


def test_greedy_solves_under_half_of_the_hard_tier():
    assert (
        solve_rate(play(GreedyAgent(0), load_pool("hard").diagrams[:100], tier_id("hard"), target_size=2))
        < 0.3
    )


def test_the_rule_gets_stuck_in_most_of_the_expert_tier():
    pool = load_pool("expert")
    episodes = play(RuleAgent(0), pool.diagrams[:30], tier_id("expert"), target_size=2)
    assert solve_rate(episodes) < 0.5 and pool.best_known.max() <= 700
    assert np.median([episode.final_size for episode in episodes]) > 20


def test_a_cable_is_an_unknot_for_regina():
    for seed, core in enumerate(diagrams_of(load_pool("easy"))[:8]):
        diagram = cable(core, np.random.default_rng(seed))
        link = regina.Link.fromPD(diagram.to_pd())
        link.simplify()
        assert diagram.size == 3 * core.size and (link.size() == 0 or link.complement().isSolidTorus())


@pytest.mark.parametrize("split", SPLITS)
def test_episodes_start_from_images_of_their_own_split(split):
    keys = {canonical_key(diagram.to_array()) for diagram in diagrams_of(load_pool("medium", split))}
    envs = gym.make_vec("UnknotMedium-v0", 64, **({} if split == "training" else {"split": split}))
    _, info = envs.reset(seed=0)
    assert {canonical_key(diagram.to_array()) for diagram in envs.diagrams} <= keys
    assert len(set(envs.diagrams) - set(diagrams_of(load_pool("medium", split)))) > 60
    assert not info["action_mask"][:, 4:].reshape(64, -1, 12)[:, :, 2:].any()


def test_an_unknown_split_is_named():
    with pytest.raises(ValueError, match="split must be one of training, evaluation"):
        gym.make("UnknotEasy-v0", split="test")


def test_mining_rebuilds_the_shipped_diagrams(tmp_path):
    mine_tier("easy", RECIPES["easy"]._replace(training_count=1, evaluation_count=20), tmp_path)
    assert diagrams_of(load_pool("easy", "evaluation", tmp_path)) == diagrams_of(load_pool("easy"))[:20]


def can_slide_away(x, o):
    """Whether the two rows that some column joins can slide together, either way round the torus."""
    size, ends = len(x), [sorted(pair) for pair in zip(x, o, strict=True)]

    def interleave(row, other):
        (a, b), (c, d) = ends[row], ends[other]
        return a < c < b < d or c < a < d < b

    for column in range(size):
        for first, last in itertools.permutations((x.index(column), o.index(column))):
            # Each row that cannot pass the first, or one that is itself held, stays behind the first.
            held = [first]
            for row in (step % size for step in range(first + 1, first + (last - first) % size)):
                if any(interleave(row, other) for other in held):
                    held.append(row)
            if not any(interleave(last, other) for other in held):
                return True
    return False


def is_locked(diagram):
    return not any(can_slide_away(each.x, each.o) for each in (diagram, diagram.dual()))


def is_locked_by_brute_force(diagram):
    """No run of exchanges along one axis leads to a destabilisation across it."""
    for start in diagram, diagram.dual():
        seen, queue = {start}, [start]
        for each in queue:
            moves = each.legal_moves("no_stabilisation")
            if any(move.kind == "destabilise_column" for move in moves):
                return False
            fresh = {each.apply(move) for move in moves if move.kind == "exchange_rows"} - seen
            seen |= fresh
            queue += fresh
    return True


def test_the_check_of_lockedness_agrees_with_brute_force():
    rows = knotgym.sample(60, (7, 9), knots=["4_1", "5_2", "6_2", "7_4"], seed=0)[0]
    verdicts = [is_locked(diagram) for diagram in map(Diagram.from_array, rows)]
    assert verdicts == [is_locked_by_brute_force(diagram) for diagram in map(Diagram.from_array, rows)]
    assert 10 < sum(verdicts) < 50


def test_mined_unknots_are_locked(tmp_path):
    mine_tier("medium", Recipe(14, 16, True, training_count=1, evaluation_count=20, roots=2), tmp_path)
    for pool in (load_pool("medium", "evaluation", tmp_path), load_pool("medium"), load_pool("hard")):
        assert all(map(is_locked, diagrams_of(pool)[:200]))
    assert all(map(is_locked, diagrams_of(load_pool("expert"))))
    assert not any(map(is_locked, diagrams_of(load_pool("easy"))))


@pytest.mark.parametrize("tier", TIERS)
def test_bounds_lie_between_the_lines_to_remove_and_the_best_known(tier):
    pool = load_pool(tier)
    assert (pool.lower <= pool.best_known).all()
    assert (pool.lower == pool.best_known if tier == "easy" else pool.lower > pool.sizes).all()


@pytest.mark.parametrize("version", [1, 2])
def test_a_pool_of_each_version_opens(version):
    pool = load_pool("easy", "evaluation", Path(__file__).parents[1] / "fixtures" / f"pool-v{version}")
    assert np.array_equal(pool.diagrams, load_pool("easy").diagrams)
    assert (pool.best_known.sum(), pool.lower.sum()) == ((7011, 6989) if version == 1 else (7008, 7008))
