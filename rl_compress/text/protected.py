"""Stretches of text that are one token whatever they hold: code, links, formulae, identifiers and the like."""

import re
from collections.abc import Iterator

from rl_compress.text.sentence import FOOTNOTE, Span

# Every repetition is bounded, and operands are atomic, so that the search is linear in the text's length.
_CODE = r"(?<![`\w])`(?=[^\s`])[^`\n]{1,200}(?<!\s)`(?![`\w])"
_LINK = r"!?\[[^\[\]\n]{0,200}\]\((?:[^()\s]|\([^()\s]{0,80}\)){1,400}(?: \"[^\"\n]{0,100}\")?\)"
_MATH = r"(?<![\w$])\$(?=[A-Za-z\\])(?=[^$\n]{0,120}[\\=^_+<>])[^$\n]{1,120}(?<!\s)\$(?![\w$])"
_CALL = r"(?<![\w.])(?=[\w.]{0,60}[._][A-Za-z]|\w{1,40}\((?:\)|\w{1,30}=))[A-Za-z_][\w.]{0,60}(?<!\.)\([^()\n]{0,80}\)"

_NUMBER = r"[-−+]?[$€£]?(?:\d{1,12}(?:[.,·]\d{1,12}){0,4}|\.\d{1,12})"
_SYMBOL = r"[^\W\d][²³\d]?"
_NAME = r"[^\W\d][\w.]{0,30}(?<!\.)"
_BRACKETED = r"\([^()\n]{1,40}\)"
_POWER = r"(?:\^-?\w{1,4}|[²³%])?"
_TERM = rf"(?:{_NUMBER}(?:[^\W\d]{{1,2}}|{_BRACKETED})?|{_SYMBOL}(?:{_BRACKETED})?){_POWER}"
_OPERAND = rf"(?>(?:{_NAME}(?:{_BRACKETED})?{_POWER}|{_TERM}|{_BRACKETED}{_POWER})(?!\w))"
_RELATION = r"(?:[<>!=]=|[=<>≤≥≠≈])"
# Beside a word, these are as often a dash, a bullet or "or", so on their own they join only numbers and letters.
_ARITHMETIC = r"(?: ?[+*×÷±] ?| [-−/] )"
_SIDE = rf"{_OPERAND}(?:{_ARITHMETIC}{_OPERAND}){{0,12}}+"
_EQUATION = rf"{_SIDE}(?:(?: {_RELATION} |(?:[=≤≥≠≈]|[<>](?=[\d.]))){_SIDE}){{1,4}}"
_SUM = rf"{_TERM}(?:(?>{_ARITHMETIC}{_TERM}(?![\w'’])){{2,12}}|(?: [+*×÷±] | / ){_TERM}(?![\w'’]))"
_FORMULA = rf"(?<![\w.'’/=?&<-])(?:{_EQUATION}|{_SUM})"

_PHONE = r"(?:\+\d{1,3} ?(?:\(\d{1,4}\) ?)?|\(\d{2,5}\) ?)\d{1,5}(?:[ -]\d{2,8}){1,5}"
_ACCOUNT = r"[A-Z]{2}\d{2}(?: [A-Z\d]{4}){2,7}(?: \d{1,3})?"
_DIGIT_GROUPS = r"\d{2,5}(?: \d{3,4}){2,6}|0\d{2,4} \d{3,8}|\d{1,3}(?: \d{3}){1,4}(?![,.]\d{3})"
_STANDARD = r"(?:(?:BS|EN|ISO|IEC|DIN|ANSI|ASTM|IEEE|RFC|NFPA|UL|PEP|ISBN)[ /]){1,3}[A-Z]?\d[\d.:-]{0,16}(?<![.:-])"
_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}"
_IDENTIFIER = rf"(?<![\w.,:/-])(?:{_PHONE}|{_ACCOUNT}|{_DIGIT_GROUPS}|{_STANDARD}|{_POSTCODE})(?![\w%-]|[.,:/]\d)"

# These are also words, or may end a sentence, so the dot is theirs only where the sentence plainly goes on.
_BEFORE_A_NUMBER = """Eqs? Eqn Figs? Tab Refs? Sect? Chap Ch Arts? Para Cl Reg Sched Vols? Ver Rev Tel Ext Apt Ste Est
    Sept? Min Max Approx ca pp"""
_UNITS = "min max sec secs mins hr hrs yr yrs wk wks mo oz lb lbs tsp tbsp ft sq avg"
_SHORTENED = rf"{_UNITS} al cf viz resp incl excl esp ibid dept govt misc spp sp"
_ABBREVIATION = (
    rf"(?<![\w.'’-])(?:(?i:{'|'.join(_BEFORE_A_NUMBER.split())})\.(?= ?\(?(?:[$€£]|[A-Z]?)\d)"
    rf"|(?:{'|'.join(_SHORTENED.split())})\.(?=[,;:)'’]| [a-z]| [(\[]\d)"
    r"|(?<=et )al\.(?= \d)|(?:cf|viz|incl|excl|esp)\.(?= ))"
)
_FOOTNOTE = rf"(?<=[^\s(\[]){FOOTNOTE.pattern}(?!\()"
_EMPHASIS = r"(?<!\*)\*\*(?!\*)"

_PROTECTED = re.compile(
    "|".join([_CODE, _LINK, _MATH, _FOOTNOTE, _IDENTIFIER, _FORMULA, _CALL, _ABBREVIATION, _EMPHASIS])
)
# Most sentences have none of these, and skip the search.
_CLUE = re.compile(r"[`\[$*+=<>≤≥≠≈×÷±]|\w\(|\w\.[^\n]| [-−/] |\d[) ]+\d|[A-Z] [A-Z]?\d")


def protected_spans(text: str) -> Iterator[Span]:
    return (match.span() for match in _PROTECTED.finditer(text)) if _CLUE.search(text) else iter(())


def stand_in(token: str) -> str:
    """What the parser is shown in a protected token's place: a word of the same role that it knows."""
    if token.isalnum():
        return token
    if FOOTNOTE.fullmatch(token) or token == "**":
        return '"'
    if " " in token or (len(token) > 2 and token[0] in "`[!" and token[-1] in "`)"):
        return "X" if any(map(str.isalpha, token)) else "100"
    return token
