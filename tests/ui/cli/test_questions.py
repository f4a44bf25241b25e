import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from ui.cli.main import cli


@pytest.fixture
def run(small_engine):
    def invoke(command, *arguments):
        library = ["--library", str(small_engine.settings.library)]
        return CliRunner().invoke(cli, [command, *library, *arguments], catch_exceptions=False)

    return invoke


def test_the_installed_command_answers_on_the_starter_corpus():
    command = [Path(sys.executable).with_name("citewell"), "ask", "--llm", "none"]
    question = "How much does OPPO speed up RLHF training?"
    done = subprocess.run([*command, question], capture_output=True, text=True, check=True)
    assert "2.8×" in done.stdout
    assert "model-written summary" in done.stdout


@pytest.mark.parametrize(("mode", "loaded"), [("hybrid", ""), ("dense", "chromadb")])
def test_one_search_imports_no_more_than_it_needs(small_engine, mode, loaded):
    code = """import sys
from ui.cli.main import cli
cli(sys.argv[1:], standalone_mode=False)
heavy = {"chromadb", "torch", "langchain_core", "gradio", "huggingface_hub.file_download"}
print(*heavy & set(sys.modules))"""
    search = ["search", "--library", small_engine.settings.library, "--mode", mode, "ocean tides"]
    small_engine.warm_up()  # A model's first download may import anything.
    done = subprocess.run([sys.executable, "-c", code, *search], capture_output=True, text=True)
    assert done.stdout.startswith(" 1. ")
    assert done.stdout.splitlines()[-1] == loaded


def test_ask_prints_the_promised_shape(run):
    answer = json.loads(run("ask", "--llm", "none", "--json", "What is TIDE?").stdout)
    assert list(answer) == [
        *("question", "status", "text", "sentences", "papers", "notices", "llm", "seconds")
    ]
    assert list(answer["sentences"][0]["citations"][0]) == [
        "n",
        "paper_id",
        "start",
        "end",
        "quote",
    ]
    assert (answer["papers"][0]["n"], answer["papers"][0]["id"]) == (1, "tide")


@pytest.mark.parametrize("command", [["ask", "--llm", "none"], ["search", "-k", "1"]])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_batch_keeps_ids_and_plays_history(run, tmp_path, command, encoding):
    rows = [
        {"id": "a", "question": "how much faster is it?", "history": ["What is TIDE?"]},
        {"id": 7, "question": "What is StratoQuant?"},
    ]
    path = tmp_path / "batch.jsonl"
    path.write_bytes("\r\n\r\n".join(map(json.dumps, rows)).encode(encoding))
    results = map(json.loads, run(*command, "--batch", str(path)).stdout.splitlines())
    assert [(r["id"], r["papers"][0]["id"]) for r in results] == [("a", "tide"), (7, "quant")]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["ask", " "], 2, "question is empty"),
        (["ask", "--llm", "gpt4", "hi"], 2, "ollama:"),
        (["ask", "--batch", "no-such-file"], 1, "Check the path"),
        (["search", "--year", "soon", "x"], 2, "2020-2024"),
        (["search", "-k", "0", "x"], 2, "--help"),
    ],
)
def test_bad_input_gives_one_line(run, arguments, status, words):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    (line,) = result.stderr.splitlines()
    assert words in line


def test_a_bad_batch_line_is_named_before_any_work(run, tmp_path):
    path = tmp_path / "batch.jsonl"
    path.write_text('{"question": "What is TIDE?"}\n{"id": 2}\n')
    result = run("search", "--batch", str(path))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "line 2 has no question" in result.stderr
