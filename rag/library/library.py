"""The one object through which the rest of citewell reads and changes a library."""

import functools
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from rag.errors import CitewellError
from rag.library import chroma, indexer, ingest, names, records, scan, vectors
from rag.library.catalog import EVERY, Catalog, ids_of
from rag.library.chroma_folder import ChromaFolder
from rag.library.database import FILE_NAME, Database, column, explained, raise_meta
from rag.library.dense import DenseSearch
from rag.library.ingest import AddReport
from rag.library.schema import FORMAT_VERSION
from rag.library.vectors import Embedding, Shelf, Vectors
from rag.paper import Filters, Paper, Skipped
from rag.progress import Progress, silent
from rag.settings import Settings

_BLOCK_PAPERS = 4096
_REMOVALS_TO_A_COMMIT = 2000


class Library(Catalog):
    """Safe to use from many threads, while other processes use the same folder."""

    def __init__(
        self,
        database: Database,
        backend: chroma.Backend,
        settings: Settings,
        embedder: Embedding | None,
    ) -> None:
        super().__init__(database)
        self._backend = backend
        self._settings = settings
        self._given_embedder = embedder
        self._dense = DenseSearch(backend)

    @classmethod
    def open(
        cls,
        folder: Path,
        settings: Settings,
        *,
        create: bool = False,
        embedder: Embedding | None = None,
    ) -> Self:
        backend = _backend(folder, settings)
        with explained(folder):
            if create:
                folder.mkdir(parents=True, exist_ok=True)
            elif not cls.exists(folder):
                raise CitewellError(
                    f"There is no library in {folder}. Make one with `citewell add FILE`."
                )
        return cls(Database(folder), backend, settings, embedder)

    @staticmethod
    def exists(folder: Path) -> bool:
        with explained(folder):
            return (folder / FILE_NAME).is_file()

    def close(self) -> None:
        self._backend.close()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @functools.cached_property
    def embedder(self) -> Embedding:
        if self._given_embedder is not None:
            return self._given_embedder
        from rag.models.embedder import load_embedder

        return load_embedder(self._settings)

    @property
    def chroma_problem(self) -> str | None:
        """Why the Chroma server failed the last dense search, which was then done exactly."""
        return self._dense.problem

    def add(
        self, records: Iterable[Paper | Skipped], *, index: bool = True, progress: Progress = silent
    ) -> AddReport:
        """Papers are stored and found by keyword first. Vectors follow, unless `index` is off."""
        with ingest.running(self._database) as run:
            report = run.store(records, progress)
            if index and report.added + report.updated + report.unchanged:
                self._indexer(progress).index_own(run.newest_first(vectors.BATCH_PAPERS))
        return report

    def index(
        self, progress: Progress = silent, stop: threading.Event | None = None, *, wait: bool = True
    ) -> None:
        """Embed what is pending, and bring Chroma up to date or rebuild it.

        If another thread or process is already at it, wait for that, or else return at once.
        """
        if len(self):
            self._indexer(progress, stop).index(wait=wait)

    def needs_index(self) -> bool:
        """Whether `index` has work: pending papers, or a stale, damaged or missing Chroma."""
        return len(self) > 0 and (self.pending() > 0 or self._chroma_status(self._shelf()) == "due")

    def pending(self) -> int:
        """How many papers have no vectors from this embedder."""
        embedded = self._shelf().papers
        return max(len(self) - embedded, 0)

    def has_other_vectors(self) -> bool:
        """Whether some other embedder has vectors here, as after a change of embedder."""
        sql = "SELECT 1 FROM embedders WHERE chunks AND fingerprint != ?"
        fingerprint = self._fingerprint()
        with self._database.read() as connection:
            return bool(column(connection, sql, fingerprint))

    def remove(self, ids: Iterable[str]) -> int:
        """Returns how many papers went. Unknown ids are passed over."""
        wanted, removed = list(ids), 0
        for at in range(0, len(wanted), _REMOVALS_TO_A_COMMIT):
            with self._database.write() as connection:
                for id_ in wanted[at : at + _REMOVALS_TO_A_COMMIT]:
                    if number := records.number_of(connection, id_):
                        records.delete(connection, number)
                        raise_meta(connection, "generation")
                        removed += 1
        if removed:
            indexer.pass_on_removals(self._database, self._backend, silent)
        return removed

    def reindex(self, progress: Progress = silent) -> None:
        """Build every index anew from the store, and drop the vectors of other embedders."""
        progress("Rebuilding the keyword index", 0, len(self))
        with self._database.write() as connection:
            records.rebuild_keywords(connection)
        names.refresh(self._database, force=True)
        progress("Rebuilding the keyword index", len(self), len(self))
        if len(self):
            self._indexer(progress).index(rebuild=True)
            shelf = self._shelf().number
            indexer.forget_other_embedders(self._database, self._backend, keep=shelf)
            with self._database.write() as connection:
                vectors.forget_unused(connection, shelf)

    def info(self) -> dict[str, Any]:
        """Goes by the embedder's name, so that no model is downloaded for it."""
        with self._database.read() as connection:
            sql = "SELECT fingerprint FROM embedders WHERE name = ? ORDER BY last_chunk"
            known = column(connection, sql, self.embedder.name)
            shelf = vectors.shelf_of(connection, known[-1]) if known else Shelf()
        return {
            "folder": str(self.folder.resolve()),
            "format": FORMAT_VERSION,
            "papers": len(self),
            "pending": max(len(self) - shelf.papers, 0),
            "chunks": shelf.chunks,
            "embedder": self.embedder.name,
            "chroma": self._chroma_status(shelf) if shelf.chunks else "empty",
            "bytes": _size(self.folder),
            "sources": dict(self.values("source")),
        }

    def dense_search(
        self,
        vector: Vectors,
        k: int,
        filters: Filters = EVERY,
        *,
        exact: bool = False,
        hurried: bool = False,
    ) -> list[tuple[str, float]]:
        """Ids of the nearest papers, by the cosine of their best chunk.

        A first search that is `hurried` scans the vectors, if that beats starting Chroma.
        """
        fingerprint = self._fingerprint()
        with self._database.read() as connection:
            shelf = vectors.shelf_of(connection, fingerprint)
            allowed = self._numbers(connection, filters) if filters else None
            found = self._dense.nearest(
                connection, shelf, vector, k, allowed, exact=exact, hurried=hurried
            )
            ids = ids_of(connection, (number for number, _ in found))
        return [(ids[number], cosine) for number, cosine in found]

    def vectors(self, ids: Iterable[str]) -> dict[str, Vectors]:
        """Each paper's chunk vectors, a row a chunk. Pending and unknown papers are left out."""
        shelf = self._shelf().number
        with self._database.read() as connection:
            numbers = {id_: records.number_of(connection, id_) or 0 for id_ in ids}
            blocks = scan.blocks_of(connection, shelf, sorted(set(numbers.values())))
            found = {n: rows for block in blocks for n, rows in scan.by_paper(block).items()}
        return {id_: found[number] for id_, number in numbers.items() if number in found}

    def paper_vectors(self, filters: Filters = EVERY) -> Iterator[tuple[list[str], Vectors]]:
        """Blocks of ids and their papers' unit mean vectors. Pending papers are left out."""
        shelf = self._shelf().number
        with self._database.read() as connection:
            numbers = self._numbers(connection, filters)
        for at in range(0, len(numbers), _BLOCK_PAPERS):
            with self._database.read() as connection:
                some = numbers[at : at + _BLOCK_PAPERS].tolist()
                blocks = list(scan.blocks_of(connection, shelf, some))
                ids = ids_of(connection, some)
            for block in blocks:
                papers, starts = np.unique(block.papers, return_index=True)
                sums = np.add.reduceat(block.vectors, starts)
                lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12)
                yield [ids[number] for number in papers.tolist()], sums / lengths

    def _indexer(self, progress: Progress, stop: threading.Event | None = None) -> indexer.Indexer:
        stop = stop or threading.Event()
        return indexer.Indexer(self._database, self._backend, self.embedder, progress, stop)

    def _fingerprint(self) -> str:
        """Asking the embedder may download it, which is needless while there are no vectors."""
        with self._database.read() as connection:
            embedded = column(connection, "SELECT 1 FROM embedders WHERE chunks")
        return self.embedder.fingerprint if embedded else ""

    def _shelf(self) -> Shelf:
        fingerprint = self._fingerprint()
        with self._database.read() as connection:
            return vectors.shelf_of(connection, fingerprint)

    def _chroma_status(self, shelf: Shelf) -> str:
        with self._database.read() as connection:
            state = chroma.state_of(connection, shelf.number, self._backend.place)
        try:
            current = state and state.covers(shelf) and self._backend.intact(state)
        except CitewellError:
            return "unreachable"
        return "current" if current else "due"


def _backend(folder: Path, settings: Settings) -> chroma.Backend:
    if not settings.chroma_url:
        return ChromaFolder(folder)
    from rag.library.chroma_server import ChromaServer

    token = settings.chroma_token.get_secret_value() if settings.chroma_token else None
    return ChromaServer(settings.chroma_url, token, settings.chroma_timeout)


def _size(folder: Path) -> int:
    total = 0
    for path in [*folder.glob(f"{FILE_NAME}*"), *folder.glob("chroma/**/*")]:
        with suppress(OSError):  # An indexer may delete it meanwhile.
            total += path.stat().st_size
    return total
