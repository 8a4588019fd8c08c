"""A parsed sentence. A compression is a keep-mask over its tokens."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

Mask = Sequence[bool]
Span = tuple[int, int]

NO_HEAD = -1
STOPS = frozenset({".", "?", "!", "..."})
CLOSERS = frozenset({'"', "'", ")", "]", "**"})
FOOTNOTE = re.compile(r"\[(?:\^?\d{1,3}(?:[,–-] ?\d{1,3}){0,8}|[a-z]|note \d{1,2}|citation needed)\]")

# Zero-width spaces, marks of direction and the soft hyphen.
INVISIBLE = "\u200b\u200c\u200e\u200f\u2060\ufeff\u00ad"
_SPELLINGS = str.maketrans(dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’`´", "'") | dict.fromkeys(INVISIBLE + "\0"))


@lru_cache(maxsize=1 << 16)
def normalize(text: str) -> str:
    """One spelling for quotes, accents and ellipses, with invisible characters removed. Case is kept."""
    return unicodedata.normalize("NFKC", text.replace("``", '"').replace("''", '"').translate(_SPELLINGS))


@lru_cache(maxsize=1 << 16)
def as_word(token: str) -> str:
    return (token if token.isascii() and token.isalnum() else normalize(token)).lower()


@lru_cache(maxsize=1 << 16)
def is_punctuation(word: str) -> bool:
    """False for marks that are read aloud, such as % and &."""
    return all(unicodedata.category(char)[0] == "P" and char not in "%&#@/§‰" for char in word)


@dataclass(frozen=True)
class Sentence:
    """One record's text with its parse. A record of several sentences has one tree, and so one root, for each."""

    text: str
    spans: Sequence[Span]  # [start, end) of each token in `text`
    tags: Sequence[str]  # Penn Treebank part-of-speech tags
    deps: Sequence[str]  # dependency labels
    heads: Sequence[int]  # index of each token's head; NO_HEAD for a root

    @classmethod
    def unparsed(cls, text: str, spans: Sequence[Span], starts: Sequence[int]) -> "Sentence":
        """Tags and labels are empty, and each token hangs from the one that `starts` its sentence."""
        heads: list[int] = []
        for start, end in pairwise([*starts, len(spans)]):
            heads += [NO_HEAD] + [start] * (end - start - 1)
        return cls(text, spans, [""] * len(spans), [""] * len(spans), heads)

    def with_parse(self, tags: Sequence[str], deps: Sequence[str], heads: Sequence[int]) -> "Sentence":
        parsed = Sentence(self.text, self.spans, tags, deps, heads)
        vars(parsed).update(tokens=self.tokens, words=self.words, glued=self.glued)  # they need not be made again
        return parsed

    def with_parses_of(self, parts: Sequence["Sentence"]) -> "Sentence":
        """The `parts` hold all of its tokens, in order."""
        if len(parts) == 1:
            return parts[0]
        tags: list[str] = []
        deps: list[str] = []
        heads: list[int] = []
        for part in parts:
            heads += [head if head == NO_HEAD else head + len(tags) for head in part.heads]
            tags += part.tags
            deps += part.deps
        return self.with_parse(tags, deps, heads)

    def without_parse(self) -> "Sentence":
        return self.unparsed(self.text, self.spans, [tree.start for tree in self.tree_ranges()])

    @property
    def is_parsed(self) -> bool:
        return any(self.tags)

    def __len__(self) -> int:
        return len(self.spans)

    @cached_property
    def tokens(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    @cached_property
    def words(self) -> list[str]:
        """Tokens as models and word lists see them: normalised and in lower case."""
        return list(map(as_word, self.tokens))

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.heads]
        for child, head in enumerate(self.heads):
            if head != NO_HEAD:
                children[head].append(child)
        return children

    @cached_property
    def roots(self) -> list[int]:
        return [index for index, head in enumerate(self.heads) if head == NO_HEAD]

    @cached_property
    def depths(self) -> list[int]:
        depths = [0] * len(self)
        for root in self.roots:
            for index in self.subtree(root)[1:]:
                depths[index] = depths[self.heads[index]] + 1
        return depths

    def subtree(self, top: int) -> list[int]:
        """`top` and all below it, each head before its dependents."""
        found = [top]
        for index in found:
            found.extend(self.children[index])
        return found

    def path_to_root(self, index: int) -> list[int]:
        """The token, its head, that one's head, and so on."""
        path = [index]
        while (head := self.heads[path[-1]]) != NO_HEAD:
            path.append(head)
        return path

    @cached_property
    def glued(self) -> list[bool]:
        """For each token, whether it follows the one before it with no space between."""
        return [False, *[before[1] == own[0] for before, own in pairwise(self.spans)]]

    def is_glued(self, index: int) -> bool:
        return index > 0 and self.glued[index]

    def is_footnote(self, index: int) -> bool:
        """A mark such as "[2]" that hangs on the token before it. After a space, it is a word: "as shown in [2]"."""
        return self.is_glued(index) and bool(FOOTNOTE.fullmatch(self.words[index]))

    def tree_ranges(self) -> list[range]:
        """The tokens of each tree, in order."""
        if len(self.roots) == 1:
            return [range(len(self))]
        starts = [min(self.subtree(root)) for root in self.roots]
        return [range(start, end) for start, end in zip(starts, [*starts[1:], len(self)], strict=False)]

    def blocks(self, tokens: int) -> list[range]:
        """Whole trees, grouped into stretches of at most this many tokens. A longer tree is a block by itself."""
        blocks: list[range] = []
        for tree in self.tree_ranges():
            if blocks and tree.stop - blocks[-1].start <= tokens:
                blocks[-1] = range(blocks[-1].start, tree.stop)
            else:
                blocks.append(tree)
        return blocks

    def parts(self) -> list["Sentence"]:
        """Each tree as a sentence of its own."""
        return [self.part(tokens) for tokens in self.tree_ranges()]

    def part(self, tokens: range) -> "Sentence":
        """Whole trees of this record as a sentence of their own. Offsets still point into the same text."""
        if len(tokens) == len(self):
            return self
        cut = slice(tokens.start, tokens.stop)
        heads = [head if head == NO_HEAD else head - tokens.start for head in self.heads[cut]]
        return Sentence(self.text, self.spans[cut], self.tags[cut], self.deps[cut], heads)
