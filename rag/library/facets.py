"""Years, venues, areas, authors and sources: their values, and the papers that filters allow."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from rag.errors import UsageError
from rag.library.database import EACH, Connection, each, meta, scalar
from rag.library.keywords import phrase, searchable
from rag.paper import Filters, Paper

FIELDS = ("year", "venue", "area", "author", "source")

Selection = tuple[str, list[Any]]
"""SQL that selects paper numbers, each once, and its parameters."""


def add(connection: Connection, number: int, paper: Paper) -> None:
    pairs = [("venue", paper.venue), ("area", paper.area)]
    link(connection, number, pairs + [("author", author) for author in paper.authors])


def remove(connection: Connection, number: int) -> None:
    """Unlink all but the sources, which belong to the paper's copies."""
    connection.execute(
        "DELETE FROM paper_facets WHERE paper = ?"
        " AND (SELECT field FROM facets WHERE number = facet) != 'source'",
        (number,),
    )


def link(connection: Connection, number: int, pairs: Iterable[tuple[str, str | None]]) -> None:
    for field, value in pairs:
        if not value:
            continue
        facet = scalar(
            connection, "SELECT number FROM facets WHERE field = ? AND value = ?", field, value
        )
        if facet is None:
            facet = connection.execute(
                "INSERT INTO facets (field, value) VALUES (?, ?)", (field, value)
            ).lastrowid
            connection.execute(
                "INSERT INTO facet_words (rowid, value) VALUES (?, ?)", (facet, searchable(value))
            )
        connection.execute("INSERT OR IGNORE INTO paper_facets VALUES (?, ?)", (facet, number))


def select(connection: Connection, filters: Filters) -> Selection | None:
    """The papers that pass, or None if the filters let every paper through."""
    parts: list[Selection] = []
    if filters.year_from is not None or filters.year_to is not None:
        first = -9999 if filters.year_from is None else filters.year_from
        last = 9999 if filters.year_to is None else filters.year_to
        bounds = [min(max(year, -10_000), 10_000) for year in (first, last)]
        parts.append(("SELECT number FROM papers WHERE year BETWEEN ? AND ?", bounds))
    for field in FIELDS[1:]:
        if wanted := getattr(filters, field):
            sql = f"SELECT DISTINCT paper FROM paper_facets WHERE facet IN {EACH}"
            parts.append((sql, [each(_matching(connection, field, wanted))]))
    if filters.paper_ids is not None:
        sql = f"""SELECT * FROM (SELECT number FROM papers WHERE id IN {EACH}
            UNION SELECT paper FROM aliases WHERE kind = 'id' AND alias IN {EACH})"""
        parts.append((sql, [each(filters.paper_ids)] * 2))
    if not parts:
        return None
    return " INTERSECT ".join(sql for sql, _ in parts), [p for _, given in parts for p in given]


def values(connection: Connection, field: str) -> dict[str, int]:
    """Each value and how many papers have it, the commonest first."""
    if _known(field) == "year":
        sql = """SELECT CAST(year AS TEXT), count(*) FROM papers WHERE year IS NOT NULL
            GROUP BY year ORDER BY 2 DESC, 1"""
        return dict(connection.execute(sql))
    sql = """SELECT value, count(*) FROM facets JOIN paper_facets ON facet = number
        WHERE field = ? GROUP BY value ORDER BY 2 DESC, 1"""
    return dict(connection.execute(sql, (field,)))


def lacking(connection: Connection, field: str) -> int:
    if _known(field) == "year":
        return int(scalar(connection, "SELECT count(*) FROM papers WHERE year IS NULL"))
    sql = """SELECT count(DISTINCT paper) FROM facets JOIN paper_facets ON facet = number
        WHERE field = ?"""
    return meta(connection, "papers") - int(scalar(connection, sql, field))


def _known(field: str) -> str:
    if field not in FIELDS:
        raise UsageError(f"Papers have no field {field}. Use one of: {', '.join(FIELDS)}.")
    return field


def _matching(connection: Connection, field: str, wanted: str) -> list[int]:
    """The values that hold all the words: in order for a path, else in any order."""
    words = [wanted] if field == "source" else re.split(r"[\s,;]+", wanted)
    query = " AND ".join(_word(field, word) for word in words if any(map(str.isalnum, word)))
    if not query:
        return []
    found = connection.execute(
        """SELECT number, facets.value FROM facet_words CROSS JOIN facets
        ON number = facet_words.rowid WHERE facet_words MATCH ? AND field = ?""",
        (query, field),
    ).fetchall()
    if field == "source":
        # "refs.bib" means that file, not old_refs.bib beside it.
        tail = PurePath(wanted.casefold()).parts
        found = [
            row for row in found if PurePath(row[1].casefold()).parts[-len(tail) :] == tail
        ] or found
    return [number for number, _ in found]


def _word(field: str, word: str) -> str:
    if field in ("venue", "area") and re.fullmatch(r"[A-Za-z][a-z]{3,}s", word):
        return f"({phrase(word)} OR {phrase(word[:-1])})"  # "orals" finds Oral.
    return phrase(word)
