import json

import pytest
from click.testing import CliRunner

from evals.question_file import Question
from evals.report import build_report
from evals.run import Result
from tests.evals.helpers import TIDE, answer, make_run, write_data_folder, write_lines
from ui.cli.main import cli


def citewell(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_with_no_file_the_starter_questions_are_scored():
    result = citewell("eval", "--llm", "none", "--sample", 4, "--json")
    found = json.loads(result.stdout)
    assert result.exit_code == 0
    assert (found["library"], found["missing_gold"]) == ("the starter corpus", {})
    assert len(found["results"]["citewell"]) == 4
    assert found["summary"]["citewell"]["overall"]["recall@5"]["value"] > 0.5


def test_a_users_questions_are_scored_saved_and_compared(tmp_path):
    data = write_data_folder(tmp_path / "data")
    citewell("add", data / "iclr2026/papers.jsonl", "--library", "mine")
    asked = "How many species does MothCount recognise?"
    records = [{"question": asked, "gold": ["moth"], "must": [[n]]} for n in ("412", "41")]
    write_lines(tmp_path / "q.jsonl", records)

    first = citewell("eval", "q.jsonl", "--library", "mine", "--llm", "none", "--save", "run.json")
    assert first.exit_code == 0
    assert "1 of 1 failures" in first.stdout
    assert "line-2: lacks “41”" in first.stdout

    options = ["--compare", "run.json", "--html", "report.html", "--fail-under", "correct=0.6"]
    second = citewell("eval", "--load", "run.json", *options)
    assert second.exit_code == 1
    assert "correct is 0.5000, under 0.6" in second.stderr
    assert "worse on none" in second.stdout
    assert "412 species" in (tmp_path / "report.html").read_text(encoding="utf-8")

    public = citewell("eval", data, "--benchmark", "litsearch", "--library", "mine", "--json")
    assert json.loads(public.stdout)["results"]["citewell"]["q1"]["ranking"][0] == "moth"


def test_saved_quotes_are_judged_without_loading_a_model(tmp_path):
    quoted = Result(answer=answer(TIDE.abstract, verdict="quoted"))
    run = make_run([Question(id="q", question="?", gold=("tide",))], {"q": quoted})
    write_lines(tmp_path / "run.json", [build_report(run).to_json()])
    result = citewell("eval", "--load", "run.json", "--judge", "--save", "run.json")
    assert result.exit_code == 0
    saved = json.loads((tmp_path / "run.json").read_text())
    assert saved["judge"] == "google/flan-t5-large"
    assert saved["summary"]["citewell"]["overall"]["judged_recall"]["value"] == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.jsonl"], 1, "Cannot read absent.jsonl"),
        (["--benchmark", "scifact"], 2, "Name the data folder"),
        ([".", "--benchmark", "scifact"], 1, "claims_dev.jsonl is missing"),
        (["--fail-under", "accuracy=1"], 2, "Unknown metric"),
        (["--html", "absent/report.html"], 2, "folder that exists"),
        (["q.jsonl", "--save", "q.jsonl"], 2, "overwritten"),
        (["--load", "run.json", "--sample", "3"], 2, "asks nothing"),
        (["--retrieval-only", "--judge"], 2, "no answers to judge"),
        (["--sample", "0"], 2, "--sample"),
    ],
)
def test_a_wrong_request_gives_one_line(arguments, status, message):
    result = citewell("eval", *arguments)
    assert result.exit_code == status
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
