"""Helpers that tests share."""

import json
import random
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from rl_compress.cli import rlc as command
from rl_compress.data.corpus import Example, write_manifest, write_shard
from rl_compress.text.align import Aligned
from rl_compress.text.sentence import Sentence

REPOSITORY = Path(__file__).parent.parent
PUBLIC_DATA = REPOSITORY.parent / "shared" / "data"
RLC = [sys.executable, "-m", "rl_compress"]

needs_public_data = pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="the public research data is not at hand")


def rlc(*arguments, input=None, code=0):
    result = CliRunner().invoke(command, list(map(str, arguments)), input=input, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def refusal(*arguments, input=None):
    """The one line with which a command fails."""
    last = rlc(*arguments, input=input, code=1).stderr.splitlines()[-1]
    assert last.startswith("Error: ")
    return last


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def sentence_of(spec):
    """From `word/TAG/label/head` items, with no parser."""
    words, tags, deps, heads = zip(*(item.rsplit("/", 3) for item in spec.split()), strict=True)
    spans, start = [], 0
    for word in words:
        spans.append((start, start + len(word)))
        start += len(word) + 1
    return Sentence(" ".join(words), spans, list(tags), list(deps), list(map(int, heads)))


def toy_examples(count, seed=0):
    """Subject, verb and object, with adjectives and adverbs that the references delete."""
    rng, examples = random.Random(seed), []
    for _ in range(count):
        parts = [("amod", "JJ", "red big old")] * rng.randint(0, 2) + [("nsubj", "NNS", "cats dogs owls")]
        parts += [("ROOT", "VBP", "see chase like")] + [("amod", "JJ", "red big old")] * rng.randint(0, 2)
        parts += [("dobj", "NNS", "cats dogs owls")] + [("advmod", "RB", "now often")] * rng.randint(0, 2)
        deps = [dep for dep, _, _ in parts]
        root, items = deps.index("ROOT"), []
        for index, (dep, tag, words) in enumerate(parts):
            head = {"ROOT": -1, "amod": root - 1 if index < root else deps.index("dobj")}.get(dep, root)
            items.append(f"{rng.choice(words.split())}/{tag}/{dep}/{head}")
        sentence, mask = sentence_of(" ".join(items)), [dep not in ("amod", "advmod") for dep in deps]
        text = " ".join(token for token, keep in zip(sentence.tokens, mask, strict=True) if keep)
        examples.append(Example(sentence, [Aligned(text, mask)]))
    return examples


def write_corpus(folder, examples):
    folder.mkdir(parents=True)
    write_shard(folder / "shard-00000.arrow", examples)
    write_manifest(folder, ["shard-00000.arrow"], "en_core_web_sm-3.8.0", str([e.sentence.text for e in examples[:9]]))
    return folder


def settings(**values):
    """As --set arguments; a double underscore is a dot."""
    return [part for key, value in values.items() for part in ("--set", f"{key.replace('__', '.')}={value}")]


def run_info(folder):
    return json.loads((folder / "run.json").read_text())


def write_rows(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return Path(path)


def toy_sentences(count, seed=0):
    """Real text with two styles: `light` drops the opening, and `tight` the time too."""
    rng = random.Random(seed)
    for _ in range(count):
        opening, time = rng.choice(["Well,", "Anyway,", "So,"]), rng.choice(["today", "yesterday", "last week"])
        subject, verb = rng.choice(["mayor", "judge", "coach", "nurse"]), rng.choice(["closed", "sold", "painted"])
        thing = rng.choice(["bridge", "school", "shop", "house", "hall"])
        core = f"the {subject} {verb} the {thing}"
        yield {"text": f"{opening} {core} {time}.", "tight": f"{core}.", "light": f"{core} {time}."}


def toy_judgements(count, seed=0):
    """An output is acceptable if it has all of the tight version's words."""
    rng = random.Random(seed)
    for row in toy_sentences(count, seed):
        words = row["tight"].split()
        cut = " ".join(word for number, word in enumerate(words) if number != rng.randrange(5) and rng.random() < 0.8)
        for output in {row["tight"], row["light"], cut or "the"}:
            is_whole = output in (row["tight"], row["light"])
            marks = {"grammatical": is_whole, "faithful": True, "informative": is_whole}
            yield {"text": row["text"], "compression": output} | marks
