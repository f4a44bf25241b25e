import json

import pytest
from click.testing import CliRunner

from tests.rag.answering.checking import FELL, TARN
from ui.cli.main import cli

DRAFT = "Tarn cuts memory use by 41%. FellNet runs 3.5× faster than its teacher on phones."


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    records = [TARN.to_json() | {"year": 2020}, FELL.to_json() | {"year": 2024}]
    (folder / "papers.jsonl").write_text("\n".join(map(json.dumps, records)))

    def invoke(*arguments, **options):
        return CliRunner().invoke(cli, [*arguments, "--library", str(folder / "lib")], **options)

    assert invoke("add", str(folder / "papers.jsonl")).exit_code == 0
    return invoke


def test_shows_both_sides_with_quotes(run):
    shown = run("check", DRAFT).stdout
    assert f"Contradicted by {TARN.title}" in shown
    assert f"Supported by {FELL.title}" in shown
    assert "“FellNet runs 3.5x faster than its teacher on phones.”" in shown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_reads_standard_input_and_honours_filters(run, encoding):
    result = run("check", "-", "--json", "--year", "2024", input=DRAFT.encode(encoding))
    first, second = json.loads(result.stdout)["findings"]
    assert first["supporting"] == first["contradicting"] == []
    assert "3.5×" in second["text"]
    assert [passage["paper"]["id"] for passage in second["supporting"]] == ["fell"]


@pytest.mark.parametrize(
    ("text", "data", "said"),
    [
        ("-", b"", "empty"),
        ("-", b"word " * 100_000, "one section"),
        ("-", b"%PDF-1.7", "not text"),
        ("draft.tex", b"", "< draft.tex"),
    ],
    ids=["empty", "huge", "pdf", "file name"],
)
def test_bad_input_gets_one_line(run, text, data, said):
    result = run("check", text, input=data)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert said in result.stderr
