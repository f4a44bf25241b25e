"""The library view: browse, search, upload and remove."""

import functools
from collections.abc import Iterator
from concurrent import futures
from pathlib import Path
from typing import Any

import gradio as gr
from pydantic import BaseModel, Field

from rag.errors import UsageError
from rag.paper import Filters
from ui.page.guard import MAX_UPLOAD_BYTES, READ_ONLY
from ui.page.markup import counted, render
from ui.page.uploads import Upload, add_upload
from ui.page.views.chat import MAX_QUESTION_LENGTH, ChatView
from ui.page.views.sidebar import Sidebar, read_filters
from ui.page.wiring import Page, Tab, Updates, arguments, listen, panel

PAGE_SIZE = 25
_MAX_RESULTS = 100
_PROGRESS_SECONDS = 0.4


class _Turned(BaseModel):
    page: int = Field(ge=0)


class _Removed(BaseModel):
    papers: list[str] = []
    filtered: bool = False
    """All that the filters match, in place of a list."""
    page: int = Field(0, ge=0)


class LibraryView:
    def __init__(self, page: Page, sidebar: Sidebar, chat: ChatView, view: gr.Tab) -> None:
        self._engine, self._sidebar, self._chat = page.engine, sidebar, chat
        self._read_only = page.engine.settings.read_only
        self._adders = futures.ThreadPoolExecutor(2)

        self._files = gr.File(
            label="Add papers: text, BibTeX, RIS, CSV, JSON, XML or PDF, "
            f"up to {MAX_UPLOAD_BYTES // 2**20} MB a file",
            file_count="multiple",
            elem_id="upload",
            render=not self._read_only,
        )
        self._report = panel("upload-report")
        query = gr.Textbox(
            label="Search the library",
            show_label=False,
            container=False,
            placeholder="Search by words or by meaning",
            max_lines=1,
            submit_btn="Search",
            elem_id="search",
        )
        self._papers = panel("papers")

        listing = [query, *sidebar.filters]
        events = [view.select, query.submit, *sidebar.filter_events]
        listen(events, self._first_page, listing, [self._papers])
        listen([page.buttons.library_page], self._turn_page, listing, [self._papers])
        if not self._read_only:
            inputs = [query, sidebar.model, *chat.inputs]
            outputs = [self._papers, self._report, *sidebar.outputs, *chat.outputs]
            listen([page.buttons.remove_papers], self._remove, inputs, outputs)
            listen(
                [self._files.upload],
                self._upload,
                [self._files, *inputs],
                [self._files, *outputs],
                concurrency_limit=2,
            )

    def _first_page(self, query: str | None, *chosen: Any) -> str:
        return self._listing(query, read_filters(chosen), 0)

    def _turn_page(self, event: gr.EventData, query: str | None, *chosen: Any) -> str:
        return self._listing(query, read_filters(chosen), arguments(_Turned, event).page)

    def _listing(self, query: str | None, filters: Filters, page: int) -> str:
        library, words = self._engine.library, (query or "").strip()[:MAX_QUESTION_LENGTH]
        found = self._engine.search(words, k=_MAX_RESULTS, filters=filters) if words else None
        total = len(found.papers) if found else library.count(filters)
        page = min(page, max(total - 1, 0) // PAGE_SIZE)
        start = page * PAGE_SIZE
        if found:
            papers = list(found.papers[start : start + PAGE_SIZE])
        else:
            papers = list(library.papers(filters, offset=start, limit=PAGE_SIZE))
        return render(
            "library",
            "listing",
            papers=papers,
            page=page,
            start=start,
            total=total,
            query=words,
            filters=filters,
            notices=found.notices if found else (),
            removable=not self._read_only and not self._engine.using_starter,
        )

    def _upload(
        self,
        request: gr.Request,
        files: list[str] | None,
        query: str | None,
        spec: str,
        tab: Tab,
        *chosen: Any,
    ) -> Iterator[Updates]:
        self._refuse_if_read_only()
        done: list[Upload] = []
        reading = "Reading"

        def show(path: Path, stage: str, count: int, total: int | None) -> None:
            nonlocal reading
            reading = f"{path.name}: {count:,}{f' of {total:,}' if total else ''} {stage}"

        def add_all() -> None:
            try:
                for path in map(Path, files or ()):
                    library = self._engine.own_library()
                    done.append(add_upload(library, path, progress=functools.partial(show, path)))
            finally:
                self._engine.index_in_background()

        # On a thread of its own, the work is finished even if the visitor leaves.
        adding = self._adders.submit(add_all)
        while not adding.done():
            report = render("library", "report", uploads=list(done), reading=reading)
            yield {self._files: None, self._report: report}
            futures.wait([adding], _PROGRESS_SECONDS)
        yield {self._files: None, self._report: ""} if adding.exception() else {self._files: None}
        adding.result()
        report = render("library", "report", uploads=done, reading="")
        yield self._changed(request, query, spec, tab, 0, chosen) | {self._report: report}

    def _remove(
        self,
        request: gr.Request,
        event: gr.EventData,
        query: str | None,
        spec: str,
        tab: Tab,
        *chosen: Any,
    ) -> Updates:
        self._refuse_if_read_only()
        wanted, filters = arguments(_Removed, event), read_filters(chosen)
        library = self._engine.own_library()
        removed = library.remove(
            library.ids(filters) if wanted.filtered and filters else wanted.papers
        )
        report = render("library", "removed", text=f"Removed {counted(removed)}.")
        return self._changed(request, query, spec, tab, wanted.page, chosen) | {
            self._report: report
        }

    def _changed(
        self,
        request: gr.Request,
        query: str | None,
        spec: str,
        tab: Tab,
        page: int,
        chosen: tuple[Any, ...],
    ) -> Updates:
        return {
            self._papers: self._listing(query, read_filters(chosen), page),
            **self._sidebar.refresh(spec),
            **self._chat.show(request, tab, *chosen),
        }

    def _refuse_if_read_only(self) -> None:
        if self._read_only:
            raise UsageError(READ_ONLY)
