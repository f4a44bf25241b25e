import pytest

from evals.synthetic import synthetic_papers
from rag.library import catalog, keywords
from rag.paper import Filters
from tests.rag.library.helpers import ids, paper


@pytest.fixture
def large(library, monkeypatch):
    """Forty papers say "model"; two of them, and one other, say "zebra"."""
    texts = [f"A model of {'model ' * n}kind {n}." for n in range(38)]
    texts += ["A zebra model.", "The model saw one zebra in the grass.", "Zebra stripes."]
    library.add(
        (paper(f"p{n}", f"Paper {n}", text, year=2000 + n % 2) for n, text in enumerate(texts)),
        index=False,
    )
    monkeypatch.setattr(catalog, "SCORED_PAPERS", 10)
    return library


def test_only_papers_with_a_rare_word_are_scored_and_their_scores_stand(large, monkeypatch):
    everything = large.keyword_search(["model", "zebra"], None)
    asked, search = [], keywords.search
    monkeypatch.setattr(keywords, "search", lambda *a, **k: asked.append(k) or search(*a, **k))
    best = large.keyword_search(["model", "zebra"], 3)
    assert [options["one_of"] for options in asked] == [["zebra"]]
    assert ids(best) == ids(everything[:3])
    assert [score for _, score in best] == pytest.approx([score for _, score in everything[:3]])


@pytest.mark.parametrize("filters", [Filters(), Filters(year_from=2001)])
def test_common_words_fill_a_list_that_rare_ones_leave_short(large, filters):
    everything = large.keyword_search(["model", "zebra"], None, filters)
    assert large.keyword_search(["model", "zebra"], 8, filters) == everything[:8]


def test_a_word_that_no_paper_has_is_not_the_only_one_sought():
    assert keywords.rarest({"typo": 0, "common": 5000, "commoner": 9000}, 1000) == [
        "typo",
        "common",
    ]


def test_a_remembered_count_follows_another_writer(open_library):
    reader, writer = open_library(), open_library()
    writer.add(synthetic_papers(120), index=False)
    assert reader.document_frequency(["ba"]) == [120]
    writer.remove(["synthetic-0-0"])
    assert reader.document_frequency(["ba"]) == [119]
