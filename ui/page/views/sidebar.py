"""The sidebar: the list of chats, the filters, the choice of model and the server's state."""

import logging
import threading
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import gradio as gr

from rag.errors import CitewellError, UsageError
from rag.models.llm import LanguageModel
from rag.paper import Filters
from rag.progress import Progress
from ui.page.markup import render
from ui.page.wiring import Page, Updates, listen, panel

_MAX_CHOICES = 200
_MAX_FILTER_LENGTH = 300
_POLL_SECONDS = 2
_ANY = "Any"

_log = logging.getLogger(__name__)


class Sidebar:
    def __init__(self, page: Page) -> None:
        self._engine = page.engine
        settings = page.engine.settings
        named = [settings.llm, *settings.other_llms.split(","), "none"]
        self._specs = list(dict.fromkeys(spec.strip() for spec in named if spec.strip()))
        self._models = {spec: page.engine.llm(spec) for spec in self._specs}

        self._loading = ""
        page.engine.progress = self._noting(page.engine.progress)

        panel("brand", render("shell", "brand"))
        self.chats = panel("chats")
        with gr.Accordion("Filters", open=False, elem_id="filters"):
            with gr.Row(elem_id="years"):
                self._years = [_choice("From year"), _choice("To year")]
            self._lists = {"venue": _choice("Venue"), "area": _choice("Area")}
            self._lists["source"] = _choice("File")
            self._author = gr.Textbox(label="Author", placeholder=_ANY, max_lines=1)
        self.model = gr.Dropdown(
            [("Quotes only" if spec == "none" else spec, spec) for spec in self._specs],
            value=self._specs[0],
            label="Model",
            filterable=False,
            interactive=True,
            elem_id="model",
        )
        self._status = panel("status")
        self.activity = gr.Markdown(elem_id="activity", render=False)
        self._timer = gr.Timer(_POLL_SECONDS, active=False)

        lists = [*self._years, *self._lists.values()]
        self.filters: list[gr.Dropdown | gr.Textbox] = [*lists, self._author]
        self.filter_events = [control.change for control in self.filters]
        self._status_outputs = [self._status, self.activity, self._timer]
        self.outputs = [*lists, *self._status_outputs]
        listen([page.blocks.load], self.refresh, [self.model], self.outputs)
        listen([self._timer.tick], self._show_status, [self.model], self._status_outputs)
        listen([self.model.change], self._switch_model, [self.model], self._status_outputs)
        listen([page.buttons.clear_filters], self._clear_filters, [], self.filters)

    def llm(self, spec: str) -> LanguageModel | None:
        if spec not in self._specs:
            raise UsageError("That model is not set up on this server. Choose one from the list.")
        return self._models[spec]

    def refresh(self, spec: str) -> Updates:
        """The filters' choices and the status, after the library has changed."""
        library = self._engine.library
        years = [_ANY, *sorted(map(str, library.values("year")), reverse=True)]
        updates: Updates = {control: gr.update(choices=years) for control in self._years}
        for field, control in self._lists.items():
            counts = library.values(field)
            common = sorted(counts, key=counts.__getitem__, reverse=True)[:_MAX_CHOICES]
            # Visitors see a file's name, and never where the server keeps it.
            names = {PurePath(value).name if field == "source" else value for value in common}
            updates[control] = gr.update(choices=[_ANY, *sorted(names)])
        return updates | self._show_status(spec)

    def _noting(self, progress: Progress) -> Progress:
        """On a first run the search models are downloaded too, and questions wait for them."""

        def report(stage: str, done: int, total: int | None) -> None:
            share = f": {done / total:.0%}" if total and done else ""
            self._loading = "" if total is None or done >= total else stage + share
            progress(stage, done, total)

        return report

    def _show_status(self, spec: str) -> Updates:
        llm, library = self.llm(spec), self._engine.library
        starter = self._engine.using_starter
        pending = 0 if starter else library.pending()
        waiting = llm is not None and not llm.ready
        return {
            self._status: render(
                "shell", "status", llm=llm, spec=spec, size=len(library), starter=starter
            ),
            self.activity: render(
                "shell", "activity", llm=llm, pending=pending, loading=self._loading
            ),
            self._timer: gr.Timer(active=waiting or pending > 0 or bool(self._loading)),
        }

    def _switch_model(self, spec: str) -> Updates:
        llm = self.llm(spec)
        if llm and not llm.ready:
            threading.Thread(target=_prepare, args=(llm,), daemon=True).start()
        return self._show_status(spec)

    def _clear_filters(self) -> Updates:
        return dict.fromkeys(self.filters, _ANY) | {self._author: ""}


def read_filters(chosen: Sequence[Any]) -> Filters:
    """Filters from the values of `Sidebar.filters`."""
    texts = [str(value or "").strip()[:_MAX_FILTER_LENGTH] for value in chosen]
    first, last, venue, area, source, author = (None if t in ("", _ANY) else t for t in texts)
    return Filters(
        year_from=_year(first),
        year_to=_year(last),
        venue=venue,
        area=area,
        source=source,
        author=author,
    )


def _year(text: str | None) -> int | None:
    """A year that is still being typed filters nothing."""
    return int(text) if text and len(text) == 4 and text.isdecimal() else None


def _choice(label: str) -> gr.Dropdown:
    return gr.Dropdown(
        [_ANY], value=_ANY, label=label, allow_custom_value=True, interactive=True, min_width=80
    )


def _prepare(llm: LanguageModel) -> None:
    try:
        llm.prepare()
    except CitewellError as error:
        _log.warning("%s", error)
