"""Parquet files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from rl_compress.data.tables import Row
from rl_compress.errors import RlcError

_BATCH_ROWS = 4096


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as stream:
        try:
            yield pq.ParquetFile(stream)
        except (pa.ArrowException, OSError) as error:
            raise RlcError(f"{path} is damaged, or is not a Parquet file ({error})") from error


def parquet_rows(path: Path) -> Iterator[Row]:
    """The column names, as row 0, and then every row."""
    with _opened(path) as file:
        yield Row(0, file.schema_arrow.names)
        batches = ([column.to_pylist() for column in batch.columns] for batch in file.iter_batches(_BATCH_ROWS))
        rows = (cells for columns in batches for cells in zip(*columns, strict=True))
        yield from (Row(number, cells, "a row") for number, cells in enumerate(rows, 1))


def write_parquet(target: IO[bytes], columns: Mapping[str, Sequence[Any]], source: Path | None) -> None:
    """With a `source`, its own columns come first, with their types."""
    table = pa.table({name: _array(name, values) for name, values in columns.items()})
    if not source:
        pq.write_table(table, target)
        return
    with _opened(source) as file:
        schema, done = pa.schema([*file.schema_arrow, *table.schema], file.schema_arrow.metadata), 0
        with pq.ParquetWriter(target, schema) as writer:
            for batch in file.iter_batches():
                writer.write_table(pa.table([*batch.columns, *table.slice(done, len(batch)).columns], schema))
                done += len(batch)


def _array(name: str, values: Sequence[Any]) -> pa.Array:
    """A blank cell among numbers or dates is null."""
    is_text = all(isinstance(value, str | None) for value in values)
    try:
        return pa.array(values if is_text else [None if value == "" else value for value in values])
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise RlcError(f"Parquet cannot hold the values of {name} in one column ({error}); write JSON Lines") from error
