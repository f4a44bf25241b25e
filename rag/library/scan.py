"""Exact search over the stored vectors, for when Chroma cannot serve or a filter is narrow."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rag.library.database import EACH, Connection, each, scalar
from rag.library.vectors import Shelf, Vectors, decode

Numbers = NDArray[np.int64]

MEMORY_BYTES = 400_000_000
"""Vectors stay in memory up to this size. Past it, each scan reads them from disk."""

_BLOCK = 4096
_FEW_PAPERS = 1000
_ROWS = """SELECT chunks.number, paper, vectors.vector
    FROM chunks CROSS JOIN vectors ON vectors.number = chunks.vector WHERE chunks.embedder = ?"""


@dataclass(frozen=True)
class Block:
    chunks: Numbers
    papers: Numbers
    vectors: Vectors

    def up_to(self, chunk: int) -> "Block":
        end = np.searchsorted(self.chunks, chunk, side="right")
        return Block(self.chunks[:end], self.papers[:end], self.vectors[:end])


class Scanner:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shelf = Shelf()
        self._blocks: list[Block] = []

    def nearest(
        self, connection: Connection, shelf: Shelf, vector: Vectors, k: int, allowed: Numbers | None
    ) -> list[tuple[int, float]]:
        """Paper numbers by their best chunk's cosine."""
        fits = shelf.chunks * vector.nbytes <= MEMORY_BYTES
        blocks: Iterable[Block]
        if allowed is not None and (len(allowed) <= _FEW_PAPERS or not fits):
            blocks = blocks_of(connection, shelf.number, allowed.tolist())
        elif fits:
            blocks = self._remembered(connection, shelf)
        else:
            blocks = blocks_between(connection, shelf.number, 0, shelf.last_chunk)
        best = np.full(scalar(connection, "SELECT max(number) FROM papers") + 1, -np.inf, "f4")
        for block in blocks:
            # Not `@`: BLAS would start threads, which stall while a model has the cores.
            np.maximum.at(best, block.papers, np.einsum("ij,j", block.vectors, vector))
        numbers = np.arange(len(best)) if allowed is None else allowed
        numbers = numbers[np.isfinite(best[numbers])]
        if len(numbers) > k:
            numbers = numbers[best[numbers] >= np.partition(best[numbers], -k)[-k]]
        ranked = numbers[np.lexsort((numbers, -best[numbers]))][:k]
        return list(zip(ranked.tolist(), best[ranked].tolist(), strict=True))

    def _remembered(self, connection: Connection, shelf: Shelf) -> list[Block]:
        with self._lock:
            if (self._shelf.number, self._shelf.last_drop) != (shelf.number, shelf.last_drop):
                self._shelf, self._blocks = Shelf(), []
            if self._shelf.last_chunk < shelf.last_chunk:
                # While vectors are filling in, only the new ones are read.
                kept = [block for block in self._blocks if len(block.chunks) == _BLOCK]
                after = int(kept[-1].chunks[-1]) if kept else 0
                new = blocks_between(connection, shelf.number, after, shelf.last_chunk)
                self._shelf, self._blocks = shelf, [*kept, *new]
            # Another thread may have seen a later state of the library than this one does.
            return [block.up_to(shelf.last_chunk) for block in self._blocks]


def blocks_between(
    connection: Connection, shelf: int, after: int, last: int, size: int = _BLOCK
) -> Iterator[Block]:
    sql = f"{_ROWS} AND chunks.number > ? AND chunks.number <= ? ORDER BY chunks.number LIMIT ?"
    while rows := connection.execute(sql, (shelf, after, last, size)).fetchall():
        yield _block(rows)
        after = rows[-1][0]


def blocks_of(connection: Connection, shelf: int, papers: list[int]) -> Iterator[Block]:
    """The chunks of these papers in order. One paper never spans two blocks."""
    sql = f"{_ROWS} AND paper IN {EACH} ORDER BY paper, position"
    for at in range(0, len(papers), _BLOCK):
        if rows := connection.execute(sql, (shelf, each(papers[at : at + _BLOCK]))).fetchall():
            yield _block(rows)


def by_paper(block: Block) -> dict[int, Vectors]:
    numbers, starts = np.unique(block.papers, return_index=True)
    return dict(zip(numbers.tolist(), np.split(block.vectors, starts[1:]), strict=True))


def _block(rows: list[tuple[int, int, bytes]]) -> Block:
    chunks, papers, blobs = zip(*rows, strict=True)
    return Block(np.array(chunks, np.int64), np.array(papers, np.int64), decode(blobs))
