"""What a caller asks of a compression."""

from collections.abc import Sequence
from dataclasses import dataclass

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

    def __post_init__(self) -> None:
        if self.ratio is not None and not 0 < self.ratio <= 1:
            raise RlcError(f"the ratio must be above 0 and at most 1, not {self.ratio}")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise RlcError(f"min_confidence must be from 0 to 1, not {self.min_confidence}")
        if not 0 <= self.alternatives <= MAX_ALTERNATIVES:
            raise RlcError(f"alternatives must be from 0 to {MAX_ALTERNATIVES}, not {self.alternatives}")
        for name, limit in (("max_words", self.max_words), ("max_chars", self.max_chars)):
            if limit is not None and limit < 1:
                raise RlcError(f"{name} must be 1 or more, not {limit}")

    @property
    def has_limit(self) -> bool:
        return self.max_words is not None or self.max_chars is not None

    @property
    def is_free(self) -> bool:
        """Whether the length is left to the system."""
        return self.ratio is None and not self.has_limit

    def room(self, text: str) -> float:
        """The tighter limit as a share of the text's size: 1 or more where the text fits."""
        words = (self.max_words or float("inf")) / max(1, len(text.split()))
        return min(words, (self.max_chars or float("inf")) / max(1, len(text)))

    def fits(self, sentence: Sentence, mask: Mask) -> bool:
        return not self.has_limit or self.room(rebuild(sentence, mask).text) >= 1
