"""Compressing batches of records, here or in worker processes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from rl_compress.compression import Compression, left_whole
from rl_compress.data.records import Record
from rl_compress.errors import RlcError

if TYPE_CHECKING:
    from rl_compress.api import Compressor


@dataclass(frozen=True)
class CompressJob:
    """Plain values, so that it can be sent to a worker, which then loads the model once."""

    model: dict[str, Any]  # the arguments of `load`
    request: dict[str, Any]  # those of `compress`
    run_id: float  # tells this command's model from one that an earlier command loaded from the same path
    reads_options: bool = False  # a record's own `options` override the request

    def __call__(self, records: Sequence[Record]) -> list[Compression]:
        compressor = _loaded(self.run_id, **self.model)
        if not self.reads_options:
            return self._with(compressor, records, self.request)
        compressor.compress([], **self.request)  # a bad flag is no fault of a record
        groups: dict[str, list[int]] = {}
        for index, record in enumerate(records):
            groups.setdefault(json.dumps(record.fields.get("options"), sort_keys=True), []).append(index)
        results: dict[int, Compression] = {}
        for indices in groups.values():
            results.update(zip(indices, self._with_own_options(compressor, [records[i] for i in indices]), strict=True))
        return [results[index] for index in range(len(records))]

    def _with(self, compressor: "Compressor", records: Sequence[Record], request: dict[str, Any]) -> list[Compression]:
        results = compressor.compress([record.text for record in records if not record.error], **request)
        return [left_whole(r.text, "error", r.error) if r.error else next(results) for r in records]

    def _with_own_options(self, compressor: "Compressor", records: Sequence[Record]) -> list[Compression]:
        """They all have the same."""
        options = records[0].fields.get("options")
        try:
            if not isinstance(options, dict | None) or {"share_limit", "batch_size", "text"} & set(options or ()):
                raise RlcError("`options` must be an object of options for this record alone")
            request = {name: value for name, value in (self.request | (options or {})).items() if value is not None}
            compressor.compress([], **request)
        except RlcError as error:
            return [left_whole(record.text, "error", record.error or str(error)) for record in records]
        return self._with(compressor, records, request)


@lru_cache(maxsize=1)
def _loaded(_run_id: float, **model: Any) -> "Compressor":
    from rl_compress.api import load

    return load(**model)
