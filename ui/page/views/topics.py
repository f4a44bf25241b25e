"""The topic map. Choosing a topic lists its papers and limits the chat to them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import gradio as gr
from pydantic import BaseModel, Field

from rag.errors import CitewellError, UsageError
from ui.page.chats import Scope
from ui.page.markup import counted, render
from ui.page.views.chat import ChatView
from ui.page.views.library import PAGE_SIZE
from ui.page.wiring import Page, Tab, Updates, arguments, listen, panel

_MARGIN_PERCENT = 4


class _Chosen(BaseModel):
    topic: int = Field(ge=0)
    label: str
    page: int = Field(0, ge=0)


class TopicsView:
    def __init__(self, page: Page, chat: ChatView, view: gr.Tab) -> None:
        self._engine, self._chat = page.engine, chat
        self._map = gr.HTML(js_on_load=None, apply_default_css=False, elem_id="map")
        self._papers = panel("topic-papers")
        drawn = gr.State(None)
        listen(
            [view.select],
            self._draw,
            [drawn],
            [self._map, self._papers, drawn],
            concurrency_limit=2,
        )
        listen(
            [page.buttons.choose_topic], self._choose, chat.inputs, [self._papers, *chat.outputs]
        )

    def _draw(self, drawn: tuple[bool, int] | None) -> Iterator[Any]:
        from rag.explore.topics import Point, Topic, topic_map

        library = self._engine.library
        version = (self._engine.using_starter, library.generation)
        if drawn == version:
            yield gr.skip()
            return
        yield render("shell", "working", text="Grouping the papers by topic"), "", None
        try:
            found = topic_map(library)
        except CitewellError as error:
            yield render("shell", "problem", text=str(error)), "", None
            return
        places: list[Point | Topic] = [*found.points, *found.topics]
        pending = library.pending()
        html = render(
            "topics",
            "plot",
            topics=found.topics,
            points=found.points,
            across=_percent([place.x for place in places]),
            down=_percent([place.y for place in places]),
            pending=pending,
        )
        yield html, "", None if pending else version

    def _choose(self, request: gr.Request, event: gr.EventData, tab: Tab, *chosen: Any) -> Updates:
        from rag.explore.topics import topic_map

        wanted, library = arguments(_Chosen, event), self._engine.library
        topics = topic_map(library).topics
        if wanted.topic >= len(topics) or topics[wanted.topic].label != wanted.label:
            raise UsageError("The library has changed since this map was drawn. Open Map again.")
        topic = topics[wanted.topic]
        ids, start = tuple(topic.paper_ids), wanted.page * PAGE_SIZE
        listing = render(
            "topics",
            "listing",
            topic=topic,
            index=wanted.topic,
            papers=library.get_many(ids[start : start + PAGE_SIZE]),
            page=wanted.page,
            start=start,
        )
        scope = Scope(f"{topic.label} ({counted(len(ids))})", ids)
        return {self._papers: listing, **self._chat.set_scope(request, tab, scope, *chosen)}


def _percent(values: Sequence[float]) -> Callable[[float], float]:
    """Maps the values' range onto the plot, short of its edges."""
    low, high = min(values, default=0), max(values, default=0)
    if low == high:
        return lambda value: 50
    stretch = (100 - 2 * _MARGIN_PERCENT) / (high - low)
    return lambda value: round(float(_MARGIN_PERCENT + (value - low) * stretch), 2)
