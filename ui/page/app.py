"""Puts the views together, and mounts them behind the guard."""

import os
from pathlib import Path

import gradio as gr
from fastapi import FastAPI
from starlette.middleware import Middleware

from rag.engine import Engine
from ui.page.chats import ChatStore
from ui.page.downloads import download_routes
from ui.page.guard import MAX_UPLOAD_BYTES, Guard
from ui.page.markup import render
from ui.page.theme import THEME
from ui.page.views.chat import ChatView
from ui.page.views.check import CheckView
from ui.page.views.library import LibraryView
from ui.page.views.reader import ReaderView
from ui.page.views.sidebar import Sidebar
from ui.page.views.topics import TopicsView
from ui.page.wiring import Page, Tab

_STATIC = Path(__file__).parent / "static"
_MAX_QUEUED_EVENTS = 200
_UPLOAD_SECONDS = 3600
"""After this, Gradio's copy of an uploaded file is deleted."""


def page_app(app: FastAPI, engine: Engine) -> None:
    # Gradio otherwise tabulates all past events after each one, for a dashboard that is off.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(2**62))
    chats = ChatStore(engine.own_library().folder / "chats.sqlite")
    styles = "".join(path.read_text("utf-8") for path in sorted(_STATIC.glob("*.css")))
    app.include_router(download_routes(chats))
    gr.mount_gradio_app(
        app,
        _blocks(engine, chats),
        "/",
        theme=THEME,
        head=f"<style>{styles}</style>",
        favicon_path=str(_STATIC / "icon.svg"),
        footer_links=[],
        max_file_size=MAX_UPLOAD_BYTES,
        run_history=False,
        enable_monitoring=False,
        show_error=False,
        ssr_mode=False,
        mcp_server=False,
        pwa=False,
        app_kwargs={"middleware": [Middleware(Guard, read_only=engine.settings.read_only)]},
    )


def _blocks(engine: Engine, chats: ChatStore) -> gr.Blocks:
    blocks = gr.Blocks(
        title="citewell",
        analytics_enabled=False,
        fill_width=True,
        delete_cache=(_UPLOAD_SECONDS, _UPLOAD_SECONDS),
    )
    with blocks, gr.Row(elem_id="shell"):
        script = (_STATIC / "page.js").read_text("utf-8")
        buttons = gr.HTML(render("shell", "menu"), js_on_load=script, elem_id="menu")
        page = Page(engine, chats, blocks, buttons, gr.State(Tab()))
        with gr.Column(elem_id="sidebar"):
            sidebar = Sidebar(page)
        with gr.Tabs(elem_id="views") as tabs:
            with gr.Tab("Chat", id="chat", elem_id="chat-view"):
                chat = ChatView(page, sidebar, tabs)
            with gr.Tab("Library", elem_id="library-view") as tab:
                LibraryView(page, sidebar, chat, tab)
            with gr.Tab("Map", elem_id="map-view") as tab:
                TopicsView(page, chat, tab)
            with gr.Tab("Check", elem_id="check-view"):
                CheckView(page, sidebar)
        with gr.Column(elem_id="reader"):
            ReaderView(page)
    # Gradio's default runs each handler for one visitor at a time.
    blocks.queue(default_concurrency_limit=None, max_size=_MAX_QUEUED_EVENTS, api_open=False)
    return blocks
