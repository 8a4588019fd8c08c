"""Parsing compressions afresh, as a reader who has not seen the source would."""

from collections.abc import Sequence

from rl_compress.text.align import Aligned, closing_stop
from rl_compress.text.parser import Parser
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import STOPS, Sentence


def reparse(parser: Parser, sources: Sequence[Sentence], outputs: Sequence[Aligned]) -> list[Sentence]:
    """A deletion keeps the source's tokens, in order. Each gets a capital and a stop, as systems differ there."""
    tokens: list[list[str] | None] = []
    for source, output in zip(sources, outputs, strict=True):
        kept = [token for token, keep in zip(source.tokens, output.mask, strict=True) if keep]
        if kept and kept[0].islower():
            kept[0] = kept[0].capitalize()
        if kept and STOPS.isdisjoint(kept[-2:]):
            kept.append(".")
        tokens.append(kept if output.is_deletion else None)
    texts = [output.text if kept is None else " ".join(kept) for output, kept in zip(outputs, tokens, strict=True)]
    return parser.parse(texts, tokens)


def with_stop(source: Sentence, output: Aligned) -> list[bool]:
    """The mask, with the source's closing stop if anything is kept."""
    mask = list(output.mask)
    if any(mask) and (stop := closing_stop(source)) is not None:
        mask[stop] = True
    return mask


def plain_text(source: Sentence, output: Aligned) -> str:
    """The output in the source's own spacing, so that a tokenised one is judged like any other."""
    return rebuild(source, with_stop(source, output)).text if output.is_deletion else output.text
