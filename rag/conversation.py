"""What one turn of a chat hands to the next. Plain data, so that a front end can store it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Conversation:
    questions: tuple[str, ...] = ()
    """The latest user messages, oldest first."""
    focus: tuple[str, ...] = ()
    """Ids of the papers that a follow-up is about."""
    listed: tuple[str, ...] = ()
    """Ids of the last list shown, in order: the working set."""
