import json
from dataclasses import replace

import httpx
import pytest
from click.testing import CliRunner

from evals.load import Reply, ask, main, summarise


def test_a_reply_about_somebody_elses_paper_or_question_is_crossed():
    mine = Reply(("A?", "more?"), "answered", question="more?", papers=("a",), evidence_seconds=1)
    together = [
        replace(mine, evidence_seconds=3),
        replace(mine, papers=("b",), evidence_seconds=3),
        replace(mine, question="B?"),
        Reply(mine.asked, "refused"),
        Reply(mine.asked, "error", "500"),
    ]
    report = summarise([mine], together, [1e6, 2e6])
    assert [report[name] for name in ("answered", "crossed", "refused", "errors")] == [3, 2, 1, 1]
    assert report["evidence_seconds_together"]["median"] == 3 and report["memory_mb"] == [1, 2]


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        (httpx.Response(503, headers={"Retry-After": "5"}), "refused"),
        (httpx.Response(503), "error"),
        (httpx.Response(200, text="event: evidence\ndata: {}\n\n"), "error"),
    ],
)
def test_only_a_clear_refusal_is_not_an_error(response, outcome):
    transport = httpx.MockTransport(lambda request: response)
    with httpx.Client(base_url="http://127.0.0.1", transport=transport) as client:
        assert ask(client, ("A?",)).outcome == outcome


def test_it_starts_and_measures_a_real_server(monkeypatch):
    monkeypatch.setenv("CITEWELL_PRESET", "fast")
    flags = ["--people", "1", "--seconds", "1", "--pause", "0", "--llm", "none", "--json"]
    result = CliRunner().invoke(main, flags, catch_exceptions=False)
    report = json.loads(result.stdout)
    assert (result.exit_code, report["errors"], report["crossed"]) == (0, 0, 0)
    assert report["answered"] >= 1 and min(report["memory_mb"]) > 0
