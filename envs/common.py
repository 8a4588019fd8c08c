"""What the Gymnasium environments share: their inputs, and rendering."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from rl_compress.console import printable
from rl_compress.data.corpus import Corpus
from rl_compress.data.prepare import load_corpus
from rl_compress.errors import RlcError
from rl_compress.lm.evaluator import Evaluator
from rl_compress.text.sentence import Sentence
from rl_compress.training.datasets import sample_file

RENDER_MODES = ["ansi", "human"]


def opened(data: str | Path | Corpus | None, slm: str | Path | Evaluator) -> tuple[Corpus, Evaluator]:
    # One process: a worker would run the user's script again, unless it has a __main__ guard.
    corpus = data if isinstance(data, Corpus) else load_corpus([data or sample_file()], workers=1)
    return corpus, slm if isinstance(slm, Evaluator) else Evaluator.load(slm)


def checked_render_mode(mode: str | None) -> str | None:
    # Stable-Baselines3 asks for pictures first, and does without if that is a TypeError.
    if mode not in (None, *RENDER_MODES):
        raise _NoSuchRenderMode(f"render_mode is one of {', '.join(RENDER_MODES)}, or None; not {mode}")
    return mode


class _NoSuchRenderMode(RlcError, TypeError): ...


def rendered(sentence: Sentence, decided: Sequence[bool], mode: str | None) -> str | None:
    """The tokens that are decided, with [-the deleted-] marked; then a bar, and the rest."""
    runs = groupby(zip(sentence.tokens, decided, strict=False), key=lambda pair: pair[1])
    done = [("{}" if keep else "[-{}-]").format(" ".join(token for token, _ in run)) for keep, run in runs]
    text = printable(" ".join([*done, "|", *sentence.tokens[len(decided) :]]))
    if mode == "human":
        print(text)
    return text if mode == "ansi" else None
