import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rl_compress.data.padding import pad
from rl_compress.envs import ENV_ID
from rl_compress.envs.batched import BatchedCompressionEnv
from rl_compress.envs.objective import ObjectiveSettings
from rl_compress.training.device import CPU

V1 = "rl_compress/Compression-v1"


@pytest.fixture
def inputs(toy_corpus, toy_evaluator):
    return {"data": toy_corpus, "slm": toy_evaluator}


def play(env, index, decide):
    observations, ended = [env.reset(options={"index": index})[0]], False
    while not ended:
        observation, reward, ended, _, info = env.step(decide(len(observations) - 1))
        observations.append(observation)
    return observations, reward, info


def test_check_env_gives_no_warning(inputs):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(V1, **inputs).unwrapped)


def test_the_reward_is_the_trainers(inputs, toy_corpus, toy_evaluator):
    settings = {"weights": {"slm": 2.0}, "target_ratio": 0.3, "reference_price": 1.5}
    _, reward, info = play(gymnasium.make(V1, **inputs, **settings), 3, lambda word: word != 1)
    trainers = BatchedCompressionEnv(ObjectiveSettings(**settings), toy_evaluator)
    trainers.reset([toy_corpus[3]])
    mask = [token != 1 for token in range(len(toy_corpus[3].sentence))]
    assert reward == pytest.approx(trainers.step(pad([mask], CPU, bool)[None]).objective.item(), abs=1e-5)
    assert info["compression"].split() == np.array(toy_corpus[3].sentence.tokens)[mask].tolist()


def test_the_price_rises_while_the_outputs_are_too_long(inputs):
    env = gymnasium.make(V1, **inputs)
    (_, first, before), (_, second, after) = (play(env, 0, lambda _: 1) for _ in range(2))
    assert second < first
    assert after["price"] > before["price"]
    assert after["objective"] == before["objective"]


def test_the_vector_env_agrees_with_the_plain_one(inputs):
    plain, vector = gymnasium.make(V1, **inputs), gymnasium.make_vec(V1, 3, **inputs)
    expected = [play(plain, index, lambda word: word % 2) for index in range(3)]
    observations, _ = vector.reset(seed=0, options={"index": [0, 1, 2]})
    for word in range(max(len(each[0]) for each in expected) - 1):
        observations, _, ended, _, infos = vector.step(np.full(3, word % 2))
        assert observations in vector.observation_space
        for number, (seen, _, info) in enumerate(expected):
            if word + 1 < len(seen):
                assert np.array_equal(observations[number], seen[word + 1])
            if word + 2 == len(seen):
                assert ended[number]
                assert infos["objective"][number] == pytest.approx(info["objective"], abs=1e-5)


@pytest.mark.parametrize("name", [ENV_ID, V1])
def test_rendering(name, inputs, toy_corpus):
    env = gymnasium.make(name, render_mode="ansi", **inputs)
    env.reset(options={"index": 0})
    env.step(0), env.step(1)
    first, second, *rest = toy_corpus[0].sentence.tokens
    assert env.render() == f"[-{first}-] {second} | {' '.join(rest)}"
    assert gymnasium.make(name, render_mode=None, **inputs).render_mode is None


@pytest.mark.filterwarnings("ignore:.*rgb_array")
@pytest.mark.parametrize("name", [ENV_ID, V1])
def test_stable_baselines_can_make_it(name, inputs):
    from stable_baselines3.common.env_util import make_vec_env

    envs = make_vec_env(name, 2, env_kwargs=inputs)
    envs.reset()
    assert envs.step(np.ones(2, int))[1].shape == (2,)
