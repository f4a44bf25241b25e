"""Checks a pasted paragraph against the library, sentence by sentence."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

from rag.errors import CitewellError, UsageError
from ui.page.markup import render
from ui.page.views.sidebar import Sidebar, read_filters
from ui.page.wiring import Page, listen, panel


class CheckView:
    def __init__(self, page: Page, sidebar: Sidebar) -> None:
        self._engine = page.engine
        panel("check-intro", render("check", "intro"))
        paragraph = gr.Textbox(
            label="Paragraph to check",
            show_label=False,
            container=False,
            placeholder="Paste a paragraph from your draft",
            lines=6,
            max_lines=14,
            elem_id="paragraph",
        )
        button = gr.Button("Check paragraph", variant="primary", elem_id="check")
        listen(
            [button.click, paragraph.submit],
            self._check,
            [paragraph, *sidebar.filters],
            [panel("findings")],
            concurrency_limit=4,
            concurrency_id="checks",
        )

    def _check(self, paragraph: str | None, *chosen: Any) -> Iterator[str]:
        text, filters = (paragraph or "").strip(), read_filters(chosen)
        if not text:
            raise UsageError("There is nothing to check. Paste a paragraph first.")
        yield render("shell", "working", text="Checking each sentence")
        try:
            findings = self._engine.check(text, filters=filters)
        except CitewellError as error:
            yield render("shell", "problem", text=str(error))
        else:
            yield render("check", "findings", findings=findings, filters=filters)
