"""Holds a library and the models, and is all that a front end talks to."""

import functools
import logging
import threading
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rag.answer import Answer, Event
from rag.answering.turn import Request
from rag.conversation import Conversation
from rag.errors import CitewellError
from rag.library import AddReport, Library
from rag.models.embedder import load_embedder
from rag.models.llm import LanguageModel, open_llm
from rag.models.presets import preset_of
from rag.models.rescorer import load_rescorer
from rag.models.runtime import give_way
from rag.paper import Filters, Paper
from rag.progress import Progress, silent
from rag.retrieval.finder import Finder
from rag.retrieval.search import Mode, SearchResult
from rag.settings import Settings
from rag.starter import open_starter

if TYPE_CHECKING:
    from rag.answering.chain import AnswerChain
    from rag.answering.check import Finding
    from rag.answering.signals import Sensors
    from rag.answering.verify import Verifier

_log = logging.getLogger("citewell")
_RETRY_SECONDS = 30
_CHECKED_PAPERS = 5


class Engine:
    """Cheap to make: models load when first used. Safe to use from many threads."""

    def __init__(
        self, settings: Settings, *, create: bool = False, progress: Progress = silent
    ) -> None:
        self.settings, self.progress = settings, progress
        self._lock = threading.RLock()
        self._own: Library | None = None
        self._starter: Library | None = None
        self._starter_only = False
        self._may_use_starter = settings.library is None or create
        self._llms: dict[str, LanguageModel | None] = {}
        self._indexer: threading.Thread | None = None
        self._serving = False
        self._stop = threading.Event()
        if create or settings.library is not None:
            self._own = Library.open(settings.library_folder, settings, create=create)

    @classmethod
    def on_starter(cls, settings: Settings, *, progress: Progress = silent) -> Self:
        engine = cls(settings.model_copy(update={"library": None}), progress=progress)
        engine._starter_only = True
        return engine

    def own_library(self) -> Library:
        """The user's library, never the starter corpus. The default one is made if need be."""
        with self._lock:
            if self._own is None:
                self._own = Library.open(self.settings.library_folder, self.settings, create=True)
            return self._own

    @property
    def using_starter(self) -> bool:
        if self._starter_only or not self._may_use_starter:
            return self._starter_only
        exists = self._own is not None or Library.exists(self.settings.library_folder)
        return not exists or not len(self.own_library())

    @property
    def library(self) -> Library:
        """The library in use: the starter corpus while the user's is empty."""
        if not self.using_starter:
            return self.own_library()
        with self._lock:
            if self._starter is None:
                self._starter = open_starter(self.settings, with_dropped=not self._starter_only)
            return self._starter

    @functools.cached_property
    def sensors(self) -> "Sensors":
        from rag.answering.signals import Sensors

        return Sensors(self.settings)

    @functools.cached_property
    def verifier(self) -> "Verifier":
        from rag.answering.verify import Verifier

        return Verifier(self.settings)

    @property
    def multilingual(self) -> bool:
        return preset_of(self.settings).multilingual

    def close(self) -> None:
        self._stop.set()
        if indexer := self._indexer:
            indexer.join()
        for library in (self._own, self._starter):
            if library is not None:
                library.close()

    def add(
        self,
        paths: Sequence[Path],
        *,
        columns: Mapping[str, str] | None = None,
        index: bool = True,
        progress: Progress = silent,
    ) -> AddReport:
        from rag.readers import read_paths

        records = read_paths(paths, columns=columns)
        if index:
            load_embedder(self.settings).load(progress)
        return self.own_library().add(records, index=index, progress=progress)

    def index_in_background(self) -> None:
        """Fill in pending vectors, those of papers added meanwhile too. Returns at once."""
        with self._lock:
            self._serving = True
            if self._indexer is None:
                self._indexer = threading.Thread(target=self._index, name="index", daemon=True)
                self._indexer.start()

    def _index(self) -> None:
        give_way()
        try:
            while True:
                self.library.index(stop=self._stop)
                with self._lock:
                    if self._stop.is_set() or not self.library.pending():
                        self._indexer = None
                        return
        except CitewellError as error:
            _log.warning("Indexing stopped: %s", error)
            self._stop.wait(_RETRY_SECONDS)
            self._indexer = None

    def warm_up(self) -> None:
        """Load the models that find evidence, and start Chroma."""
        finder = self.finder()
        self.sensors.load(self.progress)
        if finder.rescorer:
            finder.rescorer.encoder.load(self.progress)
        _ = self.chain
        finder.library.dense_search(finder.library.embedder.embed_query("research"), 1)

    def llm(self, spec: str | None = None) -> LanguageModel | None:
        spec = spec or self.settings.llm
        with self._lock:
            if spec not in self._llms:
                self._llms[spec] = open_llm(self.settings, spec)
            return self._llms[spec]

    def finder(self) -> Finder:
        """Search over the library in use, whose index is mended first if it needs that."""
        library = self.library
        load_embedder(self.settings).load(self.progress)
        if self._indexer is None and library.needs_index():
            self._mend_index(library)
        return Finder(library, load_rescorer(self.settings), self.progress)

    def _mend_index(self, library: Library) -> None:
        pending = library.pending()
        if self._serving:
            self.index_in_background()
        elif library is self._starter:
            library.index(self.progress)
        # What an interrupted `add` left is for the next `add`: a question must not wait for it.
        elif not pending or (pending == len(library) and library.has_other_vectors()):
            with suppress(CitewellError):  # Searches scan the stored vectors instead.
                library.index(self.progress, wait=False)

    def search(
        self,
        query: str,
        *,
        k: int = 10,
        mode: Mode = "hybrid",
        filters: Filters = Filters(),
        conversation: Conversation = Conversation(),
    ) -> SearchResult:
        finder = self.finder()
        return finder.search(query, k=k, mode=mode, filters=filters, conversation=conversation)

    @functools.cached_property
    def chain(self) -> "AnswerChain":
        from rag.answering.chain import AnswerChain

        return AnswerChain(self)

    def stream(self, question: str, **options: Any) -> Generator[Event, None, None]:
        """Options are the fields of Request. Closing the stream stops the LLM."""
        return self.chain.stream(Request(question, **options))

    def ask(self, question: str, **options: Any) -> Answer:
        return self.chain.invoke(Request(question, **options)).answer

    def check(self, text: str, *, filters: Filters = Filters()) -> list["Finding"]:
        """For each sentence of a draft, the papers that support or contradict it."""
        from rag.answering.check import check_draft

        def search(sentence: str) -> Sequence[Paper]:
            return self.search(sentence, k=_CHECKED_PAPERS, filters=filters).papers

        return check_draft(text, search, self.verifier, self.progress)

    def replay(self, history: Sequence[str], filters: Filters = Filters()) -> Conversation:
        """The conversation after these user messages."""
        conversation = Conversation()
        for question in filter(str.strip, history):
            request = Request(question, conversation, filters, llm="none")
            conversation = self.chain.invoke(request).conversation
        return conversation
