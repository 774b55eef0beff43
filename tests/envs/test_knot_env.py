import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st
from oracles import diagrams, jones

from knotgym import Diagram, Move
from knotgym.compiled.rng import spawn_seeds
from knotgym.envs.generators import DiagramPool, ScrambledKnots
from knotgym.envs.wrappers import MaskInObservation, MatrixObservation, VectorMatrixObservation

UNKNOT, TREFOIL = Diagram.from_name("0_1"), Diagram.from_name("3_1")
HOPF = Diagram([2, 3, 0, 1], [0, 1, 2, 3], links=True)
KINKED = UNKNOT.apply(Move("stabilise_x_nw", 0))


def make(**settings):
    return gym.make("KnotDiagram-v0", **settings)


def test_the_id_with_its_module_needs_no_import_and_no_torch():
    code = "import gymnasium, sys; gymnasium.make('knotgym:KnotDiagram-v0').reset(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)
    assert "torch" not in modules.stdout.split()


@given(diagrams().filter(lambda diagram: diagram.size > 2), st.integers(0, 2**32))
def test_random_play_keeps_the_knot_and_the_size_limit(diagram, seed):
    env = make(max_size=12)
    _, info = env.reset(options={"diagram": diagram})
    env.action_space.seed(seed)
    for _ in range(60):
        before, action = env.unwrapped.diagram, env.action_space.sample(info["action_mask"])
        observation, _, terminated, _, info = env.step(action)
        assert Diagram.from_array(observation) == env.unwrapped.diagram == before.apply(action)
        assert observation in env.observation_space
        if terminated:
            break
    assert jones(env.unwrapped.diagram) == jones(diagram)


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        ("shaped", [-1.1, -0.1, 0.9, 0.9]),
        ("step", [-1, -1, -1, -1]),
        ("sparse", [0, 0, 0, 1]),
        ({"progress": 2, "success": 5}, [-2, 0, 2, 7]),
        ((-1, 0, 3), [-1, -1, -1, 2]),
        (lambda before, after: before.size * 10 + after.illegal_action, [30, 41, 40, 30]),
    ],
)
def test_rewards(reward, expected):
    env = make(reward=reward)
    env.reset(options={"diagram": KINKED})
    moves = Move("stabilise_o_nw", 0), Move("exchange_rows", 30), *[Move("destabilise_row", 1)] * 2
    steps = [env.step(move) for move in moves]
    assert [step[1] for step in steps] == pytest.approx(expected)
    assert [step[2] for step in steps] == [False, False, False, True]


def test_a_start_at_its_target_ends_on_the_first_step_unchanged():
    env = make()
    env.reset(options={"diagram": TREFOIL, "target_size": 5})
    _, reward, terminated, _, info = env.step(Move("stabilise_x_nw", 0))
    assert (reward, terminated, info["is_success"], env.unwrapped.diagram) == (0, True, True, TREFOIL)


def test_the_step_limit_truncates():
    env = make()
    assert env.reset(options={"diagram": TREFOIL})[1]["target_size"] == 2
    assert [env.step(0)[3] for _ in range(200)] == [False] * 199 + [True]


def test_an_action_means_the_same_at_any_max_size():
    small, large = make(), make(max_size=1000)
    masks = [env.reset(seed=4)[1]["action_mask"] for env in (small, large)]
    assert np.array_equal(*map(np.flatnonzero, masks))
    for action in np.flatnonzero(masks[0])[:9]:
        small.step(action), large.step(action)
        assert small.unwrapped.diagram == large.unwrapped.diagram
    assert make(max_size=1000, generator={"size": 1000}).reset()[1]["size"] == 1000


def test_generated_knots_have_their_arc_index_as_target_and_start_above_it():
    _, info = gym.make_vec("KnotDiagram-v0", 200, max_size=12, generator={"knots": ["3_1", "8_19"]}).reset(
        seed=0
    )
    assert set(info["target_size"]) == {5, 7}
    assert set(info["size"]) == {8, 9, 10, 11, 12}


