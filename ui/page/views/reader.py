"""The abstract beside the chat, with the cited words highlighted."""

import gradio as gr
from pydantic import BaseModel, Field

from rag.errors import UsageError
from ui.page.markup import Span, render
from ui.page.wiring import Page, arguments, listen, panel, visitor


class _Opened(BaseModel):
    paper: str = ""
    turn: str | None = None
    n: int = 0
    spans: list[Span] = Field([], max_length=200)


class ReaderView:
    def __init__(self, page: Page) -> None:
        self._page = page
        abstract = panel("abstract", render("paper", "nothing_open"))
        listen([page.buttons.open_paper], self._open, [], [abstract])

    def _open(self, request: gr.Request, event: gr.EventData) -> str:
        opened = arguments(_Opened, event)
        turn = self._page.chats.turn(visitor(request), opened.turn) if opened.turn else None
        if turn and turn.answer and 0 < opened.n <= len(turn.answer.papers):
            # The answer's own copy: its offsets hold even if the paper has since changed or gone.
            paper = turn.answer.papers[opened.n - 1]
            key = [(c.start, c.end) for c in turn.answer.key if c.n == opened.n]
            return render("paper", "reader", paper=paper, n=opened.n, spans=opened.spans, key=key)
        if found := self._page.engine.library.get(opened.paper):
            return render("paper", "reader", paper=found, n=0, spans=opened.spans, key=[])
        raise UsageError("That paper is no longer in the library. Add its file again to read it.")
