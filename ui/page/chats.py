"""Each visitor's chats, kept in SQLite so that they outlive a reload and a restart."""

import logging
import secrets
import sqlite3
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from rag.answer import Answer
from rag.conversation import Conversation

MAX_CHATS = 100
"""A visitor's older chats are forgotten."""
MAX_TURNS = 200

_SCHEMA = """
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS chats (
    id TEXT PRIMARY KEY, visitor TEXT NOT NULL, opened REAL NOT NULL, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS turns (
    id TEXT PRIMARY KEY, chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE, data TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS chats_of_visitor ON chats (visitor);
CREATE INDEX IF NOT EXISTS turns_of_chat ON turns (chat);
"""

_log = logging.getLogger(__name__)
_Record = TypeVar("_Record")


def _new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Scope:
    """The only papers that a chat may use."""

    label: str
    paper_ids: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Chat:
    id: str = field(default_factory=_new_id)
    title: str = ""
    conversation: Conversation = field(default_factory=Conversation)
    scope: Scope | None = None


@dataclass(frozen=True, kw_only=True)
class Turn:
    id: str = field(default_factory=_new_id)
    question: str
    evidence: Answer | None = None
    """The quotes that came first, if an LLM then wrote from them."""
    answer: Answer | None = None
    problem: str = ""


_CHAT = TypeAdapter(Chat)
_TURN = TypeAdapter(Turn)


class ChatStore:
    """Every method takes the visitor, and reaches that visitor's chats alone."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        try:
            path.touch(mode=0o600)
            self._db = _connect(str(path))
        except (OSError, sqlite3.Error) as error:
            _log.warning("Chats will be lost at exit, as %s cannot be used: %s.", path, error)
            self._db = _connect(":memory:")

    def chats(self, visitor: str) -> list[Chat]:
        """Newest first."""
        return self._read(
            _CHAT, "SELECT data FROM chats WHERE visitor = ? ORDER BY rowid DESC", visitor
        )

    def chat(self, visitor: str, chat_id: str | None) -> Chat:
        """The named chat, else the one last used, else a new one."""
        query = "SELECT data FROM chats WHERE visitor = ? ORDER BY id = ? DESC, opened DESC LIMIT 1"
        return next(iter(self._read(_CHAT, query, visitor, chat_id)), Chat())

    def turns(self, visitor: str, chat_id: str) -> list[Turn]:
        return self._turns("chats.id = ? ORDER BY turns.rowid", visitor, chat_id)

    def turn(self, visitor: str, turn_id: str) -> Turn | None:
        return next(iter(self._turns("turns.id = ?", visitor, turn_id)), None)

    def save(self, visitor: str, chat: Chat) -> None:
        with self._lock, self._db:
            self._db.execute(
                "INSERT INTO chats VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
                "opened = excluded.opened, data = excluded.data WHERE visitor = excluded.visitor",
                (chat.id, visitor, time.time(), _CHAT.dump_json(chat).decode()),
            )
            self._db.execute(
                "DELETE FROM chats WHERE id IN (SELECT id FROM chats WHERE visitor = ? "
                "ORDER BY opened DESC LIMIT -1 OFFSET ?)",
                (visitor, MAX_CHATS),
            )

    def save_turn(self, visitor: str, chat_id: str, turn: Turn) -> None:
        """Does nothing if the chat has been deleted meanwhile."""
        with self._lock, self._db:
            self._db.execute(
                "INSERT INTO turns SELECT ?, id, ? FROM chats WHERE id = ? AND visitor = ? "
                "ON CONFLICT (id) DO UPDATE SET data = excluded.data",
                (turn.id, _TURN.dump_json(turn).decode(), chat_id, visitor),
            )

    def delete(self, visitor: str, chat_id: str) -> None:
        with self._lock, self._db:
            self._db.execute("DELETE FROM chats WHERE id = ? AND visitor = ?", (chat_id, visitor))

    def _turns(self, condition: str, visitor: str, value: str) -> list[Turn]:
        query = "SELECT turns.data FROM turns JOIN chats ON chats.id = chat WHERE visitor = ? AND "
        return self._read(_TURN, query + condition, visitor, value)

    def _read(self, shape: TypeAdapter[_Record], query: str, *values: Any) -> list[_Record]:
        with self._lock:
            rows = self._db.execute(query, values).fetchall()
        records = []
        for (data,) in rows:
            try:
                records.append(shape.validate_json(data))
            except ValidationError:
                _log.warning("Part of a stored chat cannot be read by this version; left out.")
        return records


def _connect(address: str) -> sqlite3.Connection:
    db = sqlite3.connect(address, check_same_thread=False)
    db.executescript(_SCHEMA)
    return db
