"""Streams one reply, and has each sentence checked while the next is being written."""

import re
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from rag.answer import Draft, Sentence, cite
from rag.answering.coverage import repeats
from rag.answering.reply import ReplyReader, has_link
from rag.answering.support.guards import is_english
from rag.answering.support.source import read_source
from rag.models.llm.base import Reply
from rag.paper import Paper

_ABSTAINS = re.compile(
    r"\b(?:texts?|abstracts?|papers?|passages?|context) (?:do(?:es)?(?: not|n['’]t)) "
    r"(?:\w+ly )?(?:say|state|mention|specify|provide|give|contain|report)"
    r"|\bnot (?:\w+ly )?(?:stated|mentioned|specified)\b|\bno (?:information|mention)\b"
    r"|^I (?:do not|don['’]t|cannot|can['’]t|am sorry)\b",
    re.IGNORECASE,
)
_MOST_REPEATS = 2  # A model that has begun to loop does not recover.


class Checker(Protocol):
    def verify(self, text: str, papers: Sequence[Paper]) -> Sentence | None: ...


@dataclass(frozen=True)
class Judged:
    """A sentence that has left the checker; None if it failed."""

    sentence: Sentence | None


@dataclass(frozen=True)
class Restart:
    """All the sentences so far were the model thinking aloud."""


class Drafter:
    """The sentences on their way from a model to the checker. They come out in order."""

    def __init__(self, verifier: Checker, *, english_only: bool) -> None:
        """Other languages escape the check, so an abstract must not be able to switch to one."""
        self._english_only = english_only
        self._verifier = verifier
        self._worker = ThreadPoolExecutor(1, "verify")
        self._waiting: deque[tuple[str, Future[Sentence | None]]] = deque()

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def read(
        self, reply: Reply, papers: Sequence[Paper], *, most: int
    ) -> Generator[Draft | Judged | Restart, None, None]:
        """Read up to `most` sentences about `papers`. The last may still be with the checker."""
        reader = ReplyReader(" ".join(paper.abstract for paper in papers))
        written: list[str] = []
        repeated = restarts = 0
        finished = False
        with closing(reply):
            while not finished and len(written) < most and repeated < _MOST_REPEATS:
                try:
                    texts, finished = reader.feed(next(reply)), reader.rambling
                except StopIteration as end:
                    texts, finished = reader.finish(cut=bool(end.value)), True
                if reader.restarts > restarts:
                    restarts, written = reader.restarts, []
                    self._waiting.clear()
                    yield Restart()
                for text in texts:
                    if any(repeats(text, earlier) for earlier in written):
                        repeated += 1
                    elif len(written) < most and not _abstains(text, papers):
                        written.append(text)
                        self._waiting.append((text, self._worker.submit(self._judge, text, papers)))
                while self._waiting and self._waiting[0][1].done():
                    yield Judged(self._waiting.popleft()[1].result())
                yield self._draft("" if finished or len(written) >= most else reader.draft)

    def drain(self) -> Generator[Draft | Judged, None, None]:
        """Wait for the checker to finish."""
        while self._waiting:
            yield Judged(self._waiting.popleft()[1].result())
            yield self._draft("")

    def _draft(self, unfinished: str) -> Draft:
        texts = [text for text, _ in self._waiting if not has_link(text)]
        return Draft(" ".join([*texts, unfinished]).strip())

    def _judge(self, text: str, papers: Sequence[Paper]) -> Sentence | None:
        if has_link(text):
            return None
        checked = self._verifier.verify(text, papers)
        unchecked = checked is not None and checked.verdict == "unverified"
        if unchecked and self._english_only:
            sources = " ".join(paper.abstract for paper in papers)
            checked = checked if is_english(text, sources) else None
        return _as_quote(text, papers) or checked


def _abstains(text: str, papers: Sequence[Paper]) -> bool:
    """Whether the abstracts answer was settled before the model was asked."""
    found = _ABSTAINS.search(text)
    return found is not None and not any(found[0] in paper.abstract for paper in papers)


def _as_quote(text: str, papers: Sequence[Paper]) -> Sentence | None:
    """The text as a quote, if it is a whole sentence of an abstract. A part could mislead."""
    for n, paper in enumerate(papers, 1):
        for line in read_source(paper).lines:
            if line.text.split() == text.split():
                return Sentence(line.text, "quoted", (cite(paper, n, line.start, line.end),))
    return None
