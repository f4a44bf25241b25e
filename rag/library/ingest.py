"""Writes a stream of records into the store, a batch to a transaction."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from rag.library import facets, identity, matching, records
from rag.library.database import (
    Connection,
    Database,
    column,
    explained,
    raise_meta,
    transaction,
)
from rag.library.matching import Copy
from rag.paper import Paper, Skipped
from rag.progress import Progress

BATCH_PAPERS = 500
_BATCH_CHARACTERS = 4_000_000
MOST_SKIPPED = 100_000
_UNCHANGED, _UPDATED, _ADDED = range(3)


@dataclass(frozen=True)
class AddReport:
    """Each paper counts once. `duplicates` is the records that repeated a paper of this run."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: tuple[Skipped, ...] = ()
    duplicates: int = 0

    def to_json(self) -> dict[str, Any]:
        return {
            "added": self.added,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "skipped": [{"where": item.where, "reason": item.reason} for item in self.skipped],
        }


class Run:
    """One `add`. What it has met is kept in temporary tables, so memory stays flat."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._skipped: list[Skipped] = []
        self._unlisted = 0

    def store(self, items: Iterable[Paper | Skipped], progress: Progress) -> AddReport:
        read = 0
        # Records are read between transactions, which is when other writers get their turn.
        for batch in self._batches(items):
            with transaction(self._connection):
                if sum(_store(self._connection, copy) for copy in batch):
                    raise_meta(self._connection, "generation")
            read += len(batch)
            progress("Reading papers", read, None)
        counts = dict(self._connection.execute("SELECT outcome, count(*) FROM touched GROUP BY 1"))
        if self._unlisted:
            self._skipped.append(Skipped(f"{self._unlisted:,} more records", "too many to list"))
        return AddReport(
            added=counts.get(_ADDED, 0),
            updated=counts.get(_UPDATED, 0),
            unchanged=counts.get(_UNCHANGED, 0),
            skipped=tuple(self._skipped),
            duplicates=read - sum(counts.values()),
        )

    def newest_first(self, size: int) -> Iterator[list[int]]:
        """The numbers of the papers that this run met, in batches."""
        sql = "SELECT paper FROM touched WHERE paper < ? ORDER BY paper DESC LIMIT ?"
        before = 2**63 - 1
        while numbers := column(self._connection, sql, before, size):
            yield numbers
            before = numbers[-1]

    def _batches(self, items: Iterable[Paper | Skipped]) -> Iterator[list[Copy]]:
        batch: list[Copy] = []
        characters = 0
        try:
            for item in items:
                if isinstance(item, Skipped):
                    self._skip(item)
                elif not (item.id and item.abstract.strip()):
                    self._skip(Skipped(f"{item.source}: {item.title}", "no id or no abstract"))
                else:
                    batch.append(Copy.of(item))
                    characters += len(item.abstract) + len(item.original)
                if len(batch) >= BATCH_PAPERS or characters >= _BATCH_CHARACTERS:
                    yield batch
                    batch, characters = [], 0
        except Exception:
            yield batch  # What came before a failed download or file is kept.
            raise
        if batch:
            yield batch

    def _skip(self, item: Skipped) -> None:
        if len(self._skipped) < MOST_SKIPPED:
            self._skipped.append(item)
        else:
            self._unlisted += 1


@contextmanager
def running(database: Database) -> Iterator[Run]:
    with explained(database.folder):
        connection = database.connect()
        try:
            connection.executescript(
                """CREATE TEMP TABLE touched (paper INTEGER PRIMARY KEY, outcome INTEGER);
                CREATE TEMP TABLE met (copy INTEGER PRIMARY KEY);"""
            )
            yield Run(connection)
        finally:
            connection.close()


def _store(connection: Connection, copy: Copy) -> bool:
    """Returns whether anything was written."""
    sql = "SELECT paper, rowid FROM copies WHERE digest = ?"
    # A record that was read before has had its say, so conflicting copies cannot take turns.
    if known := connection.execute(sql, (copy.digest,)).fetchone():
        _touch(connection, known[0], _UNCHANGED)
        connection.execute("INSERT OR IGNORE INTO met VALUES (?)", known[1:])
        return False
    corrected = matching.same_record(connection, copy)
    others = matching.same_paper(connection, copy, corrected)
    if corrected or others:
        number, *twins = [corrected, *others] if corrected else others
        _merge(connection, number, copy, twins, incoming_wins=corrected is not None)
    elif earlier := matching.rewritten(connection, copy):
        # Title and text are both new, so the old details go with the old ones.
        number, stored = earlier, records.load(connection, earlier)
        _change(connection, number, stored, replace(copy.paper, id=stored.id))
    else:
        number = records.insert(connection, replace(copy.paper, id=_free_id(connection, copy)))
        _touch(connection, number, _ADDED)
    _remember(connection, number, copy)
    return True


def _merge(
    connection: Connection, number: int, copy: Copy, twins: list[int], *, incoming_wins: bool
) -> None:
    stored = records.load(connection, number)
    merged = identity.merge(stored, copy.paper, incoming_wins=incoming_wins)
    for twin in twins:
        merged = identity.merge(merged, _absorb(connection, number, twin), incoming_wins=False)
    _change(connection, number, stored, merged)
    if twins:
        _touch(connection, number, _UPDATED)


def _change(connection: Connection, number: int, old: Paper, new: Paper) -> None:
    _touch(connection, number, _UNCHANGED if new == old else _UPDATED)
    if new != old:
        records.update(connection, number, old, new)
        connection.executemany(
            "DELETE FROM aliases WHERE kind = ? AND alias = ? AND paper = ?",
            [(*pair, number) for pair in identity.identifiers(old) - identity.identifiers(new)],
        )


def _absorb(connection: Connection, number: int, twin: int) -> Paper:
    """Delete a paper that turned out to be this one. Its ids and sources move over."""
    paper = records.load(connection, twin)
    for table in ("copies", "aliases"):
        connection.execute(f"UPDATE {table} SET paper = ? WHERE paper = ?", (number, twin))
    records.delete(connection, twin)
    connection.execute("INSERT OR IGNORE INTO aliases VALUES ('id', ?, ?)", (paper.id, number))
    connection.execute("DELETE FROM touched WHERE paper = ?", (twin,))
    sources = column(connection, "SELECT source FROM copies WHERE paper = ?", number)
    facets.link(connection, number, [("source", source) for source in sources])
    return paper


def _remember(connection: Connection, number: int, copy: Copy) -> None:
    paper = copy.paper
    # The file's earlier version of this record is forgotten, so undoing an edit is an update too.
    connection.execute(
        """DELETE FROM copies INDEXED BY copies_by_paper
        WHERE paper = ? AND source = ? AND own_id = ?
        AND NOT EXISTS (SELECT 1 FROM met WHERE copy = copies.rowid)""",
        (number, paper.source, paper.id),
    )
    inserted = connection.execute(
        "INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?)",
        (copy.digest, number, paper.source, paper.id, copy.text_key, copy.title_key),
    )
    connection.execute("INSERT OR IGNORE INTO met VALUES (?)", (inserted.lastrowid,))
    aliases = identity.identifiers(paper)
    if records.number_of(connection, paper.id) is None:
        aliases.add(("id", paper.id))
    connection.executemany(
        "INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)", [(*pair, number) for pair in aliases]
    )
    facets.link(connection, number, [("source", paper.source)])


def _free_id(connection: Connection, copy: Copy) -> str:
    """The record's own id if it is free. A suffix comes from the paper, not from the order."""
    candidate = copy.paper.id
    suffix = copy.text_key + (copy.title_key or b"")
    while records.number_of(connection, candidate):
        suffix = identity.digest(suffix)
        candidate = f"{copy.paper.id}-{suffix.hex()[:6]}"
    return candidate


def _touch(connection: Connection, number: int, outcome: int) -> None:
    connection.execute(
        "INSERT INTO touched VALUES (?, ?)"
        " ON CONFLICT (paper) DO UPDATE SET outcome = max(outcome, excluded.outcome)",
        (number, outcome),
    )
