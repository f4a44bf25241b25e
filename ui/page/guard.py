"""Lets through only the parts of Gradio that the page uses, and tells visitors apart."""

import hashlib
import json
import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gradio.utils import get_upload_folder
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 200 * 2**20
MAX_EVENT_BYTES = 2**20
READ_ONLY = "This server is read-only. Ask its owner to change the library."

_COOKIE = "citewell_visitor"
_COOKIE_SECONDS = 400 * 24 * 3600  # The longest that browsers allow.
_TOKEN = re.compile(r"[\w-]{43}", re.ASCII)

# Gradio's other routes serve files, follow URLs or run handlers outside the queue.
_USED = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|(assets|static|svelte)/.+"
    r"|gradio_api/(info|app_id|queue/(join|data)|heartbeat/\w+|upload|upload_progress|cancel))"
)

# Gradio starts from inline scripts and compiles its templates, hence the two "unsafe" words.
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; "
    "script-src 'self' 'unsafe-inline' 'unsafe-eval'; script-src-attr 'none'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
    "object-src 'none'; frame-src 'none'; frame-ancestors 'none'; "
    "form-action 'none'; base-uri 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def visitor_of(cookies: Mapping[str, str]) -> str | None:
    """Who is asking. It is a hash, so the stored chats do not hold the key to themselves."""
    token = cookies.get(_COOKIE, "")
    return hashlib.sha256(token.encode()).hexdigest() if _TOKEN.fullmatch(token) else None


class Guard:
    def __init__(self, app: ASGIApp, *, read_only: bool) -> None:
        self._app = app
        self._read_only = read_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        app = self._app
        if not _USED.fullmatch(path):
            app = _refusal(404, "Nothing is at this address.")
        elif self._read_only and path.startswith("/gradio_api/upload"):
            app = _refusal(403, READ_ONLY)
        elif path == "/gradio_api/queue/join":
            body = await _bounded_body(request)
            app = _event_refusal(body) or app
            receive = _replaying(body, receive)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if path == "/":
                    headers.append("Set-Cookie", _cookie(request))
                    headers["Cache-Control"] = "no-store"
            await send(message)

        await app(scope, receive, send_with_headers)


def _cookie(request: Request) -> str:
    known = visitor_of(request.cookies)
    token = request.cookies[_COOKIE] if known else secrets.token_urlsafe(32)
    # Strict would hide it from a visit that starts at a link, and the visitor would get a new one.
    return f"{_COOKIE}={token}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"


def _refusal(status: int, reason: str) -> JSONResponse:
    return JSONResponse({"detail": reason}, status)


async def _bounded_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_EVENT_BYTES:
            break
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _event_refusal(body: bytes) -> JSONResponse | None:
    if len(body) > MAX_EVENT_BYTES:
        return _refusal(413, "The request is over 1 MB. Send less text.")
    try:
        json.loads(body, object_hook=_only_uploaded_files)
    except (ValueError, OSError, RecursionError):
        return _refusal(400, "The request must be JSON that names no file but an uploaded one.")
    return None


def _only_uploaded_files(value: dict[str, Any]) -> dict[str, Any]:
    """Gradio would fetch a URL given as the `path` of any input, before a handler sees it."""
    if "path" in value:
        path = Path(str(value["path"]))
        uploads = Path(get_upload_folder()).resolve()
        if not path.is_absolute() or not path.resolve().is_relative_to(uploads) or path.is_dir():
            raise ValueError(path)
    return value
