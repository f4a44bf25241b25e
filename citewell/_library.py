"""The public face of the engine."""

import os
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Literal, Self

from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable
from langsmith import tracing_context

from citewell._chain import answer_chain, checked_history
from rag.answer import Answer, Done, Event
from rag.answering.check import Finding
from rag.engine import Engine
from rag.errors import UsageError
from rag.history import Histories
from rag.library import AddReport
from rag.library import Library as Store
from rag.paper import Filters, Paper
from rag.retrieval.retriever import PaperRetriever
from rag.settings import load_settings


def open_library(
    folder: str | os.PathLike[str] | None = None, *, create: bool = False, **settings: Any
) -> "Library":
    """Open the library in `folder`, or else the one that the `citewell` command uses.

    Other keywords are settings, such as `llm="none"`. They win over `CITEWELL_*` variables and
    the settings file. No model is loaded until it is needed.
    """
    if "library" in settings:
        raise UsageError("Give the library's folder as the first argument.")
    loaded = load_settings(library=folder, **settings)
    if create:
        # Made here, because an engine that makes a library answers from the starter corpus.
        Store.open(loaded.library_folder, loaded, create=True).close()
    return Library(Engine(loaded))


class Library:
    """Papers to search and ask. Get one from `open_library`. Safe to use from many threads."""

    def __init__(self, _engine: Engine, /) -> None:
        self._engine = _engine
        self._histories = Histories(_engine)

    def __len__(self) -> int:
        return len(self._engine.library)

    def __bool__(self) -> bool:
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.close()

    def add(
        self, *paths: str | os.PathLike[str], columns: Mapping[str, str] | None = None
    ) -> AddReport:
        """Read files and folders, and return when all is indexed."""
        if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
            raise UsageError('Name each file or folder: add("one.bib", "two.ris") or add(*paths).')
        return self._engine.add([Path(path).expanduser() for path in paths], columns=columns)

    def get(self, identifier: str) -> Paper | None:
        """A paper by its id, DOI, arXiv id or OpenReview id."""
        return self._engine.library.by_identifier(identifier)

    def search(
        self,
        query: str,
        *,
        k: int = 10,
        mode: Literal["hybrid", "dense", "keyword"] = "hybrid",
        filters: Filters = Filters(),
    ) -> list[Paper]:
        """Up to `k` papers, the best first."""
        return list(self._engine.search(query, k=k, mode=mode, filters=filters).papers)

    def ask(
        self, question: str, *, history: Sequence[str] = (), filters: Filters = Filters()
    ) -> Answer:
        """A cited answer. `history` is the earlier questions of the conversation, oldest first."""
        *_, done = self.stream(question, history=history, filters=filters)
        assert isinstance(done, Done)
        return done.answer

    def stream(
        self, question: str, *, history: Sequence[str] = (), filters: Filters = Filters()
    ) -> Generator[Event, None, None]:
        """Evidence, any Draft and Checked events, then Done. Closing the stream stops the LLM."""
        events = self._histories.stream(question, checked_history(history), filters)
        with closing(events):
            while True:
                # Tracing that a shell turned on for other work would send the question away.
                with tracing_context(enabled=False):
                    event = next(events, None)
                if event is None:
                    return
                yield event

    def check(self, text: str, *, filters: Filters = Filters()) -> list[Finding]:
        """For each sentence of a draft, the passages that support or contradict it."""
        return self._engine.check(text, filters=filters)

    def as_retriever(
        self,
        *,
        k: int = 5,
        mode: Literal["hybrid", "dense", "keyword"] = "hybrid",
        filters: Filters = Filters(),
    ) -> BaseRetriever:
        """`search` as a LangChain retriever: one document a paper, holding its abstract."""
        return PaperRetriever(finder=self._engine.finder, k=k, mode=mode, filters=filters)

    def as_chain(self, *, filters: Filters = Filters()) -> Runnable[Any, Answer]:
        """`ask` as a LangChain runnable. It takes a question, or `question` and `history` keys."""
        return answer_chain(self._histories, filters)
