"""Stretches that stay whole or go, and the labels and markers that say how to take what follows them."""

from collections.abc import Iterator

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import PREMODIFIERS, Need, whole_phrase
from rl_compress.english.rules.provisos import is_instruction
from rl_compress.english.word_lists import WordLists
from rl_compress.text.punctuation import QUOTES, label_length, paired_marks
from rl_compress.text.sentence import Sentence
from rl_compress.text.tree import FINITE_TAGS, is_clause, is_word

_LONGEST_TITLE = 12  # words; a longer quotation may be cut, and then loses its marks
_LONGEST_ITEM = 5  # words; with longer ones, the commas more likely join clauses
_LAST_LATIN_LETTER = "\u024f"


def span_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    words = [index for index, word in enumerate(sentence.words) if word.isalnum() or is_word(sentence, index)]
    yield from _openings(sentence, words)
    yield from _quotations(sentence, words)
    yield from _foreign(sentence, words, lists)
    for marker in lists["example_markers"].find(sentence.words):
        yield from _example(sentence, marker)
    for index in words:
        if sentence.tags[index] == "CD":
            yield from _proportion(sentence, index)
        elif sentence.words[index] in lists["listing_verbs"]:
            yield from _full_list(sentence, index)


def _openings(sentence: Sentence, words: list[int]) -> Iterator[Need]:
    if end := label_length(sentence, range(len(sentence))):
        label = [index for index in words if index < end]
        yield from whole_phrase(label, Rule.LABEL)
        yield from (Need(index, label[0], Rule.LABEL) for index in words if index > end)
    elif words and sentence.words[0] == "...":  # its first word links it to what came before
        yield from (Need(index, words[0], Rule.CONTINUATION) for index in words[1:])


def _quotations(sentence: Sentence, words: list[int]) -> Iterator[Need]:
    for start, end in paired_marks(sentence):
        if sentence.words[start] in QUOTES and end - start <= 2 * _LONGEST_TITLE:
            inside = [index for index in range(start + 1, end) if is_word(sentence, index)]
            is_speech = any(is_clause(sentence, index) for index in inside) and not is_word(sentence, end - 1)
            if len(inside) <= _LONGEST_TITLE and len(inside) < len(words) and not is_speech:
                yield from whole_phrase(inside, Rule.QUOTATION)


def _foreign(sentence: Sentence, words: list[int], lists: WordLists) -> Iterator[Need]:
    """Runs with no common English word, that hold another script or two signs of another language."""
    if "".join(sentence.words).isascii() and not lists["foreign_words"].find(sentence.words):
        return
    runs: list[list[int]] = [[]]
    for index in words:
        is_english = sentence.words[index] in lists["around_foreign_text"]
        if is_english or (runs[-1] and runs[-1][-1] != index - 1):
            runs.append([])
        if not is_english:
            runs[-1].append(index)
    for run in runs:
        texts = [sentence.words[index] for index in run]
        scripts = [i for i in run if sum(c > _LAST_LATIN_LETTER and c.isalpha() for c in sentence.words[i]) > 1]
        signs = sum(text in lists["foreign_words"] for text in texts) + any(not text.isascii() for text in texts)
        if payload := scripts or (run if signs >= 2 and len(run) > 2 else []):
            yield from whole_phrase(payload, Rule.FOREIGN_TEXT)
            if is_instruction(sentence, sentence.roots[0]) or sentence.words[words[0]] == "translate":
                yield from (Need(index, payload[0], Rule.FOREIGN_TEXT) for index in words if index not in payload)


def _example(sentence: Sentence, marker: range) -> Iterator[Need]:
    """Without "e.g.", an example reads as the whole story."""
    yield from whole_phrase(marker, Rule.EXAMPLE)
    first = marker.stop + (sentence.words[marker.stop : marker.stop + 1] == [","])
    for index in range(first, len(sentence)):
        if _ends_a_phrase(sentence, index) or (sentence.tags[index] in ("VBP", "VBZ", "VBD", "MD") and index > first):
            break
        yield Need(index, marker.start, Rule.EXAMPLE)


def _ends_a_phrase(sentence: Sentence, index: int) -> bool:
    """Any punctuation but the apostrophe of "cows' milk"."""
    return not is_word(sentence, index) and (sentence.words[index] != "'" or sentence.words[index - 1][-1] != "s")


def _proportion(sentence: Sentence, number: int) -> Iterator[Need]:
    """ "3 in 10", "two out of five", "4% to 19%"."""
    for link in (["in"], ["of"], ["out", "of"], ["in", "every"], ["%", "to"]):
        other = number + len(link) + 1
        is_linked = sentence.words[number + 1 : other] == link and other < len(sentence)
        if (
            is_linked
            and sentence.tags[other] == "CD"
            and not (len(sentence.words[other]) == 4 and sentence.words[other].isdigit())
        ):
            yield from whole_phrase(range(number, other + 1), Rule.PROPORTION)


def _full_list(sentence: Sentence, verb: int) -> Iterator[Need]:
    """What something contains or consists of is all there, or not there at all. The parser is poor at lists."""
    if sentence.deps[verb] in ("amod", "aux", "auxpass"):
        return
    items: list[list[int]] = [[]]
    conjunction = None
    for index in range(verb + 1, len(sentence)):
        word = sentence.words[index]
        if conjunction is None and word in (",", "and", "or"):
            items += [[]] * bool(items[-1])
            conjunction = None if word == "," else index
        elif sentence.tags[index] in FINITE_TAGS and sentence.tags[index - 1][:1] == "N":
            return  # its subject was taken for items: "made on Monday, police and prosecutors said"
        elif (
            _ends_a_phrase(sentence, index)
            or sentence.tags[index] in FINITE_TAGS
            or (conjunction is not None and items[-1] and sentence.tags[index] in ("IN", "TO"))
        ):
            break
        else:
            items[-1].append(index)
    if conjunction is not None and len(items) > 2 and all(0 < len(item) <= _LONGEST_ITEM for item in items):
        named = [i for item in items for i in item if i == item[-1] or sentence.deps[i] in PREMODIFIERS]
        yield from whole_phrase([*named, conjunction], Rule.FULL_LIST)
        if sentence.tags[verb + 1] != "IN" or sentence.words[verb + 1] == "of":  # it completes the verb
            yield Need(verb, conjunction, Rule.FULL_LIST)
