"""Conversations for callers that keep no state, and send their earlier questions each time."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Generator, Sequence
from contextlib import closing

from langchain_core.runnables import RunnableConfig

from rag.answer import Done, Event
from rag.answering.turn import Request
from rag.conversation import Conversation
from rag.engine import Engine
from rag.paper import Filters

MAX_REPLAYED = 8
_REMEMBERED = 1024


class Histories:
    """Remembers where recent histories led, so that a follow-up replays nothing."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._known: OrderedDict[bytes, Conversation] = OrderedDict()
        self._lock = threading.Lock()

    def stream(
        self,
        question: str,
        history: Sequence[str],
        filters: Filters,
        *,
        llm: str | None = None,
        wait_for_llm: bool = True,
        config: RunnableConfig | None = None,
    ) -> Generator[Event, None, None]:
        request = Request(question, self._after(history, filters), filters, llm, wait_for_llm)
        key = self._key([*history, question], filters)
        with closing(self._engine.chain.stream(request, config)) as events:
            for event in events:
                if isinstance(event, Done):
                    self._keep(key, event.conversation)
                yield event

    def _after(self, history: Sequence[str], filters: Filters) -> Conversation:
        if not history:
            return Conversation()
        key = self._key(history, filters)
        with self._lock:
            known = self._known.get(key)
        conversation = known or self._engine.replay(history[-MAX_REPLAYED:], filters)
        self._keep(key, conversation)
        return conversation

    def _key(self, history: Sequence[str], filters: Filters) -> bytes:
        library = self._engine.library
        facts = (library.folder, library.generation, list(history), filters)
        return hashlib.sha256(ascii(facts).encode()).digest()

    def _keep(self, key: bytes, conversation: Conversation) -> None:
        with self._lock:
            self._known[key] = conversation
            self._known.move_to_end(key)
            if len(self._known) > _REMEMBERED:
                self._known.popitem(last=False)
