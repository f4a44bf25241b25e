"""What the views share, and how their handlers are attached."""

import functools
import html
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import gradio as gr
from pydantic import BaseModel, ValidationError

from rag.engine import Engine
from rag.errors import CitewellError, UsageError
from ui.page.chats import ChatStore
from ui.page.guard import visitor_of
from ui.page.markup import MATHS_DELIMITERS
from ui.page.reply import Reply

Updates = dict[Any, Any]
"""New values, by component."""

_Arguments = TypeVar("_Arguments", bound=BaseModel)


@dataclass
class Tab:
    """What the server remembers about one open browser tab."""

    chat_id: str | None = None
    reply: Reply | None = None


@dataclass(frozen=True)
class Page:
    engine: Engine
    chats: ChatStore
    blocks: gr.Blocks
    buttons: gr.HTML
    """Raises an event, named after the button, for each button of the templates."""
    tab: gr.State


def panel(element_id: str, value: str = "") -> gr.Markdown:
    """A place for rendered HTML. Markdown, unlike gr.HTML, typesets maths and sanitises."""
    return gr.Markdown(value, elem_id=element_id, latex_delimiters=MATHS_DELIMITERS)


def listen(
    events: Sequence[Callable[..., Any]],
    handler: Callable[..., Any],
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    **options: Any,
) -> list[Any]:
    """Run `handler` on each event. A CitewellError is shown as a message."""

    @functools.wraps(handler)
    def call(*values: Any) -> Any:
        try:
            return handler(*values)
        except CitewellError as error:
            return _report(error)

    @functools.wraps(handler)
    def stream(*values: Any) -> Any:
        try:
            yield from handler(*values)
        except CitewellError as error:
            yield _report(error)

    defaults = {"show_progress": "hidden", "trigger_mode": "always_last"}
    run = stream if inspect.isgeneratorfunction(handler) else call
    return [
        event(run, list(inputs), list(outputs), api_visibility="private", **defaults | options)
        for event in events
    ]


def _report(error: CitewellError) -> Any:
    gr.Warning(html.escape(str(error)), title="Not done")
    return gr.skip()


def visitor(request: gr.Request) -> str:
    found = visitor_of(request.request.cookies) if request.request else None
    if found is None:
        raise UsageError("This page needs a cookie to keep your chats apart. Allow it and reload.")
    return found


def arguments(shape: type[_Arguments], event: gr.EventData) -> _Arguments:
    """What a button sent, checked."""
    try:
        return shape.model_validate(event._data)
    except ValidationError:
        raise UsageError("The page sent something unexpected. Reload it.") from None
