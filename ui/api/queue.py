"""Runs the engine for asynchronous callers: a few at a time, and never behind another's LLM."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from contextlib import aclosing, closing, suppress
from dataclasses import replace
from typing import TypeVar

from rag.answer import Answer, Done, Event, Evidence
from rag.engine import Engine
from rag.errors import CitewellError
from rag.history import Histories
from rag.paper import Filters

T = TypeVar("T")

MAX_SEARCHING = 4
MAX_QUEUED = 32
"""Requests that are finding evidence or waiting to. One more is refused."""
MAX_WRITERS = 8
"""Answers that may wait for an LLM at once. Further questions get quotes."""
LLM_BUSY = "The model is busy with other questions, so this answer is in quotes."


class QueueFull(CitewellError):
    """Too many requests are waiting."""


class Abandoned(Exception):
    """The caller left before its result was ready."""


class EngineQueue:
    """Each request has a thread, which it gives up once `left` is set or its task is cancelled."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._histories = Histories(engine)
        self._places = threading.Semaphore(MAX_QUEUED)
        self._searching = threading.Semaphore(MAX_SEARCHING)
        self._writers = threading.Semaphore(MAX_WRITERS)

    async def call(self, work: Callable[[], T], left: threading.Event | None = None) -> T:
        def once() -> Generator[T, None, None]:
            yield work()

        async with aclosing(self._run(once(), left)) as results:
            return await anext(results)

    def stream(
        self,
        question: str,
        history: Sequence[str],
        filters: Filters,
        *,
        quotes_only: bool = False,
        left: threading.Event | None = None,
    ) -> AsyncGenerator[Event, None]:
        return self._run(self._answer(question, history, filters, quotes_only), left)

    def _answer(
        self, question: str, history: Sequence[str], filters: Filters, quotes_only: bool
    ) -> Generator[Event, None, None]:
        wanted = not quotes_only and self.engine.llm() is not None
        writing = wanted and self._writers.acquire(blocking=False)
        llm = None if writing else "none"
        events = self._histories.stream(question, history, filters, llm=llm, wait_for_llm=False)
        try:
            yield from map(_with_busy_notice, events) if wanted and not writing else events
        finally:
            events.close()
            if writing:
                self._writers.release()

    async def _run(
        self, steps: Generator[T, None, None], left: threading.Event | None
    ) -> AsyncGenerator[T, None]:
        if not self._places.acquire(blocking=False):
            raise QueueFull(f"The server is busy with {MAX_QUEUED} requests. Try again shortly.")
        stop = left or threading.Event()
        loop = asyncio.get_running_loop()
        results: asyncio.Queue[T | Exception] = asyncio.Queue()

        def hand_over(result: T | Exception) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(results.put_nowait, result)

        def work() -> None:
            try:
                with closing(steps):
                    hand_over(self._first(steps, stop))
                    while not stop.is_set():
                        hand_over(next(steps))
                hand_over(Abandoned())
            except Exception as error:
                hand_over(error)

        threading.Thread(target=work, name="request", daemon=True).start()
        try:
            while not isinstance(result := await results.get(), StopIteration):
                if isinstance(result, Exception):
                    raise result
                yield result
        finally:
            stop.set()

    def _first(self, steps: Generator[T, None, None], stop: threading.Event) -> T:
        """Only the first step, which finds the evidence, holds a place in the queue."""
        try:
            with self._searching:
                if stop.is_set():
                    raise Abandoned
                return next(steps)
        finally:
            self._places.release()


async def final_answer(events: AsyncGenerator[Event, None]) -> Answer:
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Done):
                return event.answer
    raise Abandoned


def _with_busy_notice(event: Event) -> Event:
    if isinstance(event, Evidence | Done) and event.answer.status == "answered":
        notices = (*event.answer.notices, LLM_BUSY)
        return replace(event, answer=replace(event.answer, notices=notices))
    return event
