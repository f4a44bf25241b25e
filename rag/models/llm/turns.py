"""Lets callers use one model in the order they came, and turns away those who would wait long."""

import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager

from rag.models.llm.base import LlmError

_HEARTBEAT_SECONDS = 0.5


class Turns:
    def __init__(self, *, most_waiting: int = 4, longest_wait: float = 120) -> None:
        self._most_waiting = most_waiting
        self._longest_wait = longest_wait
        self._line: deque[object] = deque()
        self._moved = threading.Condition()

    @contextmanager
    def join(self) -> Iterator[Iterator[str]]:
        """Take a place in the line. Exhaust what this gives before using the model."""
        ticket = object()
        with self._moved:
            if len(self._line) > self._most_waiting:
                raise LlmError(
                    f"The local model is busy, with {self._most_waiting} questions waiting. "
                    "Ask again in a moment."
                )
            self._line.append(ticket)
        try:
            yield self._wait(ticket)
        finally:
            with self._moved:
                self._line.remove(ticket)
                self._moved.notify_all()

    def _wait(self, ticket: object) -> Generator[str, None, None]:
        """Yields empty text while it waits, which is the caller's chance to give up."""
        deadline = time.monotonic() + self._longest_wait
        while True:
            with self._moved:
                if self._moved.wait_for(lambda: self._line[0] is ticket, _HEARTBEAT_SECONDS):
                    return
            if time.monotonic() > deadline:
                raise LlmError("The local model stayed busy for too long. Ask again in a moment.")
            yield ""
