import itertools
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st
from password_strength import PasswordStats
from scipy.stats import chisquare

import knotgym
from knotgym.compiled.rng import spawn_seeds
from knotgym.envs.word_stream import labelled_words
from knotgym.envs.word_wrappers import CombinatoricsObservation, VectorCombinatoricsObservation
from knotgym.words import (
    HardPalindrome,
    Palindrome,
    Password,
    Task,
    combinatorics,
    password_strength,
    pattern,
)

ID = "WordCombinatorics-v0"


class Square(Task):
    def distance(self, patterns):
        half = self.length // 2
        return (patterns[:, :half] != patterns[:, half:]).sum(axis=1)


def is_palindrome(word):
    return word == word[::-1]


def is_strong(threshold):
    return lambda word: PasswordStats(word).strength() > threshold


@given(st.text(min_size=1, max_size=60))
def test_strength_is_that_of_the_package(word):
    assert password_strength(word) == pytest.approx(PasswordStats(word).strength(), abs=1e-12)


def test_the_two_thresholds():
    assert (Password().distinct_needed, Password(threshold=0.69).distinct_needed) == (15, 14)


@pytest.mark.parametrize(
    ("task", "in_class"),
    [
        (Palindrome(5, "abc"), is_palindrome),
        (Password(4, "abcd", threshold=0.08), is_strong(0.08)),
        (Password(5, "abc", threshold=0.06), is_strong(0.06)),
        (Square(4, "abc"), lambda word: word[:2] == word[2:]),
    ],
)
def test_the_scripted_policy_makes_the_fewest_edits_from_every_word(task, in_class):
    words = list(map("".join, itertools.product(task.alphabet, repeat=task.length)))
    goals = list(filter(in_class, words))
    env = gym.make(ID, task=task, reward="step")
    for word in words:
        fewest = min(sum(a != b for a, b in zip(word, goal, strict=True)) for goal in goals)
        observation, info = env.reset(options={"word": word})
        assert info["distance"] == fewest
        for remaining in reversed(range(fewest)):
            observation, reward, terminated, _, info = env.step(task.policy(observation))
            assert (reward, terminated, info["illegal_action"]) == (-1, remaining == 0, False)
        assert in_class(env.unwrapped.word)


@given(
    st.text("abcd", min_size=5, max_size=5).filter(lambda word: not is_palindrome(word)), st.integers(0, 24)
)
def test_an_action_does_what_its_number_says(word, action):
    env = gym.make(ID, length=5, alphabet="abcd")
    _, before = env.reset(seed=0, options={"word": word})
    observation, reward, terminated, _, info = env.step(action)
    after, letters = env.unwrapped.word, list(dict.fromkeys(word))
    position, choice = divmod(action, 5)
    offered = set("abcd") - set(word) if choice == 4 else set(letters[choice : choice + 1]) - {word[position]}
    assert before["action_mask"][action] == bool(offered) != info["illegal_action"]
    assert after in {word[:position] + letter + word[position + 1 :] for letter in offered or word[position]}
    assert tuple(observation) == pattern(after)
    assert terminated == is_palindrome(after)
    assert reward == pytest.approx(before["distance"] - info["distance"] - 0.1)


def test_a_word_in_the_class_ends_its_episode_unedited():
    env = gym.make(ID, length=4)
    env.reset(options={"word": "abba"})
    assert env.step(1)[1:3] == (0, True)
    assert env.unwrapped.word == "abba"


def test_password_draws_are_uniform_within_each_class():
    task = Password(4, "abcd", threshold=0.06)
    counts = Counter(task.to_text(task.draw(spawn_seeds(0, 40_000))))
    assert len(counts) == 4**4
    for strong in (False, True):
        alike = [count for word, count in counts.items() if is_strong(0.06)(word) == strong]
        assert sum(alike) == pytest.approx(20_000, rel=0.03)
        assert chisquare(alike).pvalue > 1e-3


@pytest.mark.parametrize(
    ("task", "in_class"),
    [
        (Palindrome(), is_palindrome),
        (HardPalindrome(), is_palindrome),
        (Password(), is_strong(0.7)),
        (Password(threshold=0.69), is_strong(0.69)),
        (Password(threshold=0.3), is_strong(0.3)),  # hardly any uniform word is weak
        (Square(6, "ab"), lambda word: word[:3] == word[3:]),
    ],
)
def test_the_stream_is_balanced_and_rightly_labelled(task, in_class):
    words, labels = labelled_words(task, 301, seed=0)
    assert list(map(in_class, task.to_text(words))) == labels.tolist()
    assert labels.sum() == 150
    assert np.array_equal(words, labelled_words(task, 301, seed=0)[0])


def test_counting_distinct_letters_solves_only_the_easy_palindromes():
    def best_rule(task):
        words, labels = labelled_words(task, 4000, seed=0)
        distinct = np.array([len(set(word)) for word in words.tolist()])
        return max(np.mean((distinct <= most) == labels) for most in range(17))

    assert best_rule("palindrome") > 0.94
    assert best_rule("palindrome-hard") < 0.54


