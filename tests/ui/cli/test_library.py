import json
import shutil

import pytest
from click.testing import CliRunner

from tests.rag.library.helpers import BEES, TIDES
from ui.cli.main import cli


@pytest.fixture
def run(tmp_path):
    def run_(command, *arguments, library=("--library", tmp_path / "library")):
        return CliRunner().invoke(cli, [command, *map(str, (*library, *arguments))])

    return run_


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "papers.csv"
    path.write_text(
        f"id,title,gist,year,doi\ntides,Tides,{TIDES},2020,10.1000/t\nbees,Bees,{BEES},2024,\n"
        "none,No abstract,,2021,\n"
    )
    return [path, "--column", "abstract=gist"]


def test_add_list_and_add_again(run, table):
    added = run("add", *table)
    assert added.stdout == "Added 2, updated 0, unchanged 0, skipped 1. The library has 2 papers.\n"
    assert "Embedding papers" in added.stderr
    assert "Skipped" in added.stderr
    again = json.loads(run("add", *table, "--json").stdout)
    assert (again["added"], again["unchanged"], len(again["skipped"])) == (0, 2, 1)
    listed = [json.loads(line) for line in run("list", "--json").stdout.splitlines()]
    assert [paper["abstract"] for paper in listed] == [TIDES, BEES]
    assert run("list", "--year", "2024").stdout == "bees  Bees (2024)\n"


@pytest.mark.parametrize(("long_wait", "hints"), [(2, 1), (3, 0)])
def test_a_long_add_says_that_questions_need_not_wait(run, table, monkeypatch, long_wait, hints):
    monkeypatch.setattr("ui.cli.library._LONG_WAIT_PAPERS", long_wait)
    gave_way = []
    monkeypatch.setattr("ui.cli.library.give_way", lambda: gave_way.append(True))
    assert run("add", *table).stderr.count("You can ask already") == len(gave_way) == hints


def test_remove_is_all_or_nothing(run, table):
    run("add", *table)
    assert run("remove").exit_code == 2
    assert run("remove", "bees", "typo").exit_code == 1
    assert run("remove", "--source", "papers").exit_code == 1
    assert json.loads(run("remove", "10.1000/T", "--json").stdout) == {"removed": 1}
    assert "Removed 1 paper." in run("remove", "--source", "papers.csv").stdout


def test_info_shows_damage_and_reindex_mends_it(run, table, tmp_path):
    run("add", *table)
    shutil.rmtree(tmp_path / "library" / "chroma")
    assert "citewell reindex" in run("info").stdout
    info = json.loads(run("reindex", "--json").stdout)
    assert (info["papers"], info["pending"], info["chroma"]) == (2, 0, "current")


def test_two_titles_over_one_abstract_stay_apart_without_ids(run, tmp_path):
    (tmp_path / "two.csv").write_text(f"title,abstract\nPart one,{TIDES}\nPart two,{TIDES}\n")
    assert json.loads(run("add", tmp_path / "two.csv", "--json").stdout)["added"] == 2


def test_failures_are_one_line(run, tmp_path):
    for command in ("list", "info", "reindex"):
        assert run(command).exit_code == 1
    missing = run("add", tmp_path / "missing.bib")
    assert (missing.exit_code, missing.stderr.count("\n")) == (1, 1)
    assert run("add", tmp_path, "--column", "abstract").exit_code == 2
    (tmp_path / "empty.txt").touch()
    empty = run("add", tmp_path / "empty.txt", "--json")
    assert (empty.exit_code, json.loads(empty.stdout)["added"]) == (1, 0)


def test_the_starter_corpus_is_listed_but_never_changed(run):
    listed = run("list", library=())
    assert "starter corpus" in listed.stderr
    assert run("remove", listed.stdout.split()[0], library=()).exit_code == 1
    assert run("list", library=()).stdout == listed.stdout
