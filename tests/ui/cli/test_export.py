import json

import pytest
from click.testing import CliRunner

from rag.paper import MODEL_WRITTEN_LABEL
from ui.cli.main import cli


@pytest.fixture
def run(tmp_path):
    def run_(*arguments):
        return CliRunner().invoke(cli, [*map(str, arguments), "--library", str(tmp_path / "l")])

    (tmp_path / "a.csv").write_text(
        "title,abstract,year\nBees,Bees carry 5\\% more pollen.,2020\n,Wasps nest in roofs.,2021\n"
    )
    assert run_("add", tmp_path / "a.csv").exit_code == 0
    return run_


@pytest.mark.parametrize("suffix", ["bib", "ris", "csv", "jsonl"])
def test_an_export_changes_nothing_until_a_field_is_corrected(run, tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    assert "2 entries have no authors" in run("export", path).stderr
    assert json.loads(run("add", path, "--json").stdout)["unchanged"] == 2
    text = path.read_text(encoding="utf-8").replace("2020", "2019")
    path.write_text(text.replace("Wasps nest in roofs", "On Wasps", 1), encoding="utf-8")
    assert json.loads(run("add", path, "--json").stdout)["updated"] == 2
    bees, wasps = map(json.loads, run("list", "--json").stdout.splitlines())
    assert (bees["year"], wasps["title"], wasps["title_derived"]) == (2019, "On Wasps", False)


def test_files_are_not_replaced_unasked_and_mistakes_are_explained(run, tmp_path):
    mine = tmp_path / "mine.bib"
    mine.write_text("mine")
    assert "--force" in run("export", mine).stderr
    assert mine.read_text() == "mine"
    assert run("export", mine, "--force", "--year", "2020").exit_code == 0
    assert mine.read_text().count("@") == 1
    assert run("export", tmp_path / "a.doc").exit_code == 2
    assert "Cannot write" in run("export", tmp_path / "absent" / "a.bib").stderr
    assert "no paper to export" in run("export", "--year", "1900").stderr


def test_starter_papers_go_to_standard_output_labelled():
    result = CliRunner().invoke(cli, ["export", "--format", "ris"])
    assert result.stdout.count(MODEL_WRITTEN_LABEL) == result.stdout.count("TY  - ") > 0
