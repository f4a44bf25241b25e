"""Embeds papers and stores the vectors, each under its embedder and the hash of its text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rag.errors import CitewellError
from rag.library.chunks import chunk_texts
from rag.library.database import EACH, Connection, Database, column, each, scalar
from rag.library.identity import digest

Vectors = NDArray[np.float32]

BATCH_PAPERS = 48
"""Papers to a commit: all that a kill can cost, and a few seconds of a laptop's work."""

_STORED_AS = np.dtype("<f2")
_PENDING = """NOT EXISTS
    (SELECT 1 FROM chunks WHERE paper = papers.number AND embedder = ?)"""
_TEXT = "SELECT number, iif(title_derived, '', title), abstract FROM papers"


class Embedding(Protocol):
    """What the library needs of an embedder."""

    @property
    def name(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def window(self) -> int: ...
    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...
    def embed_documents(self, texts: Sequence[str]) -> Vectors: ...
    def embed_query(self, text: str) -> Vectors: ...


@dataclass(frozen=True)
class Shelf:
    """What the store holds for one embedder. Any change moves `last_chunk` or `last_drop`."""

    number: int = 0
    papers: int = 0
    chunks: int = 0
    last_chunk: int = 0
    last_drop: int = 0


def shelf_of(connection: Connection, fingerprint: str) -> Shelf:
    sql = (
        "SELECT number, papers, chunks, last_chunk, last_drop FROM embedders WHERE fingerprint = ?"
    )
    return Shelf(*connection.execute(sql, (fingerprint,)).fetchone() or ())


def register(database: Database, embedder: Embedding) -> int:
    fingerprint = embedder.fingerprint
    with database.read() as connection:
        if number := shelf_of(connection, fingerprint).number:
            return number
    with database.write() as connection:
        connection.execute(
            "INSERT OR IGNORE INTO embedders (fingerprint, name) VALUES (?, ?)",
            (fingerprint, embedder.name),
        )
        return shelf_of(connection, fingerprint).number


def pending_batches(database: Database, shelf: int) -> Iterator[list[int]]:
    """Numbers of the papers without vectors, oldest first, those added meanwhile included."""
    sql = f"SELECT number FROM papers WHERE number > ? AND {_PENDING} ORDER BY 1 LIMIT ?"
    after = 0
    while True:
        with database.read() as connection:
            numbers = column(connection, sql, after, shelf, BATCH_PAPERS)
        if not numbers:
            return
        yield numbers
        after = numbers[-1]


def embed(database: Database, embedder: Embedding, shelf: int, numbers: list[int]) -> int:
    """Give vectors to those of the papers that lack them, and return how many did."""
    sql = f"{_TEXT} WHERE number IN {EACH} AND {_PENDING}"
    with database.read() as connection:
        papers = connection.execute(sql, (each(numbers), shelf)).fetchall()
    if not papers:
        return 0
    texts = {
        paper: chunk_texts(paper[1], paper[2], embedder.window, embedder.count_tokens)
        for paper in papers
    }
    blobs = _blobs(database, embedder, shelf, [text for some in texts.values() for text in some])
    with database.write() as connection:
        # No lock was held while the model ran, so a paper may have changed or gone.
        for paper in connection.execute(sql, (each(numbers), shelf)).fetchall():
            for position, text in enumerate(texts.get(paper, ())):
                key = (shelf, digest(text.encode()))
                connection.execute(
                    "INSERT OR IGNORE INTO vectors (embedder, digest, vector) VALUES (?, ?, ?)",
                    (*key, blobs[text]),
                )
                connection.execute(
                    """INSERT INTO chunks (paper, position, embedder, vector)
                    SELECT ?, ?, embedder, number FROM vectors WHERE embedder = ? AND digest = ?""",
                    (paper[0], position, *key),
                )
    return len(papers)


def forget_unused(connection: Connection, shelf: int) -> None:
    """Delete the vectors of texts that no paper has any more."""
    connection.execute(
        """DELETE FROM vectors WHERE embedder = ?
        AND number NOT IN (SELECT vector FROM chunks WHERE embedder = ?)""",
        (shelf, shelf),
    )


def decode(blobs: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(blobs), _STORED_AS).reshape(len(blobs), -1).astype(np.float32)


def _blobs(
    database: Database, embedder: Embedding, shelf: int, texts: list[str]
) -> dict[str, bytes]:
    sql = "SELECT vector FROM vectors WHERE embedder = ? AND digest = ?"
    with database.read() as connection:
        blobs = {text: scalar(connection, sql, shelf, digest(text.encode())) for text in texts}
    if new := [text for text, blob in blobs.items() if blob is None]:
        vectors = embedder.embed_documents(new)
        if not np.isfinite(vectors).all():
            raise CitewellError(
                f"The embedder {embedder.name} gave vectors that are not numbers. "
                "Try --device cpu or another --embedder."
            )
        blobs |= zip(new, (row.tobytes() for row in vectors.astype(_STORED_AS)), strict=True)
    return blobs
