"""The public Python interface: text in, shorter text out."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from functools import partial
from pathlib import Path
from typing import Any, Unpack, overload

from rl_compress.compression import Compression
from rl_compress.data.streaming import available_batches, chunks
from rl_compress.decoding.scorer import Scorer
from rl_compress.decoding.system import System
from rl_compress.errors import RlcError
from rl_compress.models.exported import ExportedPolicy
from rl_compress.models.files import BUNDLED, find_export, warn_of_other_parser
from rl_compress.shortening.options import Keywords, Options
from rl_compress.shortening.shortener import Shortener
from rl_compress.text.splitter import Splitter

_BATCH_TEXTS = 512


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
    """Open `bundled`, `bundled-large`, `bundled-student`, a run's folder or an exported `.onnx` file.

    `decoder` is by default `chain` for a chain policy, and `tree` for any other.
    `guards` is a YAML file of additions to the rules' word lists. `int8` speeds up a pretrained encoder on a CPU.
    `parser` names a spaCy model; `bundled` makes its own parse unless one is named.
    `trust_code` lets a run import the plug-in that it names.
    """
    scorer, trained_parser = _scorer(model, device, int8, trust_code)
    system = System(scorer, decoder, Path(guards) if guards else None)
    options: dict[str, Any] = {"decoder": decoder, "guards": guards, "parser": parser, "device": device, "int8": int8}
    reload = partial(load, model, trust_code=trust_code, **options)
    if not (system.needs_parse or (parser and scorer.makes_parse)):
        return Compressor(Shortener(system, Splitter()), reload)
    from rl_compress.text.parser import Parser
    from rl_compress.text.parser_install import find_parser

    loaded = Parser(find_parser(parser))
    warn_of_other_parser(trained_parser, loaded.name, f"the policy {model}")
    return Compressor(Shortener(system, loaded), reload)


def _scorer(model: str | Path, device: str, int8: bool, trust_code: bool) -> tuple[Scorer, str]:
    """With the name of the parser that it was trained on. An export needs no torch, whose import takes a second."""
    if path := find_export(model, device):
        exported = ExportedPolicy(path, int8)
        return exported, exported.header["parser"]
    from rl_compress.lm.int8 import quantize_encoder
    from rl_compress.policies.predict import PolicyScorer
    from rl_compress.policies.registry import load_policy
    from rl_compress.training.device import choose_device

    named = load_policy(model, choose_device(device), trust_code)
    if named.policy.is_oracle:
        raise RlcError(f"{model} is an oracle that reads the reference, so it cannot compress new text")
    if int8:
        quantize_encoder(named.policy)
    return PolicyScorer(named.policy), named.parser


class Compressor:
    """Made by `load`. A copy or a pickle is loaded afresh, so its model must be at hand wherever it goes."""

    def __init__(self, shortener: Shortener, reload: Callable[[], "Compressor"]) -> None:
        self._shortener, self._reload = shortener, reload

    def __reduce__(self) -> tuple[Callable[[], "Compressor"], tuple[()]]:
        return self._reload, ()

    @overload
    def compress(self, text: str, **options: Unpack[Keywords]) -> Compression: ...  # type: ignore[overload-overlap]

    @overload
    def compress(
        self, text: Iterable[str], *, batch_size: int | None = ..., **options: Unpack[Keywords]
    ) -> Iterator[Compression]: ...

    def compress(
        self, text: str | Iterable[str], *, batch_size: int | None = None, **options: Unpack[Keywords]
    ) -> Compression | Iterator[Compression]:
        """Compress one text, or each of an iterable's lazily and in order.

        Length: `ratio`, `max_words`, `max_chars`, and `max_tokens` with a `tokenizer`, which is a name, a file or a
        function that counts. With `share_limit`, all the texts together meet the limit.
        What stays: `keep` has phrases, `protect` regular expressions, and `query` a question.
        How: `style`, `split`, `min_confidence` and `alternatives`.
        Documents: `input_format` is markdown, html, srt, vtt or prose. Subtitles take `max_cps` and `max_line_chars`.

        An iterable of unknown length is read in a background thread, so that each answer comes without waiting for
        more input. Give `batch_size` to read it in this thread instead, as a database cursor may require.
        """
        asked = Options.of(options)
        self._shortener.check(asked)
        if isinstance(text, str):
            return self._shortener([text], asked)[0]
        if not isinstance(text, Iterable) or isinstance(text, bytes):
            raise RlcError(f"expected text, or an iterable of texts, not {type(text).__name__}")
        batches: Iterable[Sequence[str]]
        if asked.share_limit:
            batches = [list(text)]
        elif batch_size or isinstance(text, Sized):
            batches = chunks(text, batch_size or _BATCH_TEXTS)
        else:
            batches = available_batches(text, _BATCH_TEXTS)
        return (result for batch in batches for result in self._shortener(batch, asked))
