"""Server-sent events, and noticing that a client has gone."""

import asyncio
import json
import logging
import threading
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import StreamingResponse

from rag.answer import Event
from rag.errors import CitewellError
from ui.api.errors import UNEXPECTED
from ui.api.queue import Abandoned

_log = logging.getLogger(__name__)
_PING_SECONDS = 10


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


async def _client_left(request: Request) -> AsyncIterator[threading.Event]:
    left = threading.Event()

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        left.set()

    watcher = asyncio.create_task(watch())
    try:
        yield left
    finally:
        watcher.cancel()
        left.set()


ClientLeft = Annotated[threading.Event, Depends(_client_left)]
"""Set when the client disconnects, and in any case once the response has been sent."""


def frame(data: object, name: str | None = None) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


async def event_stream(
    events: AsyncGenerator[Event, None],
    frames_of: Callable[[Event], str],
    failure: Callable[[str], str],
) -> EventStream:
    """The response starts once there is evidence, so that a refusal still gets its own status."""
    first = await anext(events)

    async def body() -> AsyncIterator[str]:
        async with aclosing(events):
            yield frames_of(first)
            written = time.monotonic()
            try:
                async for event in events:
                    frames = frames_of(event)
                    if frames or time.monotonic() - written >= _PING_SECONDS:
                        yield frames or ": working\n\n"
                        written = time.monotonic()
            except Abandoned:
                return
            except CitewellError as error:
                yield failure(str(error))
            except Exception:
                _log.exception("A question could not be answered.")
                yield failure(UNEXPECTED)

    return EventStream(body(), headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"})
