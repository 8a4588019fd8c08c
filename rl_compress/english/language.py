"""Telling English prose from other languages and from code, which the models and guards cannot handle."""

import re

# Frequent in English, and rare as words in other languages.
_ENGLISH = frozenset(
    """the and with that this from has have had were been would could should which who they their she his its
    you your said says after about but not are what when there than into it of to""".split()
)
_AMBIGUOUS = frozenset({"of", "to", "had", "are", "it"})  # also Dutch, Polish or Romanian
# As frequent, but each is also a word of another language. They count for less, and only beside two of the above.
_SHARED = frozenset("a an as at be by for he i in is on over so was we will".split())
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile("[^\x00-\u024f\u1e00-\u1eff]")
# How much likelier than English another language must be, in the identifier's log units.
_MARGIN, _COMMON_WORDS_MARGIN = 12.0, 3.0

_CODE_OPENINGS = [
    r"def \w+\(|class \w+\s*[(:{]|import [\w.]+(?: as \w+|, [\w.]+)*;?$|from [\w.]+ import ",
    r"(?:if|elif|for|while|with) .*(?:[=<>(\[]| in \w+| is None).*:$",
    r"(?:var|let|const) \w+\s*[=:]|function\s*\w*\(|(?:public|private|static) .*[({;]\s*$|#include",
    r"[\w.\[\]]+\s*[-+*:]?=\s*\S|(?:return )?[\w.]+\(.*\);?$",  # an assignment; a call
    r"(?:SELECT|DELETE) .*FROM |INSERT INTO |UPDATE \w+ SET ",
    r"#!/|\$ [a-z]+|(?:sudo|git|pip|npm|docker|curl|cd|ls|rm|grep) .*(?: -|/|install)",
    r"```|</?[a-z!][^>]*>.*>\s*$",
]
_CODE = re.compile(rf"^\s*(?:{'|'.join(_CODE_OPENINGS)})|[{{}}]\s*$|\w\(.*\);\s*$")
_CODE_MARK = re.compile(r"[{}\[\]<>=;|\\_^~]")


def is_code(text: str) -> bool:
    visible = len(text) - text.count(" ")
    return bool(_CODE.search(text[:300])) or len(_CODE_MARK.findall(text)) > max(3, 0.1 * visible)


def is_english(text: str) -> bool:
    words = _WORD.findall(text[:2000].lower())
    letters = "".join(words)
    if not letters.isascii() and len(_NOT_LATIN.findall(letters)) > 0.3 * len(letters):
        return False
    familiar = [word for word in words if word in _ENGLISH]
    shared = sum(word in _SHARED for word in words) if len(set(familiar)) > 1 else 0
    if not words or (len(familiar) + 0.7 * shared >= 0.12 * len(words) and not _AMBIGUOUS.issuperset(familiar)):
        return True
    # Names make English look foreign, so the words without a capital must look foreign too.
    common = [word for word in _WORD.findall(text[:2000]) if word.islower()] or words
    return _foreignness(text[:2000]) < _MARGIN or _foreignness(" ".join(common)) < _COMMON_WORDS_MARGIN


def _foreignness(text: str) -> float:
    import py3langid  # its model takes a second to load, and most English never needs it

    scores = dict(py3langid.rank(text.lower()))
    return max(scores.values()) - scores["en"]
