"""Sentence compression by deletion, learned by reinforcement learning.

>>> import rl_compress
>>> rl_compress.load().compress("Officials said on Monday that the old bridge will close.", max_words=5).text
"""

from typing import TYPE_CHECKING, Any

from rl_compress.compression import Compression
from rl_compress.errors import RlcError

if TYPE_CHECKING:
    from rl_compress.api import Compressor, load

__version__ = "0.1.0"
__all__ = ["Compression", "Compressor", "RlcError", "load"]


def __getattr__(name: str) -> Any:
    """The API imports NumPy and the rules, which `rlc --help` must not wait for."""
    if name in __all__:
        from rl_compress import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
