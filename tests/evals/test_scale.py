import json

import pytest
from click.testing import CliRunner

from evals import scale
from evals.synthetic import synthetic_papers
from rag.errors import CitewellError
from rag.library import Library
from rag.settings import Settings


def test_the_synthetic_benchmark_says_so_and_keeps_off_a_library(tmp_path):
    arguments = ["synthetic", "120", "--queries", "3", "--dimensions", "16", "--keep", tmp_path]
    result = json.loads(CliRunner().invoke(scale.main, arguments).stdout)
    assert (result["papers"], result["data"]) == (120, "synthetic text and vectors")
    assert result["searches"]["unfiltered"]["recall_at_10"] > 0.9
    assert 0 < result["searches"]["year"]["papers"] < 120
    assert "already holds a library" in CliRunner().invoke(scale.main, arguments).stderr
    again = ["searches", str(tmp_path), "--queries", "3"]
    kept = CliRunner().invoke(scale.main, [*again, "--dimensions", "16"])
    assert json.loads(kept.stdout)["vectors"] == result["vectors"]
    assert "not a whole synthetic library" in CliRunner().invoke(scale.main, again).stderr


def test_two_libraries_are_compared_once_indexed(tmp_path):
    small, large = (Settings(library=tmp_path / name) for name in ("small", "large"))
    for settings, size in ((small, 1), (large, 2)):
        with Library.open(settings.library, settings, create=True) as library:
            library.add(synthetic_papers(size), index=settings is small)
    with pytest.raises(CitewellError, match="not fully indexed"):
        scale.compare(small, large, ["tides"])
    with Library.open(large.library, large) as library:
        library.index()
    unfiltered = scale.compare(small, large, ["tides"])["searches"]["unfiltered"]
    assert (unfiltered["papers"], unfiltered["large"]["recall_at_10"]) == ([1, 2], 1)
    first, second = unfiltered["median_ms"]
    assert unfiltered["ratio"] == pytest.approx(second / first, rel=0.1)
