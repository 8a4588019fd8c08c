"""What the markup around a text, or its user, asks of a compression."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rl_compress.text.sentence import Sentence, Span
from rl_compress.text.tree import is_word


@dataclass(frozen=True)
class Holds:
    """Ranges of the text's characters. Each holds every token that it touches."""

    kept: Sequence[Span] = ()
    whole: Sequence[Span] = ()  # whole or gone; in order
    never_empty: Sequence[Span] = ()  # some word stays

    def forced(self, record: Sentence) -> set[int]:
        forced = {index for span in self.kept for index in tokens_in(record, span)}
        starts = [tree.start for tree in record.tree_ranges()] if self.whole else []
        for tokens in (tokens_in(record, span) for span in self.whole):
            if tokens and bisect_right(starts, tokens[0]) != bisect_right(starts, tokens[-1]):
                forced.update(tokens)  # sentences are decoded apart, so they could not agree to drop it
        for span in self.never_empty:
            if words := [index for index in tokens_in(record, span) if is_word(record, index)]:
                forced.add(min(words, key=record.depths.__getitem__))
        return forced

    def wholes(self, sentence: Sentence) -> Iterator[list[int]]:
        """The words of each that lies in this sentence of the record."""
        if not self.whole:
            return iter(())
        first = bisect_right(self.whole, sentence.spans[0][0], key=lambda span: span[1])
        last = bisect_left(self.whole, sentence.spans[-1][1], key=lambda span: span[0])
        return ([i for i in tokens_in(sentence, span) if is_word(sentence, i)] for span in self.whole[first:last])


NO_HOLDS = Holds()


def tokens_in(sentence: Sentence, span: Span) -> range:
    first = bisect_right(sentence.spans, span[0], key=lambda token: token[1])
    return range(first, bisect_left(sentence.spans, span[1], key=lambda token: token[0]))
