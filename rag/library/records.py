"""Papers as rows, and the keyword, name and facet entries that are written with them."""

import json
from typing import Any

from rag.library import facets, keywords, names
from rag.library.database import Connection, raise_meta, scalar, storable
from rag.library.identity import identifiers_in
from rag.paper import Paper

_FIELDS = (
    "id", "year", "title", "title_derived", "model_written", "venue", "area", "url", "doi",
    "arxiv_id", "openreview_id", "source", "authors", "keywords", "abstract", "original",
)  # fmt: skip
COLUMNS = ", ".join(_FIELDS)
_MARKS = ", ".join("?" * len(_FIELDS))


def from_row(row: Any) -> Paper:
    fields = dict(zip(_FIELDS, row, strict=True))
    for name in ("authors", "keywords"):
        fields[name] = tuple(json.loads(fields[name]))
    for name in ("title_derived", "model_written"):
        fields[name] = bool(fields[name])
    if fields["original"] is None:
        fields["original"] = fields["abstract"]
    return Paper(**fields)


def to_row(paper: Paper) -> list[Any]:
    fields = {name: getattr(paper, name) for name in _FIELDS}
    for name in ("authors", "keywords"):
        fields[name] = json.dumps(fields[name], ensure_ascii=False)
    if paper.original == paper.abstract:
        fields["original"] = None
    return [storable(value) if isinstance(value, str) else value for value in fields.values()]


def load(connection: Connection, number: int) -> Paper:
    sql = f"SELECT {COLUMNS} FROM papers WHERE number = ?"
    return from_row(connection.execute(sql, (number,)).fetchone())


def number_of(connection: Connection, id_or_alias: str) -> int | None:
    number: int | None = scalar(
        connection, "SELECT number FROM papers WHERE id = ?", storable(id_or_alias)
    )
    return number or aliased(connection, "id", id_or_alias)


def identified(connection: Connection, text: str) -> int | None:
    """The paper with this id, alias, DOI, arXiv id or OpenReview id, bare or as a link."""
    found = (aliased(connection, *pair) for pair in identifiers_in(text))
    return number_of(connection, text.strip()) or next(filter(None, found), None)


def aliased(connection: Connection, kind: str, alias: str) -> int | None:
    sql = "SELECT paper FROM aliases WHERE kind = ? AND alias = ?"
    number: int | None = scalar(connection, sql, kind, storable(alias))
    return number


def insert(connection: Connection, paper: Paper) -> int:
    sql = f"INSERT INTO papers ({COLUMNS}) VALUES ({_MARKS})"
    number = connection.execute(sql, to_row(paper)).lastrowid
    assert number is not None
    raise_meta(connection, "papers")
    _index(connection, number, paper)
    return number


def update(connection: Connection, number: int, old: Paper, new: Paper) -> None:
    sql = f"UPDATE papers SET ({COLUMNS}) = ({_MARKS}) WHERE number = ?"
    connection.execute(sql, (*to_row(new), number))
    keywords.remove(connection, number, old)
    facets.remove(connection, number)
    _index(connection, number, new)
    if embedded_text(old) != embedded_text(new):
        connection.execute("DELETE FROM chunks WHERE paper = ?", (number,))


def delete(connection: Connection, number: int) -> None:
    keywords.remove(connection, number, load(connection, number))
    connection.execute("DELETE FROM papers WHERE number = ?", (number,))
    raise_meta(connection, "papers", -1)


def rebuild_keywords(connection: Connection) -> None:
    connection.execute("INSERT INTO words (words) VALUES ('delete-all')")
    for number, *row in connection.execute(f"SELECT number, {COLUMNS} FROM papers"):
        keywords.add(connection, number, from_row(row))


def embedded_text(paper: Paper) -> tuple[str, str]:
    """The title and abstract that vectors stand for. A derived title only repeats the text."""
    return "" if paper.title_derived else paper.title, paper.abstract


def _index(connection: Connection, number: int, paper: Paper) -> None:
    keywords.add(connection, number, paper)
    facets.add(connection, number, paper)
    names.replace(connection, number, names.find(paper.title, paper.title_derived, paper.abstract))
