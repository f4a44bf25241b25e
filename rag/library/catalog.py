"""The half of a library that needs no model: looking up, listing and keyword search."""

import functools
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from rag.library import facets, keywords, names, records
from rag.library.database import EACH, Connection, Database, column, each, meta
from rag.library.scan import Numbers
from rag.paper import Filters, Paper
from rag.text.names import Name

T = TypeVar("T")

EVERY = Filters()
SCORED_PAPERS = 10_000
"""About how many papers a keyword search scores, in a library of over twice as many."""

_COMMON = 100
_MOST_COUNTS = 50_000
_PAGE = 500
_MOST_CACHED = 48


class Catalog:
    def __init__(self, database: Database) -> None:
        self.folder = database.folder
        self._database = database
        self._cache: dict[Hashable, tuple[int, Any]] = {}
        self._cache_lock = threading.Lock()
        self._names_current = False

    def __len__(self) -> int:
        with self._database.read() as connection:
            return meta(connection, "papers")

    @property
    def generation(self) -> int:
        """Changes with any change of papers, by any process."""
        with self._database.read() as connection:
            return meta(connection, "generation")

    def get(self, id_or_alias: str) -> Paper | None:
        return next(iter(self.get_many([id_or_alias])), None)

    def get_many(self, ids: Iterable[str]) -> list[Paper]:
        """In the same order, with unknown ids left out."""
        with self._database.read() as connection:
            numbers = [records.number_of(connection, id_) for id_ in ids]
            return [records.load(connection, number) for number in numbers if number]

    def by_identifier(self, text: str) -> Paper | None:
        """By id, alias, DOI, arXiv id or OpenReview id, bare or as a link."""
        with self._database.read() as connection:
            number = records.identified(connection, text)
            return records.load(connection, number) if number else None

    def papers(
        self, filters: Filters = EVERY, *, offset: int = 0, limit: int | None = None
    ) -> Iterator[Paper]:
        """In the order they were added, a page at a time."""
        with self._database.read() as connection:
            numbers = self._numbers(connection, filters)[max(offset, 0) :]
        numbers = numbers if limit is None else numbers[: max(limit, 0)]
        sql = f"SELECT {records.COLUMNS} FROM papers WHERE number IN {EACH} ORDER BY number"
        for at in range(0, len(numbers), _PAGE):
            with self._database.read() as connection:
                rows = connection.execute(sql, (each(numbers[at : at + _PAGE].tolist()),))
                page = [records.from_row(row) for row in rows]
            yield from page

    def ids(self, filters: Filters = EVERY) -> list[str]:
        with self._database.read() as connection:
            sql, parameters = facets.select(connection, filters) or ("", [])
            where = f"WHERE number IN ({sql})" if sql else ""
            # The plus sign lets SQLite read the small index of ids instead of every abstract.
            sql = f"SELECT id FROM papers {where} ORDER BY +number"
            return column(connection, sql, *parameters)

    def ids_from(self, source: str) -> list[str]:
        """The papers read from exactly this source, as `values("source")` spells it."""
        sql = """SELECT id FROM facets JOIN paper_facets ON facet = facets.number
            JOIN papers ON papers.number = paper WHERE field = 'source' AND value = ?"""
        with self._database.read() as connection:
            return column(connection, sql, source)

    def count(self, filters: Filters = EVERY) -> int:
        if not filters:
            return len(self)
        with self._database.read() as connection:
            return len(self._numbers(connection, filters))

    def values(self, field: str) -> dict[str, int]:
        """Each year, venue, area, author or source, with how many papers have it. Do not edit."""
        with self._database.read() as connection:
            return self._cached(connection, facets.values, field)

    def lacking(self, field: str) -> int:
        with self._database.read() as connection:
            return self._cached(connection, facets.lacking, field)

    def keyword_search(
        self,
        terms: Sequence[str],
        k: int | None,
        filters: Filters = EVERY,
        *,
        titles_only: bool = False,
    ) -> list[tuple[str, float]]:
        """Ids and BM25 scores of the papers with any of the words or phrases, best first.

        Among very many papers, the best `k` are sought in those that have one of the rarer words.
        """
        words = keywords.words_of(terms)
        rare = [] if k is None or titles_only else self._rare_words(words, filters)
        with self._database.read() as connection:
            among = facets.select(connection, filters)
            search = functools.partial(
                keywords.search, connection, words, k, among, titles_only=titles_only
            )
            found = search(one_of=rare)
            return search() if rare and k and len(found) < k else found

    def _rare_words(self, words: list[str], filters: Filters) -> list[str]:
        """None, if every paper with any of the words can be scored."""
        if len(self) <= 2 * SCORED_PAPERS or (allowed := self.count(filters)) <= SCORED_PAPERS:
            return []
        counts = dict(zip(words, self.document_frequency(words), strict=True))
        rare = keywords.rarest(counts, SCORED_PAPERS * len(self) / allowed)
        return rare if len(rare) < len(words) else []

    def document_frequency(self, terms: Iterable[str]) -> list[int]:
        """How many papers have each word or phrase. Large counts are slow, and so are kept."""
        with self._database.read() as connection:
            known = self._cached(connection, _no_counts)
            counts = []
            for term in terms:
                counts.append(known.get(term) or keywords.document_frequency(connection, term))
                if counts[-1] >= _COMMON and len(known) < _MOST_COUNTS:
                    known[term] = counts[-1]
            return counts

    def named(self, key: str, *, limit: int = 200) -> list[tuple[str, Name]]:
        """The papers that use a name, those that introduce it first."""
        self._refresh_names()
        with self._database.read() as connection:
            return names.named(connection, key, limit)

    def introduced_names(self) -> dict[str, str]:
        """Key and spelling of each name that some paper introduces. Do not edit."""
        self._refresh_names()
        with self._database.read() as connection:
            return self._cached(connection, names.introduced)

    def _refresh_names(self) -> None:
        if not self._names_current:
            names.refresh(self._database)
            self._names_current = True

    def _numbers(self, connection: Connection, filters: Filters) -> Numbers:
        if filters.paper_ids is not None:  # Seldom asked twice, and would crowd out the rest.
            return _passing(connection, filters)
        return self._cached(connection, _passing, filters)

    def _cached(self, connection: Connection, compute: Callable[..., T], *given: Hashable) -> T:
        key, generation = (compute, *given), meta(connection, "generation")
        entry = self._cache.get(key)
        if entry is None or entry[0] != generation:
            entry = generation, compute(connection, *given)
        with self._cache_lock:
            self._cache.pop(key, None)
            self._cache[key] = entry
            if len(self._cache) > _MOST_CACHED:
                del self._cache[next(iter(self._cache))]
        return cast(T, entry[1])


def ids_of(connection: Connection, numbers: Iterable[int]) -> dict[int, str]:
    sql = f"SELECT number, id FROM papers WHERE number IN {EACH}"
    return dict(connection.execute(sql, (each(numbers),)))


def _no_counts(_connection: Connection) -> dict[str, int]:
    return {}


def _passing(connection: Connection, filters: Filters) -> Numbers:
    sql, parameters = facets.select(connection, filters) or ("SELECT number FROM papers", [])
    return np.sort(np.fromiter((row[0] for row in connection.execute(sql, parameters)), np.int64))
