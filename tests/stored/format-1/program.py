"""A user's program, written against the release of format 1. It uses every name of that release's interface."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import gymnasium
import spacy
import torch

import rl_compress
from rl_compress.envs import ENV_ID, Episodes, RewardTerm
from rl_compress.policies import Policy, PolicySettings

TEXT = "The city council voted on Tuesday to close the old river bridge for repairs, despite many objections."


def term(episodes: Episodes):
    sentence = episodes.sentences[0]
    columns = sentence.tokens, sentence.words, sentence.spans, sentence.tags, sentence.deps, sentence.heads
    assert {len(column) for column in columns} == {len(sentence)} and -1 in sentence.heads and sentence.text
    assert len(episodes.texts[0]) == episodes.masks.shape[1]
    return 1 - (episodes.ratios - episodes.target_ratios[:, None]).abs()


own_term: RewardTerm = term


class OwnSettings(PolicySettings):
    width: int = 2


class OwnPolicy(Policy):
    Settings = OwnSettings

    def __init__(self, settings, assets):
        super().__init__(settings, assets)
        assert self.vocabulary.words and self.vocabulary.deps
        self.tags = torch.nn.Embedding(len(self.vocabulary.tags), self.settings.width)

    def forward(self, sentences, ratios):
        return self.tags(self.vocabulary.encode(sentences, self.device).tags).sum(-1)


def rlc(command):
    return subprocess.check_output([sys.executable, "-m", "rl_compress", *command.split()], encoding="utf-8")


def use_the_library():
    Path("guards.yaml").write_text("hedges: [purportedly]\ntitles: [dame]\nrelational_nouns: [heap]\n")
    options = {"guards": "guards.yaml", "parser": None, "device": "cpu", "int8": False, "trust_code": False}
    compressor = rl_compress.load("bundled", decoder="tree", **options)
    result = compressor.compress(TEXT, ratio=0.6, max_words=9, max_chars=70, keep=["Tuesday"], split=False)
    assert isinstance(result, rl_compress.Compression) and isinstance(compressor, rl_compress.Compressor)
    assert (result.status, result.error, result.source) == ("ok", None, TEXT)
    assert "Tuesday" in result.text and len(result.text.split()) <= 9 and 0 < result.ratio < 1 and result.spans
    student = rl_compress.load("bundled-student", decoder="threshold")
    assert [len(each.text) < len(TEXT) for each in student.compress(iter([TEXT, TEXT]), batch_size=1)] == [True, True]
    try:
        rl_compress.load("no-such-run")
    except rl_compress.RlcError:
        pass
    else:
        raise AssertionError("a missing run was opened")

    nlp = spacy.blank("en")
    settings = {"model": "bundled", "ratio": None, "max_words": 9, "max_chars": None, "keep": [], "split": True}
    nlp.add_pipe("rl_compress", config=settings)
    assert len(nlp(TEXT)._.compression.text.split()) <= 9


def use_the_environment():
    settings = {"reward": "slm", "weights": {"slm": 2}, "target_ratio": 0.5, "ratio_sharpness": 4}
    env = gymnasium.make(ENV_ID, data="sentences.txt", slm="bundled", **settings)
    observation, _ = env.reset(seed=0, options={"index": 0})
    assert set(observation) == {"words", "tags", "deps", "kept", "position"}
    ended, action = False, 0
    while not ended:
        action = 1 - action
        _, reward, ended, _, info = env.step(action)
    x = info["ratio"]
    assert abs(reward - 2 * info["rewards"]["slm"] - 16 * x**2 * (1 - x) ** 2) < 1e-4


def use_the_commands():
    keys = """samples=2 baseline=self-critical log_fluency=false standardize_fluency=false entropy_weight=0 kl_weight=0
        ratio_share=0.5 select_by=last target_ratio=0.5 ratio_sharpness=6 weights.ratio=2 max_steps=2 network.width=3"""
    own = "--policy program.py:OwnPolicy --reward slm+syntax+structure+meaning+program.py:own_term"
    rlc(f"train-policy {own} --data sentences.txt --slm bundled --out own --set {' --set '.join(keys.split())}")
    curves = {name for line in Path("own/metrics.jsonl").read_text().splitlines() for name in json.loads(line)}
    assert {"rollout/reward", "rollout/ratio", "rewards/slm/mean", "rewards/ratio/mean", "eval/objective"} <= curves

    lines = rlc("compress --model own --trust-code --input sentences.txt --format jsonl --max-words 8").splitlines()
    assert {"text", "compression", "spans", "ratio", "status"} <= json.loads(lines[0]).keys()
    rows = list(csv.DictReader(io.StringIO(rlc("compare --data corpus bundled ilp --decoder tree --format csv"))))
    assert [row["system"] for row in rows] == ["bundled", "ilp"]
    assert {"f1", "f1_micro", "compression_ratio", "slm", "grammar", "meaning"} <= rows[0].keys()


if __name__ == "__main__":
    use_the_library()
    use_the_environment()
    use_the_commands()
