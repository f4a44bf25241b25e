"""The one LangChain runnable that takes a question to a stream of events."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Generator
from dataclasses import replace
from typing import Any, Protocol

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from rag import explore
from rag.answer import Answer, Done, Event, Evidence
from rag.answering.select import CANDIDATES, Selector
from rag.answering.signals import Sensors
from rag.answering.small_talk import small_talk
from rag.answering.turn import Outcome, Request
from rag.answering.verify import Verifier
from rag.answering.write import write_answer, write_paragraph
from rag.conversation import Conversation
from rag.errors import CitewellError
from rag.models.llm import LanguageModel
from rag.progress import Progress
from rag.retrieval.finder import Finder
from rag.retrieval.retriever import PaperRetriever, hits_of
from rag.retrieval.search import index_notices
from rag.retrieval.understand import checked_question

_REMEMBERED_QUESTIONS = 6
_MULTILINGUAL_HINT = "For questions in other languages, use --preset multilingual."


class Parts(Protocol):
    """What the chain needs of the engine, which imports it."""

    progress: Progress

    @property
    def sensors(self) -> Sensors: ...

    @property
    def verifier(self) -> Verifier: ...

    @property
    def multilingual(self) -> bool: ...

    def finder(self) -> Finder: ...

    def llm(self, spec: str | None = None) -> LanguageModel | None: ...


class AnswerChain(Runnable[Request | str, Event]):
    """`stream` yields Evidence, any Draft and Checked events, then Done. `invoke` gives Done."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._evidence = RunnableLambda(self._find_evidence, name="evidence")

    def invoke(self, input: Request | str, config: RunnableConfig | None = None, **_: Any) -> Done:
        *_events, done = self.stream(input, config)
        assert isinstance(done, Done)
        return done

    def stream(
        self, input: Request | str, config: RunnableConfig | None = None, **_: Any
    ) -> Generator[Event, None, None]:
        began = time.perf_counter()
        request = Request(input) if isinstance(input, str) else input
        llm = self._parts.llm(request.llm)
        outcome = self._evidence.invoke(request, config)
        seconds = time.perf_counter() - began
        answer = replace(
            outcome.answer,
            question=request.question,
            evidence_seconds=seconds,
            total_seconds=seconds,
        )
        yield Evidence(answer)
        prose = answer.layout == "prose" and not answer.table
        quotes = any(sentence.verdict == "quoted" for sentence in answer.sentences)
        if llm and (outcome.instruction or (prose and quotes)):
            answer = yield from self._write(llm, answer, request, outcome.instruction)
        answer = replace(
            answer, evidence_seconds=seconds, total_seconds=time.perf_counter() - began
        )
        yield Done(answer, outcome.conversation)

    async def astream(
        self, input: Request | str, config: RunnableConfig | None = None, **_: Any
    ) -> AsyncIterator[Event]:
        events = self.stream(input, config)
        step: Callable[[], Event | None] = lambda: next(events, None)  # noqa: E731
        while event := await asyncio.to_thread(step):
            yield event

    def _write(
        self, llm: LanguageModel, evidence: Answer, request: Request, instruction: str | None
    ) -> Generator[Event, None, Answer]:
        if not llm.ready and not request.wait_for_llm:
            return _with_notice(evidence, f"Quotes only for now. {llm.status}")
        try:
            # In this order, the checker's one-off conversion never sits beside the LLM in memory.
            self._parts.verifier.load(self._parts.progress)
            llm.prepare(self._parts.progress)
        except CitewellError as error:
            return _with_notice(evidence, f"Quotes only. {error}")
        if instruction:
            return (yield from write_paragraph(llm, self._parts.verifier, evidence, instruction))
        return (yield from write_answer(llm, self._parts.verifier, evidence, request.conversation))

    def _find_evidence(self, request: Request, config: RunnableConfig) -> Outcome:
        request = replace(request, question=checked_question(request.question))
        finder = self._parts.finder()
        if greeting := small_talk(request.question, len(finder.library)):
            return Outcome(greeting, request.conversation)
        explored = explore.respond(request, finder, self._parts.sensors)
        outcome = explored or self._from_abstracts(explore.refocused(request), finder, config)
        questions = (*request.conversation.questions, request.question)[-_REMEMBERED_QUESTIONS:]
        return replace(outcome, conversation=replace(outcome.conversation, questions=questions))

    def _from_abstracts(self, request: Request, finder: Finder, config: RunnableConfig) -> Outcome:
        library = finder.library
        query = finder.understand(request.question, request.conversation, request.filters)
        k = min(sum(len(target.paper_ids) for target in query.targets), 50) or CANDIDATES
        retriever = PaperRetriever(finder=lambda: finder, k=k)
        hits = hits_of(retriever.invoke(query.subject, config, understood=query), library)
        if hits and not query.wants_papers:
            self._parts.sensors.load(self._parts.progress)
        answer = Selector(self._parts.sensors, library).select(query, hits)
        notices = [*query.notices, *answer.notices, *index_notices(library)]
        if not query.english and not query.targets and not self._parts.multilingual:
            notices.append(_MULTILINGUAL_HINT)
        answer = replace(answer, notices=tuple(notices))
        return Outcome(answer, _after(answer, request.conversation, named=bool(query.targets)))


def _after(answer: Answer, conversation: Conversation, *, named: bool) -> Conversation:
    ids = tuple(paper.id for paper in answer.papers)
    listed = ids if len(ids) > 1 else conversation.listed
    return replace(conversation, focus=ids if named else ids[:1], listed=listed)


def _with_notice(answer: Answer, notice: str) -> Answer:
    return replace(answer, notices=(*answer.notices, notice))
