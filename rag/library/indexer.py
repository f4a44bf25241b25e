"""Fills in vectors and updates Chroma, alongside any other process that does the same."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from filelock import Timeout

from rag.errors import CitewellError
from rag.library import chroma, vectors
from rag.library.database import Database, column, explained, lock, meta
from rag.library.vectors import Embedding, Shelf
from rag.progress import Progress

EMBEDDING_STAGE = "Embedding papers"
_POLL_SECONDS = 0.25
_GRACE_SECONDS = 2


@dataclass(frozen=True)
class Indexer:
    """One indexer at a time leads for each embedder: it embeds all that is pending."""

    database: Database
    backend: chroma.Backend
    embedder: Embedding
    progress: Progress
    stop: threading.Event

    def index(self, *, wait: bool = True, rebuild: bool = False) -> None:
        shelf = vectors.register(self.database, self.embedder)
        while not self._lead(shelf, _POLL_SECONDS if wait else 0, rebuild=rebuild):
            if self.stop.is_set() or not wait:
                return
            self.progress("Waiting for another indexer", 0, None)

    def index_own(self, batches: Iterable[list[int]]) -> None:
        """Index everything or, if another is at it, embed these papers and leave it the rest."""
        shelf = vectors.register(self.database, self.embedder)
        if self._lead(shelf, 0):
            return
        done = 0
        for numbers in batches:
            done += vectors.embed(self.database, self.embedder, shelf, numbers)
            self.progress("Embedding beside another indexer", done, None)
        self._lead(shelf, _GRACE_SECONDS)

    def _lead(self, shelf: int, wait: float, *, rebuild: bool = False) -> bool:
        with _leading(self.database, shelf, wait) as leads:
            while leads and not self.stop.is_set():
                self._embed_pending(shelf)
                held, _ = self._look()
                if self.stop.is_set():
                    break
                chroma.sync(
                    self.database, self.backend, held, self.progress, self.stop, rebuild=rebuild
                )
                rebuild = False
                if self._look() == (held, 0):
                    break
            return leads

    def _embed_pending(self, shelf: int) -> None:
        held, pending = self._look()
        if not pending:
            return
        done = 0
        self.progress(EMBEDDING_STAGE, done, pending)
        for numbers in vectors.pending_batches(self.database, shelf):
            if self.stop.is_set():
                return
            done += vectors.embed(self.database, self.embedder, shelf, numbers)
            self.progress(EMBEDDING_STAGE, done, done + self._look()[1])
        if held.last_drop:
            with self.database.write() as connection:
                vectors.forget_unused(connection, shelf)

    def _look(self) -> tuple[Shelf, int]:
        with self.database.read() as connection:
            held = vectors.shelf_of(connection, self.embedder.fingerprint)
            return held, meta(connection, "papers") - held.papers


def pass_on_removals(database: Database, backend: chroma.Backend, progress: Progress) -> None:
    """Update the collections that lack nothing but removals, where that means no waiting."""
    with database.read() as connection:
        fingerprints = column(connection, "SELECT fingerprint FROM embedders")
        numbers = [vectors.shelf_of(connection, name).number for name in fingerprints]
    for fingerprint, number in zip(fingerprints, numbers, strict=True):
        # The removal is done either way, and the next indexing makes up for a failure here.
        with suppress(CitewellError), _leading(database, number, 0) as leads:
            with database.read() as connection:
                shelf = vectors.shelf_of(connection, fingerprint)
                state = chroma.state_of(connection, number, backend.place)
            if leads and state and state.stamp and state.last_chunk == shelf.last_chunk:
                chroma.sync(database, backend, shelf, progress, threading.Event())


def forget_other_embedders(database: Database, backend: chroma.Backend, keep: int) -> None:
    with database.read() as connection:
        others = column(connection, "SELECT number FROM embedders WHERE number != ?", keep)
    for number in others:
        with _leading(database, number, 0) as leads:
            if not leads:
                continue
            with database.write() as connection:
                state = chroma.state_of(connection, number, backend.place)
                for table in ("chunks", "vectors", "dropped_chunks", "chroma"):
                    connection.execute(f"DELETE FROM {table} WHERE embedder = ?", (number,))
                connection.execute("DELETE FROM embedders WHERE number = ?", (number,))
            if state:
                backend.discard(state)


@contextmanager
def _leading(database: Database, shelf: int, wait: float) -> Iterator[bool]:
    held = lock(database.folder, f"index-{shelf}")
    with explained(database.folder), suppress(Timeout):
        held.acquire(wait)
    try:
        yield held.is_locked
    finally:
        held.release()
