"""Nearest papers to a vector: from Chroma when it is current, else by an exact scan."""

import math

import numpy as np

from rag.errors import CitewellError
from rag.library import chroma
from rag.library.database import EACH, Connection, each
from rag.library.scan import Numbers, Scanner
from rag.library.vectors import Shelf, Vectors

# Chroma's own filters cost more than the search. Extra neighbours are fetched and sifted instead,
# and a filter that would need more than this many is quicker to scan.
_MOST_NEIGHBOURS = 5000
_NARROW_PAPERS = 1000
_MARGIN = 2
# Reading this many vectors from the store takes less time than starting Chroma.
_QUICK_SCAN = 150_000


class DenseSearch:
    def __init__(self, backend: chroma.Backend) -> None:
        self._backend = backend
        self._scanner = Scanner()
        self._searched = False
        self.problem: str | None = None

    def nearest(
        self,
        connection: Connection,
        shelf: Shelf,
        vector: Vectors,
        k: int,
        allowed: Numbers | None,
        *,
        exact: bool,
        hurried: bool,
    ) -> list[tuple[int, float]]:
        """Paper numbers by their best chunk's cosine. `allowed` is sorted."""
        length = float(np.linalg.norm(vector))
        if k <= 0 or not shelf.chunks or not 0 < length < math.inf:
            return []
        unit = np.asarray(vector / length, np.float32)
        first, self._searched = not self._searched, True
        if hurried and first and self._backend.is_cold and shelf.chunks <= _QUICK_SCAN:
            return Scanner().nearest(connection, shelf, unit, k, allowed)
        narrow = allowed is not None and len(allowed) <= _NARROW_PAPERS
        found = None if exact or narrow else self._from_chroma(connection, shelf, unit, k, allowed)
        return found or self._scanner.nearest(connection, shelf, unit, k, allowed)

    def _from_chroma(
        self, connection: Connection, shelf: Shelf, vector: Vectors, k: int, allowed: Numbers | None
    ) -> list[tuple[int, float]] | None:
        state = chroma.state_of(connection, shelf.number, self._backend.place)
        if state is None or not state.covers(shelf):
            return None
        pool = shelf.papers if allowed is None else min(len(allowed), shelf.papers)
        n = min(math.ceil(_MARGIN * k * shelf.chunks / pool), shelf.chunks)
        while n <= _MOST_NEIGHBOURS:
            try:
                cosines = self._backend.nearest(state, vector, n)
            except CitewellError as error:
                self.problem = str(error)
                return None
            if cosines is None:
                return None
            self.problem = None
            found = _by_paper(connection, cosines, allowed)
            if len(found) >= min(k, pool):
                return found[:k]
            if n == shelf.chunks:
                break
            n = min(n * 4, shelf.chunks)
        return None


def _by_paper(
    connection: Connection, cosines: dict[int, float], allowed: Numbers | None
) -> list[tuple[int, float]]:
    best: dict[int, float] = {}
    sql = f"SELECT number, paper FROM chunks WHERE number IN {EACH}"
    for chunk, paper in connection.execute(sql, (each(cosines),)):
        best[paper] = max(best.get(paper, -math.inf), cosines[chunk])
    papers = np.array(list(best), np.int64)
    if allowed is not None:
        papers = papers[allowed[np.searchsorted(allowed, papers) % len(allowed)] == papers]
    return sorted(((paper, best[paper]) for paper in papers.tolist()), key=lambda p: (-p[1], p[0]))
