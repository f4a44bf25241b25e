import json

from click.testing import CliRunner

from evals.growth import Sample, in_parts, main
from tests.small_library import PAPERS


def test_a_cost_that_grows_shows_in_the_parts():
    samples = [Sample(n, n * n / 1000, n / 500, n * 10**6) for n in range(11)]
    parts = in_parts(samples)
    assert [part["up_to"] for part in parts] == [2, 4, 6, 8, 10]
    assert [part["ms_each"] for part in parts] == [2, 6, 10, 14, 18]
    assert {part["cpu_ms_each"] for part in parts} == {2}
    assert parts[-1]["memory_mb"] == 10


def test_a_file_is_added_and_a_library_is_kept_off(tmp_path):
    file = tmp_path / "papers.jsonl"
    file.write_text("".join(json.dumps(paper.to_json()) + "\n" for paper in PAPERS[:3]))
    arguments = [str(file), str(tmp_path / "library")]
    result = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert result["papers"] == result["stages"]["Embedding papers"][-1]["up_to"] == 3
    assert "already holds a library" in CliRunner().invoke(main, arguments).stderr
