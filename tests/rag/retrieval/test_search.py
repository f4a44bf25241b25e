import pytest

from rag.engine import Engine
from rag.paper import Filters
from rag.settings import load_settings
from tests.small_library import PAPERS


def ids(result):
    return [paper.id for paper in result.papers]


@pytest.mark.parametrize("mode", ["hybrid", "dense"])
def test_other_words_find_the_paper(small_engine, mode):
    found = small_engine.search("removing window glare from pictures", mode=mode, k=3)
    assert ids(found)[0] == "prism-vision"
    assert len(found.hits) == 3


def test_keyword_mode_needs_the_words_and_searches_keywords_and_area(small_engine):
    assert ids(small_engine.search("window glare", mode="keyword")) == []
    assert ids(small_engine.search("sycophancy", mode="keyword")) == ["riptide"]
    assert ids(small_engine.search("infrastructure", mode="keyword")) == ["tide"]


def test_every_named_paper_comes_first(small_engine):
    assert set(ids(small_engine.search("PRISM or TIDE for protein folding?", k=2))) == {
        "prism-proteins",
        "tide",
    }


@pytest.mark.parametrize("mode", ["hybrid", "dense", "keyword"])
def test_filters_hold_even_against_a_name(small_engine, mode):
    found = small_engine.search("TIDE preference", mode=mode, filters=Filters(year_from=2025))
    assert sorted(ids(found)) == ["ipo", "riptide"]


def test_keyword_search_serves_while_vectors_are_pending_and_says_so(tmp_path):
    engine = Engine(load_settings(library=tmp_path / "library", llm="none"), create=True)
    engine.own_library().add(PAPERS, index=False)
    answer = engine.ask("How many measured contacts are needed to fold a protein?")
    assert answer.papers[0].id == "prism-proteins"
    assert "7 of 7 papers have no vector yet" in " ".join(answer.notices)
    engine.close()


def test_another_embedder_of_the_same_size_leads_to_a_new_index(tmp_path):
    first = Engine(load_settings(library=tmp_path / "library"), create=True)
    first.own_library().add(PAPERS)
    first.close()
    second = Engine(load_settings(library=tmp_path / "library", embedder="intfloat/e5-small-v2"))
    assert second.library.pending() == len(PAPERS)
    found = second.search("removing reflections from pictures", mode="dense")
    assert (ids(found)[0], found.notices) == ("prism-vision", ())
    second.close()


def test_a_name_in_a_claim_is_a_clue_and_not_a_verdict(small_engine):
    claim = "TIDE shows that lipid droplets grow in the liver of fasting mice"
    assert ids(small_engine.search(f"{claim}.", k=2)) == ["liver", "tide"]
    assert ids(small_engine.search(f"{claim}?", k=2)) == ["tide", "liver"]
