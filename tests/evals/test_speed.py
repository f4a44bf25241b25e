import json

from click.testing import CliRunner

from evals.speed import choose_inputs, main, side_by_side
from tests.evals.helpers import write_data_folder


def test_a_slice_keeps_the_papers_that_are_asked_about(tmp_path):
    papers, questions = choose_inputs(write_data_folder(tmp_path), papers=1, questions=5)
    assert [paper["id"] for paper in papers] == ["moth"]
    assert [question.id for question in questions] == ["q1", "q0"]


def test_a_ratio_needs_both_measures():
    found = {"citewell": {"index": 2.0, "help": 0.1}, "tutorial": {"index": 5.0}}
    assert side_by_side(["index", "help"], found) == {
        "index": {"citewell": 2.0, "tutorial": 5.0, "ratio": 2.5},
        "help": {"citewell": 0.1, "tutorial": None, "ratio": None},
    }


def test_only_the_chosen_rows_are_measured(tmp_path):
    rows = ["--row", "help", "--row", "first-answer"]
    data = str(write_data_folder(tmp_path))
    result = CliRunner().invoke(main, [data, *rows, "--only", "citewell", "--json"])
    assert result.exit_code == 0, result.output
    found = json.loads(result.stdout)["rows"]
    assert list(found) == ["first-answer", "help"]
    assert all(cells["citewell"] and not cells["tutorial"] for cells in found.values())


def test_a_missing_data_folder_is_one_line(tmp_path):
    result = CliRunner().invoke(main, [str(tmp_path)])
    assert result.exit_code == 1
    assert "questions.jsonl is missing" in result.stderr
