"""Tie a sentence that an LLM wrote to the words that support it."""

from collections.abc import Sequence

from rag.answer import Sentence
from rag.answering.spans import find_spans
from rag.paper import Paper
from rag.progress import Progress, silent
from rag.settings import Settings


def attach_spans(text: str, papers: Sequence[Paper]) -> Sentence:
    """The text with the sentences that it most rests on. Nothing is checked."""
    return Sentence(text, "unverified", find_spans(text, papers))


class Verifier:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def load(self, progress: Progress = silent) -> None:
        """Attaching spans needs no model."""

    def verify(self, text: str, papers: Sequence[Paper]) -> Sentence | None:
        return attach_spans(text, papers)
