"""What every request must pass, for the page or the API: host, origin, password and size."""

import asyncio
import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rag.settings import Settings
from ui.api.errors import refusal
from ui.api.password import Password

MAX_BODY_BYTES = 2**20
MAX_UPLOAD_REQUEST_BYTES = 2**30

_UPLOAD_PATH = "/gradio_api/upload"
_BODY_SECONDS = 30
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="citewell", charset="UTF-8"'}
_TOO_LARGE = "The request is over 1 MB. Send less text."


def is_loopback(host: str) -> bool:
    """Names are not looked up: only localhost is sure to stay on this machine."""
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


class Access:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        secret = settings.password
        self._password = Password(secret.get_secret_value()) if secret else None
        self._names = {"localhost", settings.host.lower()}
        if not is_loopback(settings.host):
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        request = Request(scope, receive)
        refused = (
            self._wrong_host(request)
            or _from_another_site(request)
            or self._wrong_password(request)
            or _too_large(request)
        )
        if refused is None and scope["path"] != _UPLOAD_PATH:
            body = await _bounded_body(request)
            if isinstance(body, bytes):
                receive = _replaying(body, receive)
            else:
                refused = body
        await (refused or self._app)(scope, receive, send)

    def _wrong_host(self, request: Request) -> Response | None:
        """A site can point its own name at this machine, but it still lacks the password."""
        name = _host_name(request.headers.get("host", ""))
        if self._password or name in self._names or _address(name):
            return None
        reason = (
            "Without a password, this server answers only to localhost, an IP address or the name "
            "given to --host. Use one of those, or set CITEWELL_PASSWORD."
        )
        return _refuse(request, 403, reason)

    def _wrong_password(self, request: Request) -> Response | None:
        if self._password is None:
            return None
        client = request.client.host if request.client else ""
        if wait := self._password.seconds_to_wait(client):
            reason = f"Too many wrong passwords. Try again in {wait} seconds."
            return _refuse(request, 429, reason, {"Retry-After": str(wait)})
        offered = request.headers.get("authorization")
        if offered and self._password.accepts(offered, client):
            return None
        cause = "The password is wrong." if offered else "This server needs its password."
        fix = "Send it as a Bearer token, or by HTTP Basic with any user name."
        return _refuse(request, 401, f"{cause} {fix}", _CHALLENGE)


def _from_another_site(request: Request) -> Response | None:
    """Browsers say where a request comes from, and no page can make them lie."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        opens_page = (request.method, request.scope["path"]) == ("GET", "/")
        by_link = opens_page and headers.get("sec-fetch-dest") == "document"
        allowed = site in ("same-origin", "none") or by_link
    else:
        host = headers.get("host", "").lower()
        allowed = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
    reason = "Pages of other sites may not use this server. Open its own page, or use a program."
    return None if allowed else _refuse(request, 403, reason)


def _too_large(request: Request) -> Response | None:
    declared = request.headers.get("content-length", "0")
    length = int(declared) if declared.isdecimal() and len(declared) < 20 else 2**64
    if request.scope["path"] != _UPLOAD_PATH:
        return _refuse(request, 413, _TOO_LARGE) if length > MAX_BODY_BYTES else None
    if "transfer-encoding" in request.headers:
        return _refuse(request, 411, "An upload must give its size. Send Content-Length.")
    if length > MAX_UPLOAD_REQUEST_BYTES:
        return _refuse(request, 413, "The upload is over 1 GB. Use `citewell add` on the server.")
    return None


async def _bounded_body(request: Request) -> bytes | Response:
    """A body that is sent in chunks declares no length."""
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    return _refuse(request, 413, _TOO_LARGE)
    except (TimeoutError, ClientDisconnect):
        reason = f"The request did not arrive within {_BODY_SECONDS} seconds. Send it again."
        return _refuse(request, 408, reason, {"Connection": "close"})
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _refuse(
    request: Request, status: int, reason: str, headers: dict[str, str] | None = None
) -> Response:
    return refusal(request.scope["path"], status, reason, headers)


def _host_name(header: str) -> str:
    try:
        return "" if "@" in header else urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
