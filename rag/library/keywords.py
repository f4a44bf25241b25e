"""BM25 over titles, abstracts, keywords and areas, by SQLite's FTS5."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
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


def words_of(terms: Sequence[str]) -> list[str]:
    """The distinct words and phrases that a search for these terms looks up."""
    return list({phrase(p.lower()): p.lower() for term in terms for p in _parts(term)}.values())


def rarest(counts: Mapping[str, int], most_papers: float) -> list[str]:
    """The rarest words that together are in about this many papers, and not in far fewer."""
    chosen, papers = [], 0
    for word in sorted(counts, key=counts.__getitem__):
        if papers + counts[word] > most_papers and papers >= most_papers / 10:
            break
        chosen.append(word)
        papers += counts[word]
    return chosen


def search(
    connection: Connection,
    words: Sequence[str],
    k: int | None,
    among: tuple[str, list[Any]] | None,
    *,
    titles_only: bool,
    one_of: Sequence[str] = (),
) -> list[tuple[str, float]]:
    """Papers with any of the words, best first. `among` is SQL that selects paper numbers.

    `one_of` spares scoring the papers that have none of those words. The others keep their scores.
    """
    if not words:
        return []
    queries = [_any_of(words)]
    if one_of and (rest := [word for word in words if word not in one_of]):
        # Each word stands once in a query, or BM25 would count it twice.
        queries = [f"{_any_of(one_of)} {joined} {_any_of(rest)}" for joined in ("AND", "NOT")]
    # The plus sign stops SQLite from running the whole match again for each allowed paper.
    narrowed, allowed = (f"AND +rowid IN ({among[0]})", among[1]) if among else ("", [])
    weights = (TITLE_WEIGHT, ABSTRACT_WEIGHT, KEYWORDS_WEIGHT, AREA_WEIGHT)
    scored = f"""SELECT rowid AS paper, -bm25(words, ?, ?, ?, ?) AS score FROM words
        WHERE words MATCH ? {narrowed}"""
    matches = [f"title : ({query})" if titles_only else query for query in queries]
    rows = connection.execute(
        f"""SELECT id, score FROM (
            {" UNION ALL ".join([scored] * len(matches))} ORDER BY score DESC, paper LIMIT ?
        ) JOIN papers ON number = paper ORDER BY score DESC, number""",
        (
            *(value for match in matches for value in (*weights, match, *allowed)),
            -1 if k is None else max(k, 0),
        ),
    )
    return rows.fetchall()


def document_frequency(connection: Connection, term: str) -> int:
    return int(scalar(connection, "SELECT count(*) FROM words WHERE words MATCH ?", phrase(term)))


def _any_of(words: Sequence[str]) -> str:
    return f"({' OR '.join(map(phrase, words))})"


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
