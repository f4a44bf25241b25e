import pytest

from evals.benchmarks import BENCHMARKS, benchmark_engine, benchmark_questions, corpus_records
from evals.report import build_report
from evals.runner import run_questions
from rag.errors import CitewellError
from rag.settings import load_settings
from tests.evals.helpers import write_data_folder


@pytest.fixture
def data(tmp_path):
    return write_data_folder(tmp_path / "data")


@pytest.fixture
def settings(tmp_path):
    """A cache of its own for the benchmarks' libraries, which still has the prepared models."""
    shared, cache = load_settings().cache, tmp_path / "cache"
    cache.mkdir()
    for entry in shared.glob("*"):
        if entry.name != "benchmarks":
            (cache / entry.name).symlink_to(entry)
    return load_settings(cache=cache, llm="none")


def test_litsearch_is_the_listed_part_of_the_anthology(data):
    assert [p["id"] for p in corpus_records(BENCHMARKS["litsearch"], data)] == ["moth", "loaf"]


def test_a_cut_download_is_reported(data):
    packed = data / "acl/papers.jsonl.xz"
    packed.write_bytes(packed.read_bytes()[:50])
    with pytest.raises(CitewellError, match="damaged"):
        list(corpus_records(BENCHMARKS["litsearch"], data))


def test_every_system_finds_a_gold_paper_that_was_merged_with_its_copy(data, settings):
    scifact = BENCHMARKS["scifact"]
    engine = benchmark_engine(scifact, data, settings)
    baselines = ["bm25", "dense", "tutorial"]
    questions = benchmark_questions(scifact, data)
    run = run_questions(engine, questions, name="s", retrieval_only=True, baselines=baselines)

    assert (run.paper_count, run.missing_gold) == (3, {})
    found = {name: s.overall["recall@1"].value for name, s in build_report(run).summaries.items()}
    assert found == dict.fromkeys(["citewell", *baselines], 1)

    again = benchmark_engine(BENCHMARKS["scifact-train"], data, settings).library
    assert (again.folder, again.generation) == (engine.library.folder, engine.library.generation)


@pytest.mark.parametrize(("name", "count"), [("scifact", 300), ("scifact-train", 809)])
def test_the_published_claims_are_read(shared_data, name, count):
    questions = benchmark_questions(BENCHMARKS[name], shared_data)
    assert len(questions) == count
    assert all(question.gold for question in questions)
