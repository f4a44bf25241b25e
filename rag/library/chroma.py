"""Keeps a Chroma collection equal to the stored vectors, wherever that collection lives."""

import itertools
import secrets
import threading
from contextlib import AbstractContextManager
from dataclasses import astuple, dataclass, replace
from typing import Protocol

from rag.library.database import Connection, Database
from rag.library.scan import blocks_between
from rag.library.vectors import Shelf, Vectors
from rag.progress import Progress

# A write that is not flushed is replayed by every process that opens the collection, so each
# batch is flushed: two is the lowest threshold that Chroma takes.
HNSW = {"space": "cosine", "ef_search": 400, "sync_threshold": 2}
BATCH = 5000
# Chroma never frees a deleted vector, so past this share of them a rebuild is due.
_MOST_DEAD = 0.3


@dataclass(frozen=True)
class State:
    """The store's record of a collection. `stamp` names its last whole write, or is None."""

    embedder: int
    place: str
    name: str
    stamp: str | None = None
    last_chunk: int = 0
    last_drop: int = 0
    written: int = 0

    def covers(self, shelf: Shelf) -> bool:
        same = (self.last_chunk, self.last_drop) == (shelf.last_chunk, shelf.last_drop)
        return same and self.stamp is not None


class Writer(Protocol):
    def add(self, ids: list[str], vectors: Vectors) -> None: ...
    def delete(self, ids: list[str]) -> None: ...


class Backend(Protocol):
    """Embedded Chroma or a server. Failures are CitewellErrors."""

    @property
    def place(self) -> str: ...

    @property
    def is_cold(self) -> bool:
        """Whether this process has yet to pay for starting Chroma, which takes seconds."""

    def intact(self, state: State, *, thorough: bool = False) -> bool:
        """Whether the collection is as the write named by the stamp left it."""

    def nearest(self, state: State, vector: Vectors, n: int) -> dict[int, float] | None:
        """Chunk numbers and their cosines, or None if the collection cannot serve now."""

    def writing(self, state: State, *, fresh: bool, size: int) -> AbstractContextManager[Writer]:
        """Takes about `size` bytes of vectors, and stamps the collection if all goes well."""

    def discard(self, state: State) -> None: ...
    def close(self) -> None: ...


def state_of(connection: Connection, shelf: int, place: str) -> State | None:
    sql = "SELECT * FROM chroma WHERE embedder = ? AND place = ?"
    row = connection.execute(sql, (shelf, place)).fetchone()
    return State(*row) if row else None


def sync(
    database: Database,
    backend: Backend,
    shelf: Shelf,
    progress: Progress,
    stop: threading.Event,
    *,
    rebuild: bool = False,
) -> None:
    """Bring the collection up to `shelf`. The caller holds that embedder's indexing lock."""
    with database.read() as connection:
        old = state_of(connection, shelf.number, backend.place)
    if old and old.stamp and not rebuild and backend.intact(old, thorough=True):
        if old.covers(shelf):
            return
        if shelf.chunks >= old.written * (1 - _MOST_DEAD):
            _write(database, backend, old, shelf, progress, stop)
            return
    if old:
        backend.discard(old)
    name = f"citewell-{shelf.number}-{secrets.token_hex(8)}"
    empty = State(shelf.number, backend.place, name, last_drop=shelf.last_drop)
    _write(database, backend, empty, shelf, progress, stop)


def _write(
    database: Database,
    backend: Backend,
    state: State,
    shelf: Shelf,
    progress: Progress,
    stop: threading.Event,
) -> None:
    fresh = state.stamp is None
    _save(database, replace(state, stamp=None))
    state = replace(state, stamp=secrets.token_hex(8))
    done = 0
    with database.connection() as connection:
        span = (shelf.number, state.last_chunk, shelf.last_chunk)
        total, half_size = connection.execute(
            """SELECT count(*), total(length(vectors.vector))
            FROM chunks CROSS JOIN vectors ON vectors.number = chunks.vector
            WHERE chunks.embedder = ? AND chunks.number > ? AND chunks.number <= ?""",
            span,
        ).fetchone()
        with backend.writing(state, fresh=fresh, size=int(2 * half_size)) as writer:
            dropped = connection.execute(
                """SELECT CAST(chunk AS TEXT) FROM dropped_chunks
                WHERE embedder = ? AND number > ? AND number <= ? AND chunk <= ?""",
                (shelf.number, state.last_drop, shelf.last_drop, state.last_chunk),
            )
            while ids := [row[0] for row in itertools.islice(dropped, BATCH)]:
                writer.delete(ids)
            reached = shelf.last_chunk
            for block in blocks_between(connection, *span, BATCH):
                if stop.is_set():
                    reached = int(block.chunks[0]) - 1
                    break
                progress("Writing the vector index", done, total)
                writer.add([str(chunk) for chunk in block.chunks.tolist()], block.vectors)
                done += len(block.chunks)
    written = state.written + done
    _save(database, replace(state, last_chunk=reached, last_drop=shelf.last_drop, written=written))
    if total:
        progress("Writing the vector index", done, total)


def _save(database: Database, state: State) -> None:
    with database.write() as connection:
        sql = "INSERT OR REPLACE INTO chroma VALUES (?, ?, ?, ?, ?, ?, ?)"
        connection.execute(sql, astuple(state))
