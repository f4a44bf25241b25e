"""What one turn of a chat hands to the next. Plain data, so that a front end can store it."""

from dataclasses import dataclass
from typing import Literal

Form = Literal["titles", "quotes", "draft", "table"]


@dataclass(frozen=True)
class NamedSet:
    name: str
    paper_ids: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Listing:
    """How a list was last shown, so that "more", "shorter" and "drop the third" can go on."""

    shown: tuple[str, ...] = ()
    form: Form = "titles"
    subject: str = ""
    page_start: int = 0
    """Where in `shown` the last answer's paper [1] is."""
    waiting: tuple[str, ...] = ()
    """The next papers for "more"; not all of them, if there are thousands."""
    total: int = 0
    estimated: bool = False
    themes: tuple[NamedSet, ...] = ()
    length: int = 0
    """Of a draft: below zero for shorter, above for longer."""
    columns: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Conversation:
    questions: tuple[str, ...] = ()
    """The latest user messages, oldest first."""
    focus: tuple[str, ...] = ()
    """Ids of the papers that a follow-up is about."""
    listed: tuple[str, ...] = ()
    """Ids of the last list shown, in order: the working set."""
    listing: Listing | None = None
    """Out of date once an ordinary answer has replaced `listed`."""
    earlier: Listing | None = None
    """What "undo" goes back to."""
    saved: tuple[NamedSet, ...] = ()
