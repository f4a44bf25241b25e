import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from evals.synthetic import WordHashEmbedder
from rag.errors import CitewellError, UsageError
from rag.library import Library
from rag.remote import Arxiv, OpenReview, fetch, http
from rag.remote.arxiv import search_query
from rag.remote.openreview import venue_id
from rag.settings import Settings
from tests.rag.remote.servers import VENUE, FakeArxiv, FakeOpenReview, feed, serving


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses before each request, on a clock that only they move."""
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=lambda: sum(taken), time=time.time)
    monkeypatch.setattr(http, "time", clock)
    monkeypatch.setenv("OPENREVIEW_USERNAME", "ann")
    monkeypatch.setenv("OPENREVIEW_PASSWORD", "s3cret")
    return taken


@pytest.fixture
def library(tmp_path):
    opened = Library.open(tmp_path, Settings(), create=True, embedder=WordHashEmbedder(8))
    with closing(opened):
        yield opened


@pytest.fixture
def openreview(library):
    with serving(FakeOpenReview()) as server:
        server.fetch = lambda venue=VENUE, **options: fetch(
            OpenReview(venue, server.url, notify=print), library, **options
        )
        yield server


@pytest.fixture
def arxiv(library):
    with serving(FakeArxiv()) as server:
        server.fetch = lambda limit=100: fetch(
            Arxiv("wasps", server.url, limit=limit, notify=print), library
        )
        yield server


def test_a_venue_arrives_page_by_page_and_only_once(openreview, library):
    seen = []
    report = openreview.fetch(progress=lambda _, done, total: seen.append((len(library), total)))
    assert (report.added, seen) == (5, [(2, 5), (4, 5), (5, 5)])
    paper = library.get("n3")
    assert (paper.url, paper.source) == (
        "https://openreview.net/forum?id=n3",
        f"openreview:{VENUE}",
    )
    assert openreview.fetch().unchanged == 5


def test_a_long_rate_limit_stops_the_fetch_and_the_next_run_resumes(openreview, library):
    openreview.faults[3] = (429, "", ("Retry-After", "1800"))
    with pytest.raises(CitewellError, match=r"30 minutes\. The first 2 records are stored"):
        openreview.fetch()
    report = openreview.fetch()
    assert (report.added, report.unchanged, len(library)) == (3, 0, 5)
    assert not list(library.folder.glob("fetch-*"))


def test_passing_faults_are_waited_out(openreview, waits):
    openreview.faults = {2: (429, "", ("Retry-After", "7")), 3: (None, ""), 4: (200, '{"notes": [')}
    assert openreview.fetch().added == 5
    assert waits[:6] == [0, 1, 7, 2, 4, 1]


def test_an_expired_token_is_renewed(openreview):
    assert openreview.fetch(progress=lambda *_: setattr(openreview, "token", "next")).added == 5


def test_anonymous_callers_learn_what_to_do(openreview, monkeypatch):
    monkeypatch.delenv("OPENREVIEW_USERNAME")
    monkeypatch.delenv("OPENREVIEW_PASSWORD")
    with pytest.raises(CitewellError, match=r"\(403\). Set OPENREVIEW_USERNAME"):
        openreview.fetch()
    assert len(openreview.requests) == 1


def test_a_wrong_password_is_never_shown(openreview, monkeypatch):
    monkeypatch.setenv("OPENREVIEW_PASSWORD", "wr0ng")
    with pytest.raises(CitewellError, match="did not sign you in") as raised:
        openreview.fetch()
    assert "wr0ng" not in str(raised.value)


def test_a_password_is_not_sent_in_the_clear():
    with pytest.raises(UsageError, match="unencrypted"):
        OpenReview(VENUE, "http://openreview.invalid", notify=print)


def test_a_redirect_does_not_carry_the_password_on(openreview):
    with serving(FakeOpenReview()) as elsewhere:
        openreview.faults[1] = (307, "", ("Location", f"{elsewhere.url}/login"))
        with pytest.raises(CitewellError, match="307"):
            openreview.fetch()
        assert not elsewhere.requests


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({1: (200, '{"mfaPending": true}')}, "second factor"),
        ({2: (200, '{"notes": []}')}, "lists no papers"),
        (dict.fromkeys((2, 3), (200, '{"notes": [{"id": "a"}]}')), "same page again"),
        (dict.fromkeys(range(2, 7), (503, "")), "answered 503 5 times"),
    ],
)
def test_openreview_failures_are_explained(openreview, faults, message):
    openreview.faults = faults
    with pytest.raises(CitewellError, match=message):
        openreview.fetch()


def test_an_endless_page_is_refused(arxiv, monkeypatch):
    monkeypatch.setattr(http, "PAGE_BYTES", 100)
    with pytest.raises(CitewellError, match="over the limit"):
        arxiv.fetch()


def test_arxiv_short_and_empty_pages_lose_nothing(arxiv, library, waits):
    arxiv.faults = {1: (200, feed("", 0)), 3: (200, feed("", 0)), 4: (200, "<feed><entry>")}
    assert arxiv.fetch().added == 5
    assert [query["start"] for query in arxiv.requests] == ["0", "0", "2", "2", "2", "4"]
    assert min(waits[1:]) >= 3
    assert library.get("2601.00004").arxiv_id == "2601.00004"


def test_arxiv_stops_at_the_limit_and_says_so(arxiv, capsys):
    assert arxiv.fetch(limit=3).added == 3
    assert "newest 3 of 5" in capsys.readouterr().out


def test_arxiv_resumes(arxiv):
    arxiv.faults = dict.fromkeys(range(2, 7), (429, ""))
    with pytest.raises(CitewellError, match="same command later"):
        arxiv.fetch()
    assert arxiv.fetch().added == 3
    assert arxiv.requests[6]["start"] == "2"


@pytest.mark.parametrize("status", [200, 400])
def test_arxivs_error_entry_is_not_a_paper(arxiv, library, status):
    entry = "<entry><id>http://arxiv.org/api/errors#x</id><summary>bad date</summary></entry>"
    arxiv.faults[1] = (status, feed(entry, 1))
    with pytest.raises(CitewellError, match="bad date"):
        arxiv.fetch()
    assert len(library) == 0


def test_arxiv_with_no_match(arxiv):
    arxiv.total = 0
    with pytest.raises(CitewellError, match="no paper for all:wasps"):
        arxiv.fetch()


def test_queries_and_venues_as_people_type_them():
    assert (
        search_query('"wild bees" (nest OR hive)') == 'all:"wild bees" AND ( all:nest OR all:hive )'
    )
    assert search_query("cat:cs.CL AND ti:bees") == "cat:cs.CL AND ti:bees"
    assert (
        venue_id("iclr 2026") == venue_id(f"https://openreview.net/group?id={VENUE}#tab") == VENUE
    )
    for parse in (search_query, venue_id):
        with pytest.raises(UsageError):
            parse(" ")
