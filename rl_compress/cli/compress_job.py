"""Compressing batches of records, here or in worker processes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from rl_compress.compression import Compression, left_whole
from rl_compress.data.records import Record

if TYPE_CHECKING:
    from rl_compress.api import Compressor


@dataclass(frozen=True)
class CompressJob:
    """Plain values, so that it can be sent to a worker, which then loads the model once."""

    model: dict[str, Any]  # the arguments of `load`
    request: dict[str, Any]  # those of `compress`
    run_id: float  # tells this command's model from one that an earlier command loaded from the same path

    def __call__(self, records: Sequence[Record]) -> list[Compression]:
        compressor = _loaded(self.run_id, **self.model)
        results = compressor.compress([record.text for record in records if not record.error], **self.request)
        return [left_whole(r.text, "error", r.error) if r.error else next(results) for r in records]


@lru_cache(maxsize=1)
def _loaded(_run_id: float, **model: Any) -> "Compressor":
    from rl_compress.api import load

    return load(**model)
