"""A document compressor for LangChain. It needs the extra of that name."""

from collections.abc import Callable, Sequence
from functools import cached_property

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document

import rl_compress


class RlCompressor(BaseDocumentCompressor):
    """Keeps what bears on the query. The documents share any limit, and one with nothing left is dropped."""

    model: str = "bundled"
    ratio: float | None = None
    max_words: int | None = None
    max_chars: int | None = None
    max_tokens: int | None = None
    tokenizer: str | Callable[[str], int] | None = None
    keep: Sequence[str] = ()
    protect: Sequence[str] = ()
    style: str | None = None

    @cached_property
    def _compressor(self) -> "rl_compress.Compressor":
        return rl_compress.load(self.model)

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        options = {name: getattr(self, name) for name in RlCompressor.model_fields if name != "model"}
        is_shared = bool(query.strip() or self.max_words or self.max_chars or self.max_tokens)
        texts = [document.page_content for document in documents]
        results = self._compressor.compress(texts, query=query, share_limit=is_shared, **options)
        return [
            Document(result.text, id=document.id, metadata=document.metadata | {"rlc_status": result.status})
            for document, result in zip(documents, results, strict=True)
            if result.text.strip()
        ]
