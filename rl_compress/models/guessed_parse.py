"""From a policy's guesses at tags, labels and heads to one tree for each sentence."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rl_compress.data.numbering import Numbering
from rl_compress.text.sentence import NO_HEAD, Sentence, is_punctuation

_ROOT, _ANY_LABEL, _POSSESSIVE = "ROOT", "dep", "POS"


def guessed_parses(
    sentences: Sequence[Sentence], numbering: Numbering, outputs: Mapping[str, np.ndarray]
) -> Iterator[Sentence]:
    """`guessed_tags`, `guessed_deps` and `guessed_heads` are [sentences, tokens], and one token is its own head.

    `arcs` has the log-chance of each head, [sentences, token, head], for where the best heads form a cycle.
    """
    heads = tops = outputs["guessed_heads"]
    for _ in range(heads.shape[1].bit_length()):
        tops = np.take_along_axis(tops, tops, 1)
    reaches_root = np.take_along_axis(heads, tops, 1) == tops
    tags = np.array(numbering.tags, object)[outputs["guessed_tags"]]
    labels = [_ANY_LABEL if label == _ROOT else label for label in numbering.deps]
    deps = np.array(labels, object)[outputs["guessed_deps"]]
    for row, sentence in enumerate(sentences):
        own = row, slice(size := len(sentence))
        own_heads, own_deps = heads[own].tolist(), deps[own].tolist()
        if not reaches_root[own].all():
            _break_cycles(own_heads, reaches_root[own], outputs["arcs"][row, :size, :size])
        root = next(token for token, head in enumerate(own_heads) if token == head)
        own_heads[root], own_deps[root] = NO_HEAD, _ROOT
        own_tags = tags[own].tolist()
        if _POSSESSIVE in own_tags:  # a mark with this tag would count as a word, and the chain has given it no place
            pairs = zip(sentence.words, own_tags, strict=True)
            own_tags = ["''" if tag == _POSSESSIVE and is_punctuation(word) else tag for word, tag in pairs]
        yield sentence.with_parse(own_tags, own_deps, own_heads)


def _break_cycles(heads: list[int], is_joined: np.ndarray, arcs: np.ndarray) -> None:
    """Again and again, join the loose token that loses least by it."""
    losses = arcs[range(len(heads)), heads][:, None] - arcs
    while not is_joined.all():
        token, head = divmod(int(np.where(~is_joined[:, None] & is_joined, losses, np.inf).argmin()), len(heads))
        heads[token] = head
        while (is_joined[heads] > is_joined).any():
            is_joined |= is_joined[heads]
