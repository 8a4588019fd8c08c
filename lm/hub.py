"""Loading from Hugging Face, quietly and with a one-line error."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rl_compress.errors import RlcError


class ModelUnavailable(RlcError):
    """Not on this machine, and not to be fetched."""


def from_pretrained(kind: Any, name: str, is_whole: Callable[[Any], bool] = lambda _: True) -> Any:
    """`kind` is an Auto class of transformers, and `name` a model's name or folder."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with suppress(OSError, ValueError):  # a copy that is already here needs no network
        if is_whole(found := kind.from_pretrained(name, trust_remote_code=False, local_files_only=True)):
            return found
    try:
        return kind.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        fault = ModelUnavailable if isinstance(error, OSError) else RlcError  # the second: there, but of another kind
        raise fault(f"cannot load {name} from Hugging Face or from disk: {str(error).splitlines()[0]}") from error


def load_tokenizer(name: str) -> Any:
    from transformers import AutoTokenizer

    tokenizer = from_pretrained(AutoTokenizer, name, _knows_words)
    if not _knows_words(tokenizer):
        raise RlcError(f"{name} has no tokenizer")
    return tokenizer


def _knows_words(tokenizer: Any) -> bool:
    """With only a model's config at hand, transformers makes a tokenizer that knows just its special tokens."""
    return len(tokenizer) > len(set(tokenizer.all_special_ids)) + 1
