"""Stores a service's pages as they come, and remembers how far it got."""

import contextlib
import hashlib
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from rag.errors import CitewellError, UsageError
from rag.library import AddReport, Library
from rag.paper import Paper, Skipped
from rag.progress import Progress, silent

# After this long the service's list has moved on, and starting again costs only time.
_RESUME_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Place:
    """How far a fetch has come."""

    received: int = 0
    total: int | None = None
    last_id: str = ""


@dataclass(frozen=True)
class Page:
    records: list[Paper | Skipped]
    end: Place


class Service(Protocol):
    @property
    def request(self) -> str:
        """Tells this fetch from any other."""

    def pages(self, start: Place) -> Iterator[Page]: ...


class Refused(CitewellError):
    """The service will say the same again until the user changes something."""


def fetch(
    service: Service,
    library: Library,
    *,
    progress: Progress = silent,
    notify: Callable[[str], None] = lambda _: None,
) -> AddReport:
    """Papers are stored and found by keyword at once; `Library.index` embeds them."""
    name = hashlib.sha256(service.request.encode(errors="replace")).hexdigest()[:16]
    bookmark = library.folder / f"fetch-{name}.json"
    place = _read_place(bookmark)
    if place.received:
        notify(f"Resuming after {place.received:,} records.")
    reports = []
    try:
        for page in service.pages(place):
            reports.append(library.add(page.records, index=False))
            place = page.end
            # A lost bookmark only means that stored pages are fetched again.
            with contextlib.suppress(OSError):
                bookmark.write_text(json.dumps([place.received, place.total, place.last_id]))
            progress("Fetching papers", place.received, place.total)
    except (Refused, UsageError):
        raise
    except CitewellError as error:
        kept = f"The first {place.received:,} records are stored. " if place.received else ""
        raise CitewellError(f"{error} {kept}Run the same command later to go on.") from None
    bookmark.unlink(missing_ok=True)
    return AddReport(
        added=sum(report.added for report in reports),
        updated=sum(report.updated for report in reports),
        unchanged=sum(report.unchanged for report in reports),
        duplicates=sum(report.duplicates for report in reports),
        skipped=tuple(item for report in reports for item in report.skipped),
    )


def _read_place(bookmark: Path) -> Place:
    try:
        if time.time() - bookmark.stat().st_mtime > _RESUME_SECONDS:
            return Place()
        received, total, last_id = json.loads(bookmark.read_text())
        return Place(int(received), total and int(total), str(last_id))
    except (OSError, ValueError, TypeError):
        return Place()
