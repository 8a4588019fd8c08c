"""Starting a word embedding from pretrained vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from rl_compress.console import notice
from rl_compress.data.lines import read_lines
from rl_compress.errors import RlcError
from rl_compress.text.parser_install import find_parser

_DEVIATION = 0.5


def copy_vectors(source: str, words: Sequence[str], weight: Tensor) -> None:
    """`weight` is [words, size]. Longer vectors are reduced to their principal components."""
    found = _from_text_file(Path(source), words) if Path(source).is_file() else _from_spacy(source, words)
    if not found:
        raise RlcError(f"{source} has no vector for any word of the data")
    vectors = torch.from_numpy(np.stack(list(found.values())))
    size = weight.shape[1]
    if vectors.shape[1] > size:
        vectors = vectors - vectors.mean(0)
        vectors = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -size:]
    with torch.no_grad():
        weight[list(found), : vectors.shape[1]] = vectors * _DEVIATION / vectors.square().mean().sqrt().clamp(min=1e-6)
    notice(f"Word vectors: {len(found):,} of {len(words):,} words from {source}")


def _from_text_file(path: Path, words: Sequence[str]) -> dict[int, np.ndarray]:
    """A word and its numbers on each line, as in GloVe; a word2vec header line is skipped."""
    rows = {word: row for row, word in enumerate(words)}
    found: dict[int, np.ndarray] = {}
    size = 0
    for number, line in enumerate(read_lines(path), 1):
        cells = line.rstrip().split(" ")
        if not line.strip() or (number == 1 and len(cells) == 2 and cells[0].isdigit()):
            continue
        size = size or len(cells) - 1
        if len(cells) <= size or not size:
            raise RlcError(f"{path}, line {number}: expected a word and {size or 'its'} numbers")
        row = rows.get(" ".join(cells[:-size]).lower())
        if row is not None and row not in found:
            try:
                found[row] = np.array(cells[-size:], dtype=np.float32)
            except ValueError as error:
                raise RlcError(f"{path}, line {number}: {error}") from error
    return found


def _from_spacy(name: str, words: Sequence[str]) -> dict[int, np.ndarray]:
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(find_parser(name) / "vocab", exclude=["lookups"])
    return {row: np.asarray(vocab.get_vector(word)) for row, word in enumerate(words) if vocab.has_vector(word)}
