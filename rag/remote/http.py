"""Requests to a public service: one at a time, spaced out, and tried again when it falters."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import httpx

from rag.errors import CitewellError, UsageError

ATTEMPTS = 5
LONGEST_WAIT = 120
"""Seconds. OpenReview can ask for half an hour, which is better spent away from the terminal."""
PAGE_BYTES = 100_000_000
_SILENCE_SECONDS = 60
_PAGE_SECONDS = 600
_PASSING = (408, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Reply:
    status: int
    text: str
    retry_after: float = 0

    def json(self) -> dict[str, Any]:
        """The body's object, or an empty one if it has none."""
        try:
            value = json.loads(self.text)
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}


class Client:
    def __init__(
        self, name: str, url: str, *, interval: float, notify: Callable[[str], None]
    ) -> None:
        try:
            parts = urlsplit(str(httpx.URL(url)))
        except (ValueError, httpx.InvalidURL):
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise UsageError(f"{url} is not an address for {name}. Start it with https://.")
        self.name = name
        self.url = url.rstrip("/")
        self._local = parts.hostname in ("localhost", "127.0.0.1", "::1")
        self.confidential = self._local or parts.scheme == "https"
        self._interval = interval
        self._notify = notify
        self._next_at = 0.0

    def request(
        self, method: str, path: str = "", *, is_whole: Callable[[Reply], bool], **options: Any
    ) -> Reply:
        """A whole reply with status 200, or a refusal that asking again would not change."""
        for attempt in range(1, ATTEMPTS + 1):
            asked = 0.0
            try:
                reply = self._send(method, path, options)
            except httpx.HTTPError as error:
                fault = f"cannot be reached ({str(error) or type(error).__name__})"
            else:
                if reply.status not in _PASSING and (reply.status != 200 or is_whole(reply)):
                    return reply
                asked = reply.retry_after
                fault = (
                    "sent an incomplete page" if reply.status == 200 else f"answered {reply.status}"
                )
            if asked > LONGEST_WAIT:
                raise CitewellError(f"{self.name} asks for a pause of {asked / 60:.0f} minutes.")
            if attempt < ATTEMPTS:
                wait = max(asked, self._interval * 2 ** (attempt - 1))
                self._notify(f"{self.name} {fault}; trying again in {wait:.0f} s.")
                self._next_at = time.monotonic() + wait
        raise CitewellError(f"{self.name} {fault} {ATTEMPTS} times running.")

    def _send(self, method: str, path: str, options: dict[str, Any]) -> Reply:
        time.sleep(max(0, self._next_at - time.monotonic()))
        deadline = time.monotonic() + _PAGE_SECONDS
        body = bytearray()
        try:
            # Redirects are not followed, since one could carry a password elsewhere.
            with (
                httpx.Client(
                    headers={"User-Agent": f"citewell/{version('citewell')}"},
                    timeout=_SILENCE_SECONDS,
                    trust_env=not self._local,
                ) as client,
                client.stream(method, self.url + path, **options) as response,
            ):
                for piece in response.iter_bytes():
                    body += piece
                    if len(body) > PAGE_BYTES:
                        limit = f"{PAGE_BYTES // 1_000_000} MB"
                        raise CitewellError(f"{self.name} sent a page over the limit of {limit}.")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("the page never ends")
        finally:
            self._next_at = time.monotonic() + self._interval
        pause = _seconds(response.headers.get("Retry-After", ""))
        return Reply(response.status_code, body.decode(errors="replace"), pause)


def _seconds(retry_after: str) -> float:
    """The header holds a number of seconds or a date."""
    try:
        if retry_after.isdecimal():
            return int(retry_after[:9])
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
