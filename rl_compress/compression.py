"""What compressing a text returns. It needs no torch, so the process that only writes results stays small."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "unchanged", "cannot_fit", "unsupported", "error"]


@dataclass(frozen=True)
class Compression:
    text: str  # the compression
    source: str
    spans: list[tuple[int, int]]  # kept [start, end) ranges of `source`
    ratio: float  # kept over source tokens
    status: Status
    error: str | None = None  # the cause, where the status is "error"
    confidence: float | None = None  # the chance that a reader accepts it; None for a model that does not know
    alternatives: tuple["Compression", ...] = ()  # the runners-up that were asked for
    parts: tuple["Compression", ...] = ()  # a document's paragraphs or cues, and any markup that is broken
    line: int | None = None  # on which such a part begins

    def __str__(self) -> str:
        return self.text


def left_whole(text: str, status: Status, error: str | None = None) -> Compression:
    return Compression(text, text, [(0, len(text))] if text else [], 1.0, status, error)
