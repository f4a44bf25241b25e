"""The Gradio page: chat, library, topic map and paragraph check."""

from typing import TYPE_CHECKING

from rag.privacy import disable_telemetry

if TYPE_CHECKING:
    from fastapi import FastAPI

    from rag.engine import Engine


def mount_page(app: "FastAPI", engine: "Engine") -> None:
    """Serve the page at `/`. It takes every path, so add other routes first."""
    disable_telemetry()
    from ui.page.app import page_app

    page_app(app, engine)
