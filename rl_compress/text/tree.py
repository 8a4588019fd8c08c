"""Whether the kept words still form a sound dependency tree."""

from dataclasses import dataclass, field

from rl_compress.text.sentence import NO_HEAD, Mask, Sentence, is_punctuation

FINITE_TAGS = frozenset({"VBD", "VBP", "VBZ", "MD"})
SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"})
# A kept head needs these dependents.
CORE_DEPS = SUBJECTS | {"dobj", "pobj", "pcomp", "attr", "acomp", "oprd", "aux", "auxpass", "neg", "prt"}


def is_word(sentence: Sentence, index: int) -> bool:
    """Not punctuation. The apostrophe of "the players' union" counts as a word."""
    word = sentence.words[index]
    if is_punctuation(word):
        return sentence.tags[index] == "POS" and sentence.words[index - 1][-1:] == "s"
    return word[0] != "[" or not sentence.is_footnote(index)


def is_verb(sentence: Sentence, index: int) -> bool:
    """By its tag or, where the tagger and the parser disagree, by its having an auxiliary."""
    tag = sentence.tags[index]
    return tag[:2] in ("VB", "MD") or (
        tag[:2] in ("JJ", "NN") and bool(dependents(sentence, index, {"aux", "auxpass"}))
    )


def dependents(sentence: Sentence, head: int, deps: frozenset[str] | set[str]) -> list[int]:
    return [child for child in sentence.children[head] if sentence.deps[child] in deps]


def is_finite(sentence: Sentence, index: int) -> bool:
    """Whether the word, or an auxiliary of it, carries tense."""
    verbs = [index, *dependents(sentence, index, {"aux", "auxpass"})]
    return any(sentence.tags[verb] in FINITE_TAGS for verb in verbs)


def is_clause(sentence: Sentence, index: int) -> bool:
    """A verb with tense and a subject of its own."""
    return is_verb(sentence, index) and is_finite(sentence, index) and bool(dependents(sentence, index, SUBJECTS))


@dataclass
class WordTree:
    """Some of a sentence's tokens, each under its parent."""

    parents: dict[int, int]
    required: set[int] = field(default_factory=set)  # kept whenever their parent is
    links: set[int] = field(default_factory=set)  # "and" or "that", which the top of a selection goes without

    def path(self, node: int) -> list[int]:
        """From the node up to the root."""
        path = [node]
        while (parent := self.parents[path[-1]]) != NO_HEAD:
            path.append(parent)
        return path


@dataclass(frozen=True)
class TreeFaults:
    """Punctuation is ignored."""

    tops: list[int]  # kept words whose head is not kept; a sound sentence has one
    extra_tops: int  # tops beyond the first in each sentence of the record
    missing: list[int]  # deleted core dependents of kept heads

    @property
    def count(self) -> int:
        return self.extra_tops + len(self.missing)

    @property
    def intact(self) -> bool:
        return bool(self.tops) and not self.count


def tree_faults(sentence: Sentence, mask: Mask) -> TreeFaults:
    tops, missing = [], []
    for index, head in enumerate(sentence.heads):
        head_kept = head != NO_HEAD and mask[head]
        if mask[index] == head_kept or not is_word(sentence, index):
            continue
        if mask[index]:
            tops.append(index)
        elif sentence.deps[index] in CORE_DEPS:
            missing.append(index)
    trees = len({sentence.path_to_root(top)[-1] for top in tops})
    return TreeFaults(tops, len(tops) - trees, missing)
