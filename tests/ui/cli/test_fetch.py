import json

import pytest
from click.testing import CliRunner

from rag.remote import arxiv
from tests.rag.remote.servers import FakeArxiv, FakeOpenReview, serving
from ui.cli.main import cli


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENREVIEW_USERNAME", raising=False)
    monkeypatch.delenv("OPENREVIEW_PASSWORD", raising=False)
    monkeypatch.setattr(arxiv, "INTERVAL_SECONDS", 0)
    return lambda *arguments: CliRunner().invoke(
        cli, [*arguments, "--library", str(tmp_path / "l")]
    )


def test_fetched_papers_are_indexed(run):
    with serving(FakeArxiv()) as server:
        result = run("fetch", "arxiv", "wasps", "--arxiv-url", server.url, "--json")
    assert json.loads(result.stdout) == {"added": 5, "updated": 0, "unchanged": 0, "skipped": []}
    info = json.loads(run("info", "--json").stdout)
    assert (info["papers"], info["pending"]) == (5, 0)


def test_a_refusal_is_one_line(run):
    with serving(FakeOpenReview()) as server:
        result = run("fetch", "openreview", "ICLR 2026", "--openreview-url", server.url)
    assert (result.exit_code, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert "OPENREVIEW_USERNAME" in line
