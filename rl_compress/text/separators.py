"""Whether a comma, colon or dash is wanted once some words have gone.

The words beside it decide. That agrees with references more often than asking the parse which phrase it belongs to.
"""

from collections.abc import Sequence

from rl_compress.text.sentence import Mask, Sentence

SEPARATORS = frozenset({",", ";", ":", "-", "--", "---", "—", "–"})
_LEADING = frozenset(
    """a an the my our your his its their of to in on at by for with from as than under about into and or but that which
    who if when because i we he she they is are was were be been am has have had do does did will would can could should
    may might must not n't 's 're 've 'll 'd 'm just""".split()
)
_BOUND = frozenset({"of", "to", "that", "than"})
_AUXILIARIES = frozenset("is are was were has have had will would can could should may must".split())
_OPENING_A_PHRASE = frozenset("but which so although though whereas including according".split())
_OPENING_A_CONDITION = frozenset("if when whenever although though while because since unless once after".split())
_SUBJECTS = frozenset("i we you he she it they there the this please".split())
_ANSWERS = frozenset({"no", "not", "never", "yes"})  # "No, police are coming" is not "No police are coming"
_LONGEST_ITEM, _LONGEST_ASIDE = 4, 6  # tokens


def stays_at_cut(sentence: Sentence, kept: Sequence[int], right: int, marks: Sequence[int], mask: Mask) -> bool:
    """All the words between the last of those `kept` so far and `right` have gone. `marks` are the separators there."""
    words, left = sentence.words, kept[-1]
    follows_left, precedes_right = marks[0] == left + 1, marks[-1] == right - 1
    if (follows_left and words[left] in _ANSWERS) or (precedes_right and _would_fuse(sentence, left, right)):
        return True
    is_first = not any(mask[index] and words[index] == "," for index in range(kept[0], left))
    if words[left] in _LEADING or words[right] in _BOUND or (words[right] in _AUXILIARIES and is_first):
        return False
    if words[kept[0]] in _OPENING_A_CONDITION and is_first and words[right] in _SUBJECTS:
        return True
    if not precedes_right:
        return marks == [left + 1] and words[right - 1] not in ("and", "or")
    if len(marks) == 1 or words[right] in _OPENING_A_PHRASE or words[marks[-1]] in (";", ":"):
        return True
    is_in_a_list = any(word in (",", "and", "or") for word in words[right + 1 : right + 1 + _LONGEST_ITEM])
    opens_an_item = words[right] in ("a", "an", "the") or words[right] not in _LEADING
    return is_in_a_list and opens_an_item and not _looks_like_a_verb(sentence, right)


def closes_a_lost_aside(sentence: Sentence, kept: Sequence[int], mark: int, mask: Mask) -> bool:
    """As in "[The owner,] Ahmed, was kind"."""
    words = sentence.words
    if not _looks_like_a_verb(sentence, mark + 1) or words[kept[-1]] in _ANSWERS:
        return False
    is_first = not any(mask[index] and words[index] == words[mark] for index in range(kept[0], mark))
    return is_first and words[mark] in words[max(0, mark - _LONGEST_ASIDE) : mark]


def _would_fuse(sentence: Sentence, left: int, right: int) -> bool:
    """Into one number or one name."""
    first, second = sentence.tokens[left], sentence.tokens[right]
    return (first[-1].isdigit() and second[0].isdigit()) or (first.istitle() and second.istitle() and second != "I")


def _looks_like_a_verb(sentence: Sentence, index: int) -> bool:
    token = sentence.tokens[index]
    return token in _AUXILIARIES or token == "said" or (token.endswith("ed") and token.islower())