def test_the_wrappers_give_the_padded_tensor():
    env = CombinatoricsObservation(gym.make(ID, length=5))
    observation, _ = env.reset(seed=0)
    assert observation in env.observation_space
    assert np.array_equal(observation, combinatorics(env.unwrapped.word).to_dense(16))
    assert np.array_equal(gym.make(env.spec).reset(seed=0)[0], observation)
    envs = VectorCombinatoricsObservation(gym.make_vec(ID, 3, length=5))
    envs.reset(seed=0)
    observations = envs.step(np.array([0, 7, 11]))[0]
    assert np.array_equal(observations, [combinatorics(word).to_dense(16) for word in envs.unwrapped.words])


def test_rendering():
    env = gym.make(ID, length=4, render_mode="ansi")
    env.reset(options={"word": "abca"})
    assert env.render() == "abca"
    env = gym.make(ID, length=4, render_mode="rgb_array")
    env.reset(options={"word": "abca"})
    assert np.array_equal(env.render()[::80, ::80, 0] < 255, np.equal.outer([0, 1, 2, 0], [0, 1, 2, 0]))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"length": 100, "alphabet": "ab"}, {"length": 100}),
        ({"alphabet": "abc"}, {"alphabet": "xyz"}),
        ({"task": Square(4, "ab")}, {"task": Palindrome(4, "ab")}),
        ({"task": "password"}, {"task": "password", "threshold": 0.5}),
    ],
)
def test_a_state_of_another_task_is_refused(ours, theirs):
    env, other = gym.make(ID, **ours).unwrapped, gym.make(ID, **theirs).unwrapped
    other.reset(seed=0)
    with pytest.raises(ValueError, match="another kind"):
        env.set_state(other.get_state())
    with pytest.raises(ValueError, match="another game"):
        env.game.step(other.state, [0])


class Untidy(Square):
    def distance(self, patterns):
        distances = super().distance(patterns)
        patterns.sort()
        return distances

    def best_actions(self, patterns):
        actions = super().best_actions(patterns)
        patterns[:] = 99
        return actions

    def draw(self, seeds):
        words = super().draw(seeds)
        seeds[:] = 0
        return words


def test_a_task_may_change_its_arguments():
    def transcript(task):
        env, envs = gym.make(ID, task=task), gym.make_vec(ID, 3, task=task)
        task.choices = 10**6 if isinstance(task, Untidy) else task.choices
        yield env.reset(seed=0), envs.reset(seed=0)
        for action in range(0, 24, 5):
            yield env.step(action), envs.step([action] * 3), env.unwrapped.word

    tidy, untidy = Square(6, "abc"), Untidy(6, "abc")
    assert data_equivalence(labelled_words(untidy, 20, 0), labelled_words(tidy, 20, 0))
    assert data_equivalence(list(transcript(untidy)), list(transcript(tidy)))


class Impatient(Palindrome):
    def episode_end(self, state):
        return (state.distance == 0) | (state.distance > 1), state.distance == 0


def test_a_task_ends_episodes_and_a_generator_starts_them():
    envs = gym.make_vec(ID, 2, task=Impatient(4, "abc"), reward="sparse")
    envs.set_attr("generator", lambda seeds: ["abbc"] * len(seeds))
    envs.reset()
    _, rewards, terminated, _, info = envs.step([3 * 4 + 0, 1 * 4 + 0])
    assert envs.words == ["abba", "aabc"]
    assert (rewards.tolist(), terminated.tolist(), info["is_success"].tolist()) == ([1, 0], [1, 1], [1, 0])


def test_the_key_is_the_patterns():
    words = list(map("".join, itertools.product("abc", repeat=4)))
    keys = knotgym.make(ID, length=4).init(range(len(words)), word=words).key
    assert len(set(zip(keys, map(pattern, words), strict=True))) == len(set(keys)) == 14


class Fractional(Task):
    def distance(self, patterns):
        return np.full(len(patterns), 0.5)


class Wild(Palindrome):
    def best_actions(self, patterns):
        return np.full(len(patterns), 10**6)


class Everything(Task):
    def distance(self, patterns):
        return np.zeros(len(patterns), int)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gym.make(ID, task="anagram"), "one of palindrome"),
        (lambda: gym.make(ID, threshold=0.5), "not threshold"),
        (lambda: gym.make(ID, task=Palindrome(), length=5), "task's constructor"),
        (lambda: gym.make(ID, task="password", threshold=0.8), "below 0.7"),
        (lambda: gym.make(ID, alphabet="aab"), "distinct letters"),
        (lambda: gym.make(ID, length=10**6), "length must be"),
        (lambda: gym.make(ID).reset(options={"word": "abc"}), "string of 20 letters"),
        (lambda: gym.make(ID, length=3).reset(options={"word": "abz"}), "'z' in 'abz'"),
        (lambda: gym.make(ID, task=Everything(3, "ab")).reset(), "in the task's class already"),
        (lambda: gym.make(ID, task=Fractional(3, "ab")).reset(), "one integer for each"),
        (lambda: labelled_words(Wild(), 10), "action in range"),
        (lambda: Square(4, "ab").best_actions(np.full((1, 4), 9999, np.int16)), "is a pattern"),
        (lambda: gym.make(ID, length=2, generator=lambda seeds: [[0, 16]]).reset(), "places in its alphabet"),
        (lambda: Palindrome(3).policy([0, 2, 1]), "is a pattern"),
        (lambda: CombinatoricsObservation(gym.make(ID, length=40)), "over the limit"),
        (lambda: VectorCombinatoricsObservation(gym.make_vec(ID, 1024)), "fewer envs"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
