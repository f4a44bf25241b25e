"""One answer in the making. It has its own thread, so that Stop never waits for a model."""

import logging
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from rag.answer import Answer, Checked, Done, Draft, Event, Evidence, Sentence
from rag.conversation import Conversation
from rag.errors import CitewellError
from ui.page.chats import Turn

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    turn: Turn
    stage: Literal["searching", "writing", "finished"] = "finished"
    checked: tuple[Sentence, ...] = ()
    draft: str = ""


class Reply:
    """Follows the engine's events. `keep` is given the turn whenever it is worth storing."""

    def __init__(
        self,
        question: str,
        conversation: Conversation,
        *,
        llm: str,
        keep: Callable[[Turn, Conversation], None],
    ) -> None:
        self._now = Snapshot(Turn(question=question), "searching")
        self._conversation = conversation
        self._llm = llm
        self._keep = keep
        self._changed = threading.Condition()

    def start(self, events: Iterator[Event]) -> None:
        threading.Thread(target=self._follow, args=(events,), daemon=True).start()

    def next_after(self, seen: Snapshot | None, *, timeout: float) -> Snapshot:
        with self._changed:
            self._changed.wait_for(lambda: self._now is not seen, timeout)
            return self._now

    def stop(self, problem: str = "Stopped.") -> None:
        """Keeps the quotes and the checked sentences. The unchecked draft is dropped."""
        with self._changed:
            if self._now.stage == "finished":
                return
            turn = replace(self._now.turn, problem=problem)
            if turn.answer and self._now.checked:
                written = replace(turn.answer, sentences=self._now.checked, llm=self._llm)
                turn = replace(turn, evidence=turn.answer, answer=written)
            self._store(Snapshot(turn))

    def _follow(self, events: Iterator[Event]) -> None:
        try:
            for event in events:
                with self._changed:
                    if self._now.stage == "finished":
                        return
                    self._take(event)
        except CitewellError as error:
            self.stop(str(error))
        except Exception:
            _log.exception("A question could not be answered.")
            self.stop("Something went wrong. The server's terminal has the details.")
        finally:
            # Closing the engine's generator is what stops the LLM.
            getattr(events, "close", lambda: None)()

    def _take(self, event: Event) -> None:
        now = self._now
        match event:
            case Evidence(answer):
                self._conversation = _interrupted(self._conversation, answer)
                self._store(Snapshot(replace(now.turn, answer=answer), "writing"))
            case Draft(text) if text != now.draft:
                self._show(replace(now, draft=text))
            case Checked(sentence):
                self._show(replace(now, checked=(*now.checked, sentence), draft=""))
            case Done(answer, conversation):
                self._conversation = conversation
                evidence = now.turn.answer if answer.llm != "none" else None
                self._store(Snapshot(replace(now.turn, evidence=evidence, answer=answer)))

    def _store(self, snapshot: Snapshot) -> None:
        try:
            self._keep(snapshot.turn, self._conversation)
        finally:
            self._show(snapshot)

    def _show(self, snapshot: Snapshot) -> None:
        self._now = snapshot
        self._changed.notify_all()


def _interrupted(conversation: Conversation, evidence: Answer) -> Conversation:
    """What a follow-up refers to, should the answer be stopped before the engine says so."""
    ids = tuple(paper.id for paper in evidence.papers)
    if not ids:
        return conversation
    questions = (*conversation.questions, evidence.question)
    listed = ids if len(ids) > 1 else conversation.listed
    return replace(conversation, questions=questions, focus=ids, listed=listed)
