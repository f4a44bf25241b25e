"""BM25 over titles, abstracts, keywords and areas, by SQLite's FTS5."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from rag.library.database import Connection, scalar, storable
from rag.paper import Paper

TITLE_WEIGHT = 2.0
ABSTRACT_WEIGHT = 1.0
KEYWORDS_WEIGHT = 1.0
AREA_WEIGHT = 0.3

# Scripts written without spaces. Each character is a token, and a word is a phrase of them.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_RUNS = re.compile(f"[{_UNSPACED}]+|[^{_UNSPACED}]+")


def searchable(text: str) -> str:
    """Text as the index holds it. Part of the stored format: deleting a row must repeat it."""
    if text.isascii():
        return text
    return _UNSPACED_CHARACTER.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))


def phrase(text: str) -> str:
    """Any text as one FTS5 phrase, so that nothing in it acts as an operator."""
    plain = searchable(storable(text)).replace('"', " ").replace("\0", " ")
    return f'"{plain}"'


def add(connection: Connection, number: int, paper: Paper) -> None:
    connection.execute(
        "INSERT INTO words (rowid, title, abstract, keywords, area) VALUES (?, ?, ?, ?, ?)",
        (number, *_columns(paper)),
    )


def remove(connection: Connection, number: int, paper: Paper) -> None:
    connection.execute(
        "INSERT INTO words (words, rowid, title, abstract, keywords, area)"
        " VALUES ('delete', ?, ?, ?, ?, ?)",
        (number, *_columns(paper)),
    )


def search(
    connection: Connection,
    terms: Sequence[str],
    k: int | None,
    among: tuple[str, list[Any]] | None,
    *,
    titles_only: bool,
) -> list[tuple[str, float]]:
    """Papers with any of the terms, best first. `among` is SQL that selects paper numbers."""
    phrases = dict.fromkeys(phrase(part.lower()) for term in terms for part in _parts(term))
    if not phrases:
        return []
    query = " OR ".join(phrases)
    # The plus sign stops SQLite from running the whole match again for each allowed paper.
    narrowed, parameters = (f"AND +rowid IN ({among[0]})", among[1]) if among else ("", [])
    weights = (TITLE_WEIGHT, ABSTRACT_WEIGHT, KEYWORDS_WEIGHT, AREA_WEIGHT)
    rows = connection.execute(
        f"""SELECT id, score FROM (
            SELECT rowid AS paper, -bm25(words, ?, ?, ?, ?) AS score FROM words
            WHERE words MATCH ? {narrowed} ORDER BY score DESC, rowid LIMIT ?
        ) JOIN papers ON number = paper ORDER BY score DESC, number""",
        (
            *weights,
            f"title : ({query})" if titles_only else query,
            *parameters,
            -1 if k is None else max(k, 0),
        ),
    )
    return rows.fetchall()


def document_frequency(connection: Connection, term: str) -> int:
    return int(scalar(connection, "SELECT count(*) FROM words WHERE words MATCH ?", phrase(term)))


def _columns(paper: Paper) -> list[str]:
    texts = (paper.title, paper.abstract, "; ".join(paper.keywords), paper.area or "")
    return [searchable(text) for text in texts]


def _parts(term: str) -> Iterator[str]:
    """Nothing marks the words in a Chinese clause, so each pair of neighbours stands for one."""
    for run in _RUNS.findall(term):
        if _UNSPACED_CHARACTER.match(run):
            yield from (run[at : at + 2] for at in range(max(len(run) - 1, 1)))
        else:
            yield run
