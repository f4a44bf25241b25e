"""Finds the stored papers that an incoming record is a copy of."""

import json
from dataclasses import dataclass

from rag.library import identity, records
from rag.library.database import Connection, column
from rag.paper import Paper

# Thousands of records may share one citation key or one placeholder for an abstract.
_MOST_CANDIDATES = 20


@dataclass(frozen=True)
class Copy:
    """One record as one file has it."""

    paper: Paper
    digest: bytes
    text_key: bytes
    title_key: bytes | None

    @staticmethod
    def of(paper: Paper) -> "Copy":
        row = records.to_row(paper)
        paper = records.from_row(row)
        return Copy(
            paper,
            identity.digest(json.dumps(row).encode()),
            identity.text_key(paper.abstract),
            None if paper.title_derived else identity.text_key(paper.title),
        )


def same_record(connection: Connection, copy: Copy) -> int | None:
    """The paper with this id and also this text, title or identifier: the copy corrects it."""
    title_key = identity.text_key(copy.paper.title)
    by_title = None
    for number in _holders_of_id(connection, copy.paper.id):
        stored = records.load(connection, number)
        texts = column(connection, "SELECT text_key FROM copies WHERE paper = ?", number)
        same_title = title_key in (identity.text_key(stored.title), *_titles(connection, number))
        apart = identity.contradict(stored, copy.paper)
        if copy.text_key in texts and (same_title or not apart):
            return number
        shared = identity.identifiers(stored) & identity.identifiers(copy.paper)
        if (shared and not identity.unrelated(stored, copy.paper)) or (same_title and not apart):
            by_title = by_title or number
    return by_title


def same_paper(connection: Connection, copy: Copy, known: int | None) -> list[int]:
    """The papers with one of its identifiers, or with its text under a title that agrees."""
    found = [
        number
        for pair in identity.identifiers(copy.paper)
        if (number := records.aliased(connection, *pair))
        and not identity.unrelated(records.load(connection, number), copy.paper)
    ]
    with_text = "SELECT paper FROM copies WHERE text_key = ?"
    if copy.title_key:
        sql = f"{with_text} AND title_key IS ? LIMIT {_MOST_CANDIDATES}"
        found += column(connection, sql, copy.text_key, copy.title_key)
        for number in column(connection, sql, copy.text_key, None):
            stored = records.load(connection, number)
            if stored.title_derived or identity.text_key(stored.title) == copy.title_key:
                found.append(number)
    elif not found and not known:
        # An untitled copy joins one paper, and never ties two with one abstract together.
        found += column(connection, f"{with_text} LIMIT 1", copy.text_key)
    return sorted(set(found) - {known})


def rewritten(connection: Connection, copy: Copy) -> int | None:
    """The one paper that this file gave this id before, and that nothing else vouches for."""
    numbers = column(
        connection,
        """SELECT DISTINCT paper FROM copies AS ours WHERE own_id = ? AND source = ?
        AND NOT EXISTS (SELECT 1 FROM copies WHERE paper = ours.paper
            AND (own_id != ours.own_id OR source != ours.source)) LIMIT 2""",
        copy.paper.id,
        copy.paper.source,
    )
    if len(numbers) != 1 or column(connection, "SELECT 1 FROM touched WHERE paper = ?", *numbers):
        return None
    apart = identity.contradict(records.load(connection, numbers[0]), copy.paper)
    return None if apart else int(numbers[0])


def _holders_of_id(connection: Connection, own_id: str) -> list[int]:
    sql = f"SELECT DISTINCT paper FROM copies WHERE own_id = ? LIMIT {_MOST_CANDIDATES}"
    numbers = [records.number_of(connection, own_id), *column(connection, sql, own_id)]
    return [number for number in dict.fromkeys(numbers) if number]


def _titles(connection: Connection, number: int) -> list[bytes | None]:
    return column(connection, "SELECT title_key FROM copies WHERE paper = ?", number)