@pytest.mark.parametrize(
    "generator", [ScrambledKnots(None, symmetry=True), DiagramPool([TREFOIL, KINKED.to_array()], [5, 2])]
)
def test_each_start_depends_on_its_own_seed_alone(generator):
    seeds = spawn_seeds(0, 20)
    diagrams, targets = generator(seeds)
    assert len(set(targets)) > 1
    assert data_equivalence(generator(seeds[::-1][:7].copy()), (diagrams[::-1][:7], targets[::-1][:7]))


def test_users_bring_a_generator_or_a_diagram_for_each_env():
    envs = gym.make_vec("KnotDiagram-v0", 2, generator=lambda seeds: ([TREFOIL] * len(seeds), 4))
    assert envs.reset()[1]["target_size"].tolist() == [4, 4]
    _, info = envs.reset(options={"diagram": [KINKED, "3_1"], "target_size": [2, 5]})
    assert (envs.diagrams, info["target_size"].tolist()) == ([KINKED, TREFOIL], [2, 5])


@pytest.mark.parametrize("code", [TREFOIL.to_pd(), TREFOIL.to_array(), "3_1"])
def test_a_code_is_not_taken_for_a_list_of_diagrams(code):
    for count in 2, 3:
        envs = gym.make_vec("KnotDiagram-v0", count)
        for option in code, [code] * count:
            envs.reset(options={"diagram": option})
            assert [jones(diagram) for diagram in envs.diagrams] == [jones(TREFOIL)] * count


def test_the_generator_is_swapped_through_every_shell():
    pool, settings = DiagramPool([TREFOIL]), {"max_episode_steps": 1}
    env = make()
    env.set_wrapper_attr("generator", pool)
    assert env.reset()[1]["size"] == 5
    for mode in None, "sync":
        envs = gym.make_vec("KnotDiagram-v0", 2, mode, **settings)
        envs.reset(seed=0)
        envs.set_attr("generator", {"size": 17})
        envs.step([0, 0])
        assert envs.step([0, 0])[4]["size"].tolist() == [17, 17]
        with pytest.raises(ValueError, match="over max_size"):
            envs.set_attr("generator", {"size": 41})


def test_a_failing_generator_leaves_the_vector_env_as_it_was():
    envs = gym.make_vec("KnotDiagram-v0", 2, autoreset_mode="SameStep")
    envs.reset(options={"diagram": KINKED})
    envs.generator = lambda seeds: None
    with pytest.raises(ValueError, match="must return a tuple"):
        envs.step([Move("destabilise_row", 1), 0])
    assert envs.diagrams == [KINKED] * 2


def test_a_reward_can_be_swapped_within_an_episode():
    env = make().unwrapped
    env.reset(options={"diagram": KINKED})
    rewards = [env.step(0)[1]]
    for env.reward in (lambda before, after: before.steps + after.reward), "step":
        rewards.append(env.step(0)[1])
    assert rewards == pytest.approx([-0.1, 0.9, -1]) and env.state.steps == 3


def test_a_task_says_when_an_episode_ends_and_how():
    def task(state):
        return (state.size == 4) | state.illegal_action, state.size == 4

    envs = gym.make_vec("KnotDiagram-v0", 3, task=task, reward="sparse")
    envs.reset(options={"diagram": UNKNOT})  # which the usual task would not let move
    assert not envs.step([Move("stabilise_x_nw", 0)] * 3)[2].any()
    moves = Move("stabilise_x_nw", 0), Move("exchange_rows", 9), Move("destabilise_row", 1)
    _, rewards, terminated, _, info = envs.step(moves)
    assert (rewards.tolist(), terminated.tolist()) == ([1, 0, 0], [True, True, False])
    assert info["is_success"].tolist() == [True, False, False]


def test_threads_cannot_corrupt_a_single_env():
    env = make(max_size=300, generator={"knots": "3_1", "size": 200}).unwrapped
    env.reset(seed=0)
    with ThreadPoolExecutor(3) as pool:
        runs = np.random.default_rng(0).integers(0, 2400, (3, 3000))
        list(pool.map(lambda actions: [env.step(action) for action in actions], runs))
    assert Diagram(env.diagram.x, env.diagram.o).alexander() == TREFOIL.alexander()


