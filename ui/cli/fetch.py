"""`citewell fetch`: papers from OpenReview and arXiv."""

from contextlib import closing

import click

from rag.errors import CitewellError
from rag.library import Library
from rag.remote import Arxiv, OpenReview, Service, fetch
from rag.remote.arxiv import MOST_RESULTS
from rag.settings import Settings
from ui.cli.options import LIBRARY, json_option, with_settings
from ui.cli.output import progress_bars, show, show_json, warn

_MOST_SHOWN = 20


@click.group("fetch")
def fetch_command() -> None:
    """Download papers into the library. A fetch that stops goes on when it is run again."""


@fetch_command.command("openreview")
@click.argument("venue")
@json_option
@with_settings(*LIBRARY, "openreview_url")
def openreview_command(settings: Settings, venue: str, as_json: bool) -> None:
    """Fetch the accepted papers of VENUE, such as ICLR.cc/2026/Conference.

    OpenReview refuses anonymous callers: set OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD.
    """
    _run(OpenReview(venue, settings.openreview_url, notify=warn), settings, as_json=as_json)


@fetch_command.command("arxiv")
@click.argument("query")
@click.option(
    "--limit",
    type=click.IntRange(1, MOST_RESULTS),
    default=1000,
    show_default=True,
    metavar="N",
    help="How many of the newest matches to fetch.",
)
@json_option
@with_settings(*LIBRARY, "arxiv_url")
def arxiv_command(settings: Settings, query: str, limit: int, as_json: bool) -> None:
    """Fetch the newest papers for QUERY: plain words, or arXiv's syntax, such as cat:cs.CL."""
    _run(Arxiv(query, settings.arxiv_url, limit=limit, notify=warn), settings, as_json=as_json)


def _run(service: Service, settings: Settings, *, as_json: bool) -> None:
    with (
        progress_bars() as progress,
        closing(Library.open(settings.library_folder, settings, create=True)) as library,
    ):
        report = fetch(service, library, progress=progress, notify=warn)
        library.index(progress)
        size = len(library)
    if as_json:
        show_json(report.to_json())
    else:
        for item in report.skipped[:_MOST_SHOWN]:
            warn(f"Skipped {item.where}: {item.reason}")
        show(
            f"Added {report.added:,}, updated {report.updated:,}, unchanged {report.unchanged:,}, "
            f"skipped {len(report.skipped):,}. The library has {size:,}."
        )
    if not size:
        raise CitewellError("None of these papers has an abstract. Try another venue or query.")
