"""What the words of a sentence have to do with a question."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rl_compress.text.sentence import Sentence, normalize

_FUNCTION_WORDS = frozenset(
    """a an the of in on at to for from by with as and or but is are was were be been being do does did has have had it
    its this that these those there what which who whom whose when where why how many much s 's can could would will
    should may might i you he she we they me my your his her our their them about into than then so if not""".split()
)
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ings?|ies|ied|ers?|ors?|ed|es|ly|s|e|y)$")
# What a question of each kind wants: a part-of-speech tag.
_WANTED = {
    "CD": re.compile(r"\b(?:when|how (?:many|much|long|old|far)|(?:what|which) (?:year|date|century|percent\w*))\b"),
    "NNP": re.compile(r"\b(?:who|whom|whose|where|name|named|called)\b"),
}
_OF_THE_WANTED_KIND, _REACH = 4.0, 6.0  # how much likelier such a word is; tokens over which nearness fades


def _stem(word: str) -> str:
    return _SUFFIX.sub("", word)[:7]


def terms(text: str) -> set[str]:
    return {_stem(word) for word in re.findall(r"\w+", normalize(text).lower()) if word not in _FUNCTION_WORDS}


def overlaps(question: str, texts: Sequence[str]) -> np.ndarray:
    """For each text, the share of the question's terms that it has. A term that few texts have counts for more."""
    asked = terms(question)
    shared = [asked & terms(text) for text in texts]
    counts = Counter(term for own in shared for term in own)
    weights = {term: np.log(1 + len(texts) / (counts[term] + 0.5)) for term in sorted(asked)}
    return np.array([sum(weights[term] for term in sorted(own)) for own in shared]) / (sum(weights.values()) or 1.0)


def token_shares(question: str, sentence: Sentence) -> np.ndarray:
    """They sum to 1. Most go to the question's own words, and to new words near them, as the answer is among those."""
    asked, own = terms(question), [terms(word) for word in sentence.words]
    is_asked = np.array([bool(each) and each <= asked for each in own])
    places = np.arange(len(sentence))
    nearness = np.exp(-np.abs(places[:, None] - places[is_asked]) / _REACH).sum(1)
    wanted = tuple(tag for tag, pattern in _WANTED.items() if pattern.search(question.lower()))
    is_wanted = np.array([tag.startswith(wanted) for tag in sentence.tags]) & ~is_asked
    weights = np.array(list(map(bool, own))) * (0.5 + np.sqrt(nearness)) * np.where(is_wanted, _OF_THE_WANTED_KIND, 1.0)
    return (weights + 1e-6) / (weights + 1e-6).sum()
