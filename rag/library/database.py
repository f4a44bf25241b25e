"""The SQLite file: opening it, transactions for any thread, and its errors in plain words."""

import errno
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from rag.errors import CitewellError
from rag.library.schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA
from rag.text.names import NAMES_VERSION

Connection = sqlite3.Connection

FILE_NAME = "library.sqlite"
EACH = "(SELECT value FROM json_each(?))"
"""A list of any length as one parameter: `x IN {EACH}`, with `each(values)`."""

_BUSY_SECONDS = 120
_IDLE_CONNECTIONS = 4


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._idle: list[Connection] = []
        self._closed = False
        try:
            with self.connection() as connection:
                if _is_blank(connection):
                    self._create(connection)
                self._check_format(connection)
        except CitewellError:
            self.close()
            raise

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with explained(self.folder):
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self.connect()
            try:
                yield connection
            finally:
                if self._closed or len(self._idle) >= _IDLE_CONNECTIONS:
                    connection.close()
                else:
                    self._idle.append(connection)

    def read(self) -> AbstractContextManager[Connection]:
        """One snapshot of the library. It never waits for a writer."""
        return self._transaction("DEFERRED")

    def write(self) -> AbstractContextManager[Connection]:
        return self._transaction("IMMEDIATE")

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[Connection]:
        with self.connection() as connection, transaction(connection, mode):
            yield connection

    def connect(self) -> Connection:
        connection = sqlite3.connect(
            self.folder / FILE_NAME,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            connection.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;"
                "PRAGMA cache_size = -32000; PRAGMA journal_size_limit = 64000000;"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _create(self, connection: Connection) -> None:
        # Switching to WAL fails at once, without waiting, if another process does it too.
        with lock(self.folder, "create"):
            if _is_blank(connection):
                connection.executescript(
                    f"""PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;
                    BEGIN IMMEDIATE; {SCHEMA}
                    INSERT INTO meta
                    VALUES ('generation', 0), ('papers', 0), ('names_version', {NAMES_VERSION});
                    PRAGMA application_id = {APPLICATION_ID};
                    PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"""
                )

    def _check_format(self, connection: Connection) -> None:
        if scalar(connection, "PRAGMA application_id") != APPLICATION_ID:
            raise CitewellError(
                f"{self.folder / FILE_NAME} is not a citewell library. Name another folder."
            )
        version = scalar(connection, "PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise CitewellError(
                f"The library in {self.folder} has format {version}, newer than the "
                f"{FORMAT_VERSION} that this citewell reads. Upgrade citewell."
            )


@contextmanager
def transaction(connection: Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    try:
        connection.execute(f"BEGIN {mode}")
        yield
        connection.execute("COMMIT")
    finally:
        connection.rollback()


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn failures of the disk or the file into one line that says what to do."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            raise disk_full(folder) from error
        if code not in _ADVICE:
            raise
        raise CitewellError(
            f"Cannot use the library in {folder}: {error}. {_ADVICE[code]}"
        ) from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full(folder) from error
        raise CitewellError(
            f"Cannot use the library in {folder}: {error.strerror or error}. {_NO_ACCESS}"
        ) from error


_NO_ACCESS = "Check that it is a folder you may write to, on a disk with free space."
_DAMAGED = "Restore it from a backup, or add your files to a new library."
_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another program is holding it; close that and try again.",
    sqlite3.SQLITE_CANTOPEN: _NO_ACCESS,
    sqlite3.SQLITE_READONLY: _NO_ACCESS,
    sqlite3.SQLITE_IOERR: "The disk may be full: free some space and run the command again.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


def disk_full(folder: Path) -> CitewellError:
    return CitewellError(
        f"The disk that holds {folder} is full. The library is whole: free some space and run "
        "the command again."
    )


def lock(folder: Path, name: str) -> BaseFileLock:
    """Excludes other threads and processes. The system frees it if its holder dies."""
    return FileLock(folder / "locks" / name)


def scalar(connection: Connection, sql: str, *parameters: Any) -> Any:
    """The first value of the first row, or None."""
    row = connection.execute(sql, parameters).fetchone()
    return row[0] if row else None


def column(connection: Connection, sql: str, *parameters: Any) -> list[Any]:
    return [row[0] for row in connection.execute(sql, parameters)]


def each(values: Iterable[str | int]) -> str:
    return storable(json.dumps(list(values), ensure_ascii=False))


def storable(text: str) -> str:
    """SQLite refuses lone surrogates, which undecodable file names and arguments hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def meta(connection: Connection, key: str) -> int:
    return int(scalar(connection, "SELECT value FROM meta WHERE key = ?", key) or 0)


def set_meta(connection: Connection, key: str, value: int) -> None:
    connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def raise_meta(connection: Connection, key: str, by: int = 1) -> None:
    connection.execute("UPDATE meta SET value = value + ? WHERE key = ?", (by, key))


def _is_blank(connection: Connection) -> bool:
    return not scalar(connection, "SELECT count(*) FROM sqlite_master")
