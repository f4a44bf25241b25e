"""A venue's accepted papers, from OpenReview's API."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from rag.errors import UsageError
from rag.readers.json_shapes import object_fields
from rag.readers.record import Record, to_papers
from rag.remote.fetch import Page, Place, Refused
from rag.remote.http import Client, Reply

PAGE_NOTES = 1000
"""The most that the service gives; it cuts a larger limit without a word."""
INTERVAL_SECONDS = 1

_CREDENTIALS = "OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD"
_OTHER_WAY = "`citewell add` a Paper Copilot file of the venue"
_SHORT_NAMES = {"iclr": "ICLR.cc", "icml": "ICML.cc", "neurips": "NeurIPS.cc"}


class OpenReview:
    def __init__(self, venue: str, url: str, *, notify: Callable[[str], None]) -> None:
        self.venue = venue_id(venue)
        self._client = Client("OpenReview", url, interval=INTERVAL_SECONDS, notify=notify)
        self._username = os.environ.get("OPENREVIEW_USERNAME")
        self._password = os.environ.get("OPENREVIEW_PASSWORD")
        self._token = ""
        if bool(self._username) != bool(self._password):
            raise UsageError(f"Only one of {_CREDENTIALS} is set. Set both.")
        if self._password and not self._client.confidential:
            raise UsageError(f"Your password would go to {url} unencrypted. Use https://.")

    @property
    def request(self) -> str:
        return f"{self._client.url} {self.venue}"

    def pages(self, start: Place) -> Iterator[Page]:
        place, source = start, f"openreview:{self.venue}"
        seen = {start.last_id}
        while (body := self._notes_after(place.last_id))["notes"]:
            notes = body["notes"]
            if notes[-1]["id"] in seen:
                raise Refused(f"OpenReview sends the same page again. Instead, {_OTHER_WAY}.")
            seen.add(notes[-1]["id"])
            records = [Record(f"note {note['id']}", object_fields(note, {})) for note in notes]
            count = body.get("count") if isinstance(body.get("count"), int) else None
            place = Place(place.received + len(notes), place.total or count, notes[-1]["id"])
            yield Page(list(to_papers(records, name=source, source=source)), place)
        if not place.received:
            raise Refused(
                f"OpenReview lists no papers for {self.venue}. Take the id from the address of the "
                "venue's page; for an older venue, give --openreview-url https://api.openreview.net."
            )

    def _notes_after(self, last_id: str) -> dict[str, Any]:
        query = {"content.venueid": self.venue, "sort": "id", "limit": PAGE_NOTES}
        query |= {"after": last_id} if last_id else {"count": "true"}
        had_token = bool(self._token)
        reply = self._get_notes(query)
        if reply.status in (401, 403) and had_token:
            # A token lasts an hour.
            self._token = ""
            reply = self._get_notes(query)
        if reply.status in (401, 403) and not self._username:
            raise Refused(
                f"OpenReview refuses callers who are not signed in ({reply.status}). "
                f"Set {_CREDENTIALS} to your account's, or {_OTHER_WAY}."
            )
        if reply.status != 200:
            raise Refused(
                f"OpenReview refused: {self._said(reply)}. Check the venue, or {_OTHER_WAY}."
            )
        return reply.json()

    def _get_notes(self, query: dict[str, Any]) -> Reply:
        if self._username and not self._token:
            self._token = self._sign_in()
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        return self._client.request(
            "GET", "/notes", params=query, headers=headers, is_whole=_has_notes
        )

    def _sign_in(self) -> str:
        account = {"id": self._username, "password": self._password}
        reply = self._client.request(
            "POST", "/login", json=account, is_whole=lambda r: bool(r.json())
        )
        body = reply.json()
        if body.get("mfaPending"):
            raise Refused(
                f"Your OpenReview account needs a second factor, which citewell cannot give. "
                f"Instead, {_OTHER_WAY}."
            )
        token = body.get("token")
        if reply.status != 200 or not isinstance(token, str) or not re.fullmatch("[!-~]+", token):
            raise Refused(
                f"OpenReview did not sign you in: {self._said(reply)}. Check {_CREDENTIALS}."
            )
        return token

    def _said(self, reply: Reply) -> str:
        message = str(reply.json().get("message") or "")
        for secret in filter(None, (self._password, self._token)):
            message = message.replace(secret, "…")
        message = "".join(filter(str.isprintable, " ".join(message.split())))
        return f"{message[:200].rstrip('.')} ({reply.status})".strip()


def venue_id(text: str) -> str:
    """From the id itself, the address of the venue's page, or a name such as "ICLR 2026"."""
    text = text.strip()
    if address := re.search(r"openreview\.net/group\?id=([^&#]+)", text):
        text = unquote(address[1])
    short = re.fullmatch(r"([a-zA-Z]+)[ /_-]?(\d{4})", text)
    if short and short[1].lower() in _SHORT_NAMES:
        return f"{_SHORT_NAMES[short[1].lower()]}/{short[2]}/Conference"
    if not re.fullmatch(r"[\w.&+()-][\w.&+()/-]{0,200}", text):
        raise UsageError(f"“{text[:80]}” is not a venue's id. Write, say, ICLR.cc/2026/Conference.")
    return text.rstrip("/")


def _has_notes(reply: Reply) -> bool:
    notes = reply.json().get("notes")
    return isinstance(notes, list) and all(
        isinstance(note, dict) and isinstance(note.get("id"), str) for note in notes
    )
