"""One question going into the chain, and its evidence coming out."""

from dataclasses import dataclass

from rag.answer import Answer
from rag.conversation import Conversation
from rag.paper import Filters


@dataclass(frozen=True)
class Request:
    question: str
    conversation: Conversation = Conversation()
    filters: Filters = Filters()
    llm: str | None = None
    """In place of the configured one."""
    wait_for_llm: bool = True
    """If false, an LLM that is still being prepared is passed over, with a notice."""


@dataclass(frozen=True)
class Outcome:
    """The answer without an LLM, and the conversation after it."""

    answer: Answer
    conversation: Conversation
    instruction: str | None = None
    """If set, an LLM turns the answer into a paragraph as told."""
