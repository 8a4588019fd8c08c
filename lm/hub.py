"""Loading from Hugging Face, quietly and with a one-line error."""

from typing import Any

from rl_compress.errors import RlcError


def from_pretrained(kind: Any, name: str) -> Any:
    """`kind` is an Auto class of transformers, and `name` a model's name or folder."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return kind.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise RlcError(f"cannot load {name} from Hugging Face or from disk: {str(error).splitlines()[0]}") from error
