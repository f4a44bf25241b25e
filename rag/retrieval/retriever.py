"""citewell's search as a LangChain retriever."""

import asyncio
from collections.abc import Callable
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from pydantic import SkipValidation

from rag.conversation import Conversation
from rag.library import Library
from rag.paper import Filters
from rag.retrieval.finder import Finder
from rag.retrieval.search import Hit, Mode
from rag.retrieval.understand import Query


class PaperRetriever(BaseRetriever):
    """One document a paper: its abstract, with its other fields and `score` as metadata."""

    finder: SkipValidation[Callable[[], Finder]]
    k: int = 5
    mode: Mode = "hybrid"
    filters: SkipValidation[Filters] = Filters()

    def _get_relevant_documents(
        self, query: str, *, k: int | None = None, understood: Query | None = None, **_: Any
    ) -> list[Document]:
        finder = self.finder()
        understood = understood or finder.understand(query, Conversation(), self.filters)
        hits = finder.rank(understood, self.k if k is None else k, self.mode)
        return [_document(hit) for hit in hits]

    async def _aget_relevant_documents(self, query: str, **options: Any) -> list[Document]:
        return await asyncio.to_thread(self._get_relevant_documents, query, **options)


def _document(hit: Hit) -> Document:
    metadata = hit.paper.to_json() | {"score": hit.score, "similarity": hit.similarity}
    del metadata["abstract"]
    return Document(hit.paper.abstract, id=hit.paper.id, metadata=metadata)


def hits_of(documents: list[Document], library: Library) -> list[Hit]:
    found = {document.metadata["id"]: document.metadata for document in documents}
    return [
        Hit(paper, found[paper.id]["score"], found[paper.id]["similarity"])
        for paper in library.get_many(list(found))
    ]
