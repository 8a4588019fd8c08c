"""What a caller asks of a compression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rl_compress.errors import RlcError
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask, Sentence

MAX_ALTERNATIVES = 50


@dataclass(frozen=True)
class Request:
    ratio: float | None = None  # share of tokens to keep
    max_words: int | None = None
    max_chars: int | None = None
    keep: Sequence[str] = ()
    split: bool = True  # compress each sentence of a record by itself
    style: str | None = None  # by default the model's first
    min_confidence: float | None = None
    alternatives: int = 0
    max_tokens: int | None = None
    count_tokens: Callable[[str], int] | None = None

    def __post_init__(self) -> None:
        if self.ratio is not None and not 0 < self.ratio <= 1:
            raise RlcError(f"the ratio must be above 0 and at most 1, not {self.ratio}")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise RlcError(f"min_confidence must be from 0 to 1, not {self.min_confidence}")
        if not 0 <= self.alternatives <= MAX_ALTERNATIVES:
            raise RlcError(f"alternatives must be from 0 to {MAX_ALTERNATIVES}, not {self.alternatives}")
        for name in ("max_words", "max_chars", "max_tokens"):
            if (limit := getattr(self, name)) is not None and limit < 1:
                raise RlcError(f"{name} must be 1 or more, not {limit}")
        if self.max_tokens and not self.count_tokens:
            raise RlcError("max_tokens needs a tokenizer to count with")

    @property
    def has_limit(self) -> bool:
        return bool(self.max_words or self.max_chars or self.max_tokens)

    @property
    def is_free(self) -> bool:
        """Whether the length is left to the system."""
        return self.ratio is None and not self.has_limit

    def for_record(self, record: Sentence) -> "Request":
        """Where a paragraph is one unit, its sentences share the ratio, as a limit on words."""
        if self.split or self.ratio is None or len(record.roots) < 2:
            return self
        words = max(1, round(self.ratio * _count_words(record.text)))
        return replace(self, ratio=None, max_words=min(words, self.max_words or words))

    def without_limits(self) -> "Request":
        return replace(self, max_words=None, max_chars=None, max_tokens=None)

    def load(self, *texts: str) -> float:
        """The size of the texts together, as a share of the tightest limit: at most 1 where they fit."""
        measures = (self.max_words, _count_words), (self.max_chars, len), (self.max_tokens, self.count_tokens)
        return max((sum(map(size, texts)) / limit for limit, size in measures if limit and size), default=0.0)

    def fits(self, sentence: Sentence, mask: Mask) -> bool:
        return not self.has_limit or self.load(rebuild(sentence, mask).text) <= 1


def _count_words(text: str) -> int:
    return len(text.split())
