"""Compresses a Parquet dataset with Ray Data, on this machine or on the cluster that RAY_ADDRESS names.

pip install "ray[data]"
python examples/ray_data.py articles.parquet short/ --workers 4 --max-words 12

Every machine needs rl-compress and the model. Rows keep their columns, but may change their order.
"""

import argparse
from pathlib import Path

import pyarrow
import ray

import rl_compress


class Compress:
    """Each of Ray's workers makes one, and so loads the model once."""

    def __init__(self, model, column, options):
        self.compressor, self.column, self.options = rl_compress.load(model), column, options

    def __call__(self, table):
        results = list(self.compressor.compress(table[self.column].to_pylist(), **self.options))
        for name, field, kind in (
            ("compression", "text", pyarrow.string()),
            ("status", "status", pyarrow.string()),
            ("confidence", "confidence", pyarrow.float64()),
        ):
            table = table.append_column(name, pyarrow.array([getattr(each, field) for each in results], kind))
        return table


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path, help="A Parquet file, or a folder of them.")
    parser.add_argument("out", type=Path, help="A folder.")
    parser.add_argument("--column", default="text")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--max-words", type=int)
    parser.add_argument("--workers", type=int, default=1, help="Leave a core for reading and writing.")
    arguments = parser.parse_args()

    ray.data.read_parquet(str(arguments.source.resolve())).map_batches(
        Compress,
        fn_constructor_args=(arguments.model, arguments.column, {"max_words": arguments.max_words}),
        batch_format="pyarrow",
        batch_size=512,
        compute=ray.data.ActorPoolStrategy(size=arguments.workers),
    ).write_parquet(str(arguments.out.resolve()))


if __name__ == "__main__":
    main()
