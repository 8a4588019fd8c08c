"""Counting a text's tokens as the user's own model would."""

import copy
import os
from collections.abc import Callable
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import Any

from rl_compress.errors import RlcError


def token_counter(tokenizer: Any) -> Callable[[str], int]:
    """From a Hugging Face name, folder, tokenizer.json or tokenizer, or from a function that counts."""
    if isinstance(tokenizer, str | os.PathLike):
        return _named(os.fspath(tokenizer))
    if hasattr(tokenizer, "no_truncation"):  # it may have been saved with a length of its own
        tokenizer = copy.deepcopy(tokenizer)
        tokenizer.no_truncation()
        tokenizer.no_padding()
    if hasattr(tokenizer, "get_vocab"):
        return lambda text: len(tokenizer.encode(text, add_special_tokens=False))
    if not isinstance(count := tokenizer("Some text."), Integral):
        raise RlcError(f"a tokenizer that is a function must return a count, not {type(count).__name__}")
    return tokenizer


@lru_cache(maxsize=8)
def _named(name: str) -> Callable[[str], int]:
    if not Path(name).is_file():
        from rl_compress.lm.hub import load_tokenizer

        return token_counter(load_tokenizer(name))
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(name)
    except Exception as error:  # it raises nothing more specific
        raise RlcError(f"{name} is not a tokenizer.json ({error})") from error
    return token_counter(tokenizer)
