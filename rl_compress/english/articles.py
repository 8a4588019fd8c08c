"""Whether a word takes "a" or "an"."""

import re

_VOWEL_SOUND = re.compile(
    r"(?i:(?!uni[^nm]|us[eu]|uk|ur[ai]|ut[io]|eu|one\b|once)[aeiou]|hour|hono|honest|heir)|8|1[18]\b"
)
_SPELLED_WITH_VOWEL_SOUND = "AEFHILMNORSX"


def article_for(token: str) -> str:
    initials = token.replace(".", "").partition("-")[0]
    if initials.isupper() and len(initials) <= 3:
        return "an" if initials[0] in _SPELLED_WITH_VOWEL_SOUND else "a"
    return "an" if _VOWEL_SOUND.match(token) else "a"
