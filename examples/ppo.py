"""Trains Stable-Baselines3's PPO on `rl_compress/Compression-v1`, and writes its compressions for `rlc compare`.

pip install stable-baselines3
python examples/ppo.py train.jsonl dev.jsonl --minutes 5
rlc compare ppo.txt first-words.txt random.txt --data dev.jsonl
"""

import argparse
import time
from pathlib import Path

import gymnasium
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

import rl_compress.envs  # noqa: F401  (it registers the environment)

ENV = "rl_compress/Compression-v1"
# Under `slm`, any gap costs something, and PPO settles for the first words. `f1` needs references in both files.
REWARD = {"reward": "f1+structure+ratio", "target_ratio": 0.46, "reference_price": 1.0}
LEARNING = {"n_steps": 256, "batch_size": 256, "n_epochs": 4, "learning_rate": 1e-3, "ent_coef": 0.02}


class Timer(BaseCallback):
    def __init__(self, minutes):
        super().__init__()
        self.deadline = time.monotonic() + 60 * minutes

    def _on_step(self):
        return time.monotonic() < self.deadline


def play(env, index, decide):
    """`decide` takes the observation and the word's number. Returns the decisions and the last info."""
    (observation, _), decisions, ended = env.reset(options={"index": index}), [], False
    while not ended:
        decisions.append(int(decide(observation, len(decisions))))
        observation, _, ended, _, info = env.step(decisions[-1])
    return decisions, info


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("train")
    parser.add_argument("dev")
    parser.add_argument("--minutes", type=float, default=5)
    arguments = parser.parse_args()

    envs = make_vec_env(lambda: gymnasium.make(ENV, data=arguments.train, **REWARD), n_envs=8, seed=0)
    # The reward comes at the end of a sentence, so it is not discounted.
    model = PPO("MlpPolicy", envs, gamma=1.0, seed=0, **LEARNING)
    model.learn(10**9, Timer(arguments.minutes))

    env, random = gymnasium.make(ENV, data=arguments.dev, **REWARD), np.random.default_rng(0)
    results = {"ppo": [], "first-words": [], "random": []}
    for index in range(env.unwrapped.sentences):
        decisions, info = play(env, index, lambda observation, _: model.predict(observation, deterministic=True)[0])
        results["ppo"].append(info)
        # The other two keep just as many words of each sentence.
        for name, fixed in ("first-words", sorted(decisions, reverse=True)), ("random", random.permutation(decisions)):
            results[name].append(play(env, index, lambda _, number, fixed=fixed: fixed[number])[1])
    for name, infos in results.items():
        Path(f"{name}.txt").write_text("".join(" ".join(i["compression"].split()) + "\n" for i in infos), "utf-8")
        print(name, *(f"{key} {np.mean([info[key] for info in infos]):.3f}" for key in ("objective", "ratio")))


if __name__ == "__main__":
    main()
