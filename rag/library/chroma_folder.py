"""Embedded Chroma. It is not made for several processes, so every use of it holds a file lock."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import Timeout

from rag.errors import CitewellError
from rag.library import manifest
from rag.library.chroma import HNSW, State, Writer
from rag.library.database import disk_full, explained, lock
from rag.library.vectors import Vectors
from rag.privacy import disable_telemetry

_COLLECTION = "chunks"
_READER_WAIT_SECONDS = 2
_SPARE_BYTES = 20_000_000
# Chroma searches as widely as it is asked for neighbours, and a larger graph needs a wider search.
_VECTORS_A_NEIGHBOUR = 1000


@dataclass(frozen=True)
class _Handle:
    stamp: str | None
    client: Any
    collection: Any

    def add(self, ids: list[str], vectors: Vectors) -> None:
        size = self.client.get_max_batch_size()
        for at in range(0, len(ids), size):
            self.collection.add(ids=ids[at : at + size], embeddings=vectors[at : at + size])

    def delete(self, ids: list[str]) -> None:
        self.collection.delete(ids=ids)


# Chroma shares one state among all of a process's clients for a path, and refreshes it only when
# the last is closed. So there is one handle for each library and embedder, guarded by its lock.
_handles: dict[tuple[Path, int], _Handle] = {}


class ChromaFolder:
    place = "chroma"

    def __init__(self, library_folder: Path) -> None:
        self._library = library_folder.resolve()

    @property
    def is_cold(self) -> bool:
        return "chromadb" not in sys.modules

    def intact(self, state: State, *, thorough: bool = False) -> bool:
        folder = self._folder(state)
        if not manifest.is_sealed(folder, state.stamp):
            return False
        if not thorough and manifest.matches(folder, state.stamp, thorough=False):
            return True
        with explained(self._library):
            try:
                with self._locked(state.embedder, -1 if thorough else _READER_WAIT_SECONDS):
                    return manifest.matches(folder, state.stamp, thorough=thorough)
            except Timeout:
                return True  # A reader is opening it, and checks it first.

    def nearest(self, state: State, vector: Vectors, n: int) -> dict[int, float] | None:
        if not manifest.is_sealed(self._folder(state), state.stamp):
            return None
        _chromadb()  # Slow the first time, so not under the lock.
        try:
            with self._locked(state.embedder, _READER_WAIT_SECONDS):
                return self._query(state, vector, n)
        except OSError:  # The lock is taken, or the disk is full or read-only.
            return None

    @contextmanager
    def writing(self, state: State, *, fresh: bool, size: int) -> Iterator[Writer]:
        folder = self._folder(state)
        with explained(self._library), self._locked(state.embedder, -1):
            # Chroma does not report every failed write, so it must not run out of room.
            if shutil.disk_usage(self._library).free < 2 * size + _SPARE_BYTES:
                raise disk_full(self._library)
            self._release(state.embedder)
            if fresh:
                self._delete_all(state.embedder)
                folder.mkdir(parents=True)
            manifest.unseal(folder)
            try:
                with self._failures():
                    yield self._open(state, create=fresh)
            finally:
                self._release(state.embedder)
            if shutil.disk_usage(self._library).free < _SPARE_BYTES / 10:
                raise disk_full(self._library)
            manifest.seal(folder, str(state.stamp))

    def discard(self, state: State) -> None:
        with explained(self._library), self._locked(state.embedder, -1):
            self._release(state.embedder)
            self._delete_all(state.embedder)

    def close(self) -> None:
        for library, embedder in list(_handles):
            if library == self._library:
                with suppress(OSError), self._locked(embedder, _READER_WAIT_SECONDS):
                    self._release(embedder)

    def _query(self, state: State, vector: Vectors, n: int) -> dict[int, float] | None:
        folder = self._folder(state)
        if not manifest.is_sealed(folder, state.stamp):
            return None
        handle = _handles.get((self._library, state.embedder))
        if handle and handle.stamp != state.stamp:
            self._release(state.embedder)
            handle = None
        if not handle and not manifest.matches(folder, state.stamp, thorough=True):
            manifest.unseal(folder)
            return None
        try:
            with self._failures():
                if not handle:
                    handle = self._open(state, create=False)
                    # Merely opening writes to Chroma's database. Recorded before the slow first
                    # query, so that a kill during it does not look like damage.
                    manifest.seal(folder, str(state.stamp))
                wide = max(n, state.written // _VECTORS_A_NEIGHBOUR)
                found = handle.collection.query(vector[None], n_results=wide, include=["distances"])
        except CitewellError:
            self._release(state.embedder)
            manifest.unseal(folder)
            return None
        pairs = zip(found["ids"][0][:n], found["distances"][0][:n], strict=True)
        return {int(chunk): 1 - distance for chunk, distance in pairs}

    def _open(self, state: State, *, create: bool) -> _Handle:
        chromadb = _chromadb()
        settings = chromadb.Settings(
            _env_file=None,
            anonymized_telemetry=False,
            chroma_api_impl="chromadb.api.rust.RustBindingsAPI",
        )
        client = chromadb.PersistentClient(self._folder(state), settings)
        try:
            if create:
                collection = client.create_collection(
                    _COLLECTION, configuration={"hnsw": dict(HNSW)}, embedding_function=None
                )
            else:
                collection = client.get_collection(_COLLECTION, embedding_function=None)
        except BaseException:
            client.close()
            raise
        _handles[self._library, state.embedder] = _Handle(state.stamp, client, collection)
        return _handles[self._library, state.embedder]

    def _release(self, embedder: int) -> None:
        if handle := _handles.pop((self._library, embedder), None):
            handle.client.close()

    def _delete_all(self, embedder: int) -> None:
        for folder in (self._library / self.place).glob(f"citewell-{embedder}-*"):
            shutil.rmtree(folder, ignore_errors=True)

    def _folder(self, state: State) -> Path:
        return self._library / self.place / Path(state.name).name

    @contextmanager
    def _locked(self, embedder: int, seconds: float) -> Iterator[None]:
        with lock(self._library, f"chroma-{embedder}").acquire(seconds, poll_interval=0.005):
            yield

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # A Rust panic arrives as a BaseException whose class cannot be imported.
            if type(error).__module__.partition(".")[0] not in ("chromadb", "pyo3_runtime"):
                raise
            cause = " ".join(str(error).split())[:200]
            raise CitewellError(
                f"Chroma failed in {self._library}: {cause}. The papers and vectors are safe. "
                "Check for free disk space, then run `citewell reindex`."
            ) from error


def _chromadb() -> Any:
    disable_telemetry()
    import chromadb

    return chromadb
