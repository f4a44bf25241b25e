import shutil
from contextlib import closing

import pytest

from rag import starter
from rag.engine import Engine
from rag.errors import CitewellError
from rag.library import Library
from rag.settings import load_settings
from tests.small_library import PAPERS


@pytest.fixture
def seeds(tmp_path, monkeypatch):
    folder = tmp_path / "seeds"
    folder.mkdir()
    shutil.copy(starter.SEEDS / "starter.jsonl", folder)
    monkeypatch.setattr(starter, "SEEDS", folder)
    return folder


def starter_papers(tmp_path):
    with starter.open_starter(load_settings(cache=tmp_path / "cache")) as library:
        return list(library.papers())


def test_the_starter_serves_only_while_the_library_is_empty(seeds):
    settings = load_settings()
    with closing(Engine(settings)) as engine:
        assert len(engine.library) == 38
        assert all(paper.model_written for paper in engine.library.papers())
        assert not Library.exists(settings.library_folder)
        engine.own_library().add(PAPERS[:1], index=False)
        assert [paper.id for paper in engine.library.papers()] == ["tide"]


def test_a_named_library_must_exist(tmp_path):
    with pytest.raises(CitewellError, match="citewell add"):
        Engine(load_settings(library=tmp_path / "typo"))
    assert not (tmp_path / "typo").exists()


def test_a_dropped_file_is_read_too(seeds, tmp_path):
    (seeds / "mine.txt").write_text(PAPERS[0].abstract, encoding="utf-8")
    assert [paper.model_written for paper in starter_papers(tmp_path)].count(False) == 1
    assert len(starter_papers(tmp_path)) == 39


def test_the_real_abstracts_replace_their_summaries(seeds, tmp_path, shared_data):
    for path in (shared_data / "seeds").glob("*.txt"):
        shutil.copyfile(path, seeds / path.name)
    papers = starter_papers(tmp_path)
    assert len(papers) == 38
    assert not any(paper.model_written for paper in papers)
    (oppo,) = (paper for paper in papers if "We present OPPO" in paper.abstract)
    assert oppo.title.startswith("OPPO: Accelerating")
