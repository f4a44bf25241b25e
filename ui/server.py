"""The web server: one FastAPI app under uvicorn, with the page mounted last."""

import contextlib
import errno
import logging
import socket
import threading
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI
from rag.engine import Engine

from rag.errors import CitewellError
from rag.settings import Settings
from ui.page import mount_page

_log = logging.getLogger(__name__)


def create_app(engine: Engine) -> FastAPI:
    app = FastAPI(title="citewell", docs_url=None, redoc_url=None, openapi_url=None)
    # The page takes every path, so other routes must come before it.
    mount_page(app, engine)
    return app


def serve(settings: Settings, *, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `on_ready` gets the URL once requests are answered."""
    with _listen(settings.host, settings.port) as listener:
        engine = Engine(settings, create=True)
        engine.llm()  # A wrong --llm is refused before anything starts.
        config = uvicorn.Config(
            create_app(engine), log_level="warning", timeout_graceful_shutdown=2
        )

        class Server(uvicorn.Server):
            async def startup(self, sockets: list[socket.socket] | None = None) -> None:
                await super().startup(sockets)
                threading.Thread(target=on_ready, args=(_url(listener),), daemon=True).start()
                threading.Thread(target=_load_models, args=(engine,), daemon=True).start()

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


def _load_models(engine: Engine) -> None:
    """The page is up meanwhile, and answers with quotes until the LLM is ready."""
    try:
        engine.warm_up()
        engine.index_in_background()
        if llm := engine.llm():
            llm.prepare()
    except CitewellError as error:
        _log.warning("%s", error)
