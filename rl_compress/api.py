"""The public Python interface: text in, shorter text out."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import overload

from rl_compress.compression import Compression, Status, left_whole
from rl_compress.data.records import MAX_RECORD_CHARS
from rl_compress.data.streaming import available_batches, chunks
from rl_compress.decoding.request import Request
from rl_compress.decoding.review import Decoded
from rl_compress.english.language import is_code, is_english
from rl_compress.errors import RlcError
from rl_compress.models.files import BUNDLED, warn_of_other_parser
from rl_compress.policies.networks.quantize import quantize_encoder
from rl_compress.policies.registry import load_policy
from rl_compress.policies.systems import PolicySystem
from rl_compress.text.parser import Parser
from rl_compress.text.parser_install import find_parser
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask, Sentence
from rl_compress.text.splitter import Splitter
from rl_compress.training.device import choose_device

_BATCH_TEXTS = 512
_PARSED_AT_ONCE_CHARS = 200_000


def load(
    model: str | Path = BUNDLED,
    *,
    decoder: str | None = None,
    guards: str | Path | None = None,
    parser: str | None = None,
    device: str = "auto",
    int8: bool = False,
    trust_code: bool = False,
) -> "Compressor":
    """Open `bundled`, `bundled-student` or a run's folder.

    `decoder` is by default `chain` for a chain policy, and `tree` for any other.
    `guards` is a YAML file of additions to the rules' word lists. `int8` speeds up a BERT tagger on a CPU.
    `trust_code` lets a run import the plug-in that it names.
    """
    named = load_policy(model, choose_device(device), trust_code)
    if named.policy.is_oracle:
        raise RlcError(f"{model} is an oracle that reads the reference, so it cannot compress new text")
    if int8:
        quantize_encoder(named.policy)
    system = PolicySystem(named.policy, decoder, Path(guards) if guards else None)
    if not system.needs_parse:
        return Compressor(system, Splitter())
    loaded = Parser(find_parser(parser))
    warn_of_other_parser(named.parser, loaded.name, f"the policy {model}")
    return Compressor(system, loaded)


class Compressor:
    """Made by `load`."""

    def __init__(self, system: PolicySystem, parser: Splitter) -> None:
        self._system, self._parser = system, parser

    @overload
    def compress(  # type: ignore[overload-overlap]
        self,
        text: str,
        *,
        ratio: float | None = ...,
        max_words: int | None = ...,
        max_chars: int | None = ...,
        keep: str | Iterable[str] = ...,
        split: bool = ...,
        style: str | None = ...,
        min_confidence: float | None = ...,
        alternatives: int = ...,
    ) -> Compression: ...

    @overload
    def compress(
        self,
        text: Iterable[str],
        *,
        ratio: float | None = ...,
        max_words: int | None = ...,
        max_chars: int | None = ...,
        keep: str | Iterable[str] = ...,
        split: bool = ...,
        style: str | None = ...,
        min_confidence: float | None = ...,
        alternatives: int = ...,
        batch_size: int | None = ...,
    ) -> Iterator[Compression]: ...

    def compress(
        self,
        text: str | Iterable[str],
        *,
        ratio: float | None = None,
        max_words: int | None = None,
        max_chars: int | None = None,
        keep: str | Iterable[str] = (),
        split: bool = True,
        style: str | None = None,
        min_confidence: float | None = None,
        alternatives: int = 0,
        batch_size: int | None = None,
    ) -> Compression | Iterator[Compression]:
        """Compress one text, or each of an iterable's lazily and in order.

        An iterable of unknown length is read in a background thread, so that each answer comes without waiting for
        more input. Give `batch_size` to read it in this thread instead, as a database cursor may require.
        """
        phrases = (keep,) if isinstance(keep, str) else tuple(keep)
        request = Request(ratio, max_words, max_chars, phrases, split, style, min_confidence, alternatives)
        self._system.check(request)
        if isinstance(text, str):
            return self._batch([text], request)[0]
        if batch_size or isinstance(text, Sized):
            batches = chunks(text, batch_size or _BATCH_TEXTS)
        else:
            batches = available_batches(text, _BATCH_TEXTS)
        return (result for batch in batches for result in self._batch(batch, request))

    def _batch(self, texts: Sequence[str], request: Request) -> list[Compression]:
        results = [_without_compressing(text) for text in texts]
        todo = [text for text, result in zip(texts, results, strict=True) if result is None]
        compressed = iter(self._compress_each(todo, request))
        return [result or next(compressed) for result in results]

    def _compress_each(self, texts: Sequence[str], request: Request) -> list[Compression]:
        """Halves a batch that is too large for memory, or that holds a record on which something fails."""
        if len(texts) <= 1 or sum(map(len, texts)) <= _PARSED_AT_ONCE_CHARS:
            try:
                sentences = self._parser.parse(texts)
                pairs = zip(sentences, self._system.decode(sentences, request), strict=True)
                return [_reviewed(sentence, decoded, request) for sentence, decoded in pairs]
            except Exception as error:
                if len(texts) == 1:
                    return [left_whole(texts[0], "error", f"{type(error).__name__}: {error}")]
        half = len(texts) // 2
        return self._compress_each(texts[:half], request) + self._compress_each(texts[half:], request)


def _without_compressing(text: object) -> Compression | None:
    if not isinstance(text, str):
        return left_whole("", "error", f"expected text, not {type(text).__name__}")
    if len(text) > MAX_RECORD_CHARS:
        return left_whole(text, "error", f"the text has {len(text):,} characters; the limit is {MAX_RECORD_CHARS:,}")
    if not text.strip():
        return left_whole(text, "unchanged")
    return left_whole(text, "unsupported") if is_code(text) or not is_english(text) else None


def _reviewed(sentence: Sentence, decoded: Decoded, request: Request) -> Compression:
    alternatives = tuple(_reviewed(sentence, other, request) for other in decoded.alternatives)
    return replace(_result(sentence, decoded.mask, request), confidence=decoded.confidence, alternatives=alternatives)


def _result(sentence: Sentence, mask: Mask, request: Request) -> Compression:
    # A threshold may keep nothing, and an empty output would lose the record.
    if (all(mask) or not any(mask)) and request.room(sentence.text) >= 1:
        return left_whole(sentence.text, "unchanged")
    rebuilt = rebuild(sentence, mask)
    status: Status = "ok" if request.room(rebuilt.text) >= 1 else "cannot_fit"
    return Compression(rebuilt.text, sentence.text, rebuilt.spans, sum(mask) / max(1, len(mask)), status)