def test_the_vector_env_ends_solved_episodes():
    envs = gym.make_vec("KnotDiagram-v0", 2, autoreset_mode="SameStep")
    envs.reset(seed=0, options={"diagram": KINKED})
    _, _, terminated, _, info = envs.step([Move("destabilise_row", 1), 0])
    assert terminated.tolist() == info["final_info"]["is_success"].tolist() == [True, False]
    assert Diagram.from_array(info["final_obs"][0]) == UNKNOT
    assert info["size"][0] > 2


def test_wrappers():
    env = MaskInObservation(MatrixObservation(make(max_size=6)))
    observation, info = env.reset(options={"diagram": TREFOIL})
    assert observation in env.observation_space
    assert np.array_equal(observation["action_mask"], info["action_mask"])
    assert observation["action_mask"].dtype == bool  # all that TorchRL's MaskedCategorical takes
    assert gym.make(MaskInObservation(make(), np.int8).spec).reset()[0]["action_mask"].dtype == np.int8
    markers = [
        [m, row, column] for m, ends in enumerate([TREFOIL.x, TREFOIL.o]) for row, column in enumerate(ends)
    ]
    assert np.argwhere(observation["observations"]).tolist() == markers
    with pytest.raises(ValueError, match="own observations"):
        MatrixObservation(env)
    envs = VectorMatrixObservation(gym.make_vec("KnotDiagram-v0", 3, max_size=6))
    assert np.array_equal(envs.reset(options={"diagram": TREFOIL})[0][2], observation["observations"])


def test_frames_keep_their_shape_and_show_each_move():
    env = make(render_mode="rgb_array")
    env.reset(options={"diagram": TREFOIL})
    before = env.render()
    env.step(Move("stabilise_x_nw", 0))
    assert before.shape == env.render().shape
    assert not np.array_equal(before, env.render())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"diagram": Diagram.from_name("10_1")}, "size 12 is over max_size=10"),
        ({"diagram": TREFOIL, "target_size": 1}, "target_size must be"),
        ({"target_size": 2.5}, "target_size must be"),
        ({"diagram": [TREFOIL, TREFOIL]}, "2 entries, for 1 env"),
        ({"diagram": HOPF}, "only from knots.*link of 2 components"),
        (
            {"diagram": np.pad(HOPF.to_array(), [(0, 0), (0, 6)], constant_values=-1).ravel()},
            "only from knots",
        ),
        ({"diagram": "braid: 1 1"}, "link of 2 components"),
    ],
)
def test_a_bad_reset_changes_nothing(options, cause):
    env, twin = make(max_size=10), make(max_size=10)
    env.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(ValueError, match=cause):
        env.reset(seed=1, options=options)
    assert data_equivalence((env.step(4), env.reset()), (twin.step(4), twin.reset()))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_size": 10**6}, "max_size must be"),
        ({"moves": "some"}, "moves must be"),
        ({"reward": "dense"}, "reward must be"),
        ({"reward": {"steps": -1}}, "reward must be"),
        ({"reward": (0, 1, np.nan)}, "reward must be"),
        ({"task": "untie"}, "task must be a function"),
        ({"task": lambda state: state.size}, "terminated must be a boolean"),
        ({"task": lambda state: None}, "must return"),
        ({"generator": lambda seeds: ([HOPF], 2)}, "only from knots"),
        ({"generator": {"size": 41}}, "over max_size=40"),
        ({"generator": {"knots": "8_22"}}, "no such knot"),
        ({"generator": lambda seeds: (np.array([[[0, 1, 9], [1, 2, 0]]]), 2)}, "not a permutation"),
        ({"generator": lambda seeds: ([], 2)}, "0 diagrams for 1 seeds"),
        ({"generator": lambda seeds: [TREFOIL]}, "must return a tuple"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        make(**settings).reset()
