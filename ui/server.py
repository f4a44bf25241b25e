"""The web server: the API and the page on one port, behind the same access checks."""

import contextlib
import errno
import socket
import threading
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from rag.engine import Engine
from rag.errors import CitewellError, UsageError
from rag.settings import Settings
from ui.api.access import Access, is_loopback
from ui.api.app import API_PATHS, api_app
from ui.background import load_in_background
from ui.page import mount_page


def create_app(engine: Engine) -> ASGIApp:
    api = api_app(engine)
    page = FastAPI(openapi_url=None, telemetry={"auto_configure": False})
    mount_page(page, engine)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        # Kept apart, because the page takes every path and would turn the API's 405 into a 404.
        app = api if scope.get("path", "").startswith(API_PATHS) else page
        await app(scope, receive, send)

    return Access(route, engine.settings)


def serve(
    settings: Settings, *, on_ready: Callable[[str], None], allow_no_password: bool = False
) -> None:
    """Serve until interrupted. `on_ready` gets the URL once requests are answered."""
    if not (is_loopback(settings.host) or settings.password or allow_no_password):
        raise UsageError(
            f"Other machines could use a server on {settings.host or 'every address'}. "
            "Set CITEWELL_PASSWORD, or add --allow-no-password."
        )
    with (
        _listen(settings.host, settings.port) as listener,
        contextlib.closing(Engine(settings, create=True)) as engine,
    ):
        engine.llm()  # A wrong --llm is refused before anything starts.
        config = uvicorn.Config(
            create_app(engine), log_level="warning", timeout_graceful_shutdown=2, ws="none"
        )

        class Server(uvicorn.Server):
            async def startup(self, sockets: list[socket.socket] | None = None) -> None:
                await super().startup(sockets)
                threading.Thread(target=on_ready, args=(_url(listener),), daemon=True).start()
                load_in_background(engine)

        with contextlib.suppress(KeyboardInterrupt):
            Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CitewellError(f"Port {port} is in use. Choose another with --port.") from None
        raise CitewellError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Check --host and --port."
        ) from None


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
