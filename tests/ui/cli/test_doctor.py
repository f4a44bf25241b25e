import json
import socket

import pytest
from click.testing import CliRunner

from rag.library import Library
from rag.models import hub
from rag.paper import Paper
from rag.settings import load_settings
from ui.cli.main import cli


@pytest.fixture(autouse=True)
def _no_downloads(monkeypatch):
    monkeypatch.setattr(hub, "_download", lambda name, _: pytest.fail(f"{name} was downloaded"))


def doctor(*flags):
    result = CliRunner().invoke(cli, ["doctor", "--json", *flags], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["ok"] else 1)
    return report["ok"], {c["name"]: (c["status"], c["detail"]) for c in report["checks"]}


def test_a_first_run_is_healthy_and_nothing_is_made(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEWELL_CACHE", str(tmp_path / "cache"))
    ok, checks = doctor("--embedder", "nobody/embedder", "--llm", "local:nobody/llm")
    assert ok and "starter" in checks["library"][1]
    assert "not downloaded" in checks["embedder"][1] and "not downloaded" in checks["llm"][1]
    assert not any(tmp_path.iterdir()) and not load_settings().library_folder.exists()


def test_papers_without_vectors_are_reported(tmp_path):
    with Library.open(tmp_path, load_settings(), create=True) as library:
        library.add([Paper(id="a", title="A", abstract="Otters hold hands.")], index=False)
    result = CliRunner().invoke(cli, ["doctor", "--library", str(tmp_path), "--llm", "none"])
    assert result.exit_code == 0
    assert "1 without vectors. Run `citewell reindex`" in result.stdout


def test_every_problem_is_reported_at_once(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CITEWELL_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setenv("CITEWELL_LLM_API_KEY", "sk-secret")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        missing = str(tmp_path / "missing")
        ok, checks = doctor(
            "--library", missing, "--embedder", missing, "--llm", "openai:x", "--llm-url", url
        )
    problems = {name for name, (status, _) in checks.items() if status == "problem"}
    assert not ok and problems == {"library", "cache", "embedder", "llm"}
    assert "sk-secret" not in str(checks)
