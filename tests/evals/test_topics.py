from evals import topics
from evals.synthetic import WordHashEmbedder
from rag.library import Library
from rag.paper import Paper
from rag.settings import load_settings


def _papers(keyword, count):
    return [
        Paper(id=f"{keyword}{n}", title=f"Note {n}", abstract=f"Text {n}.", keywords=(keyword,))
        for n in range(count)
    ]


def test_test_and_training_topics_share_no_papers(monkeypatch):
    monkeypatch.setattr(topics, "TEST_TOPICS", 1)
    sizes = {"tide": 10, "tides": 10, "glacier": 15, "rare": 7}
    papers = [paper for word, count in sizes.items() for paper in _papers(word, count)]
    (test,), (training,) = topics.choose_topics(papers)
    assert {len(test.gold), len(training.gold)} == {20, 15}
    assert not test.gold & training.gold


def test_keywords_are_hidden_in_a_copy_only(tmp_path):
    settings = load_settings()
    with Library.open(tmp_path, settings, create=True, embedder=WordHashEmbedder(8)) as library:
        library.add(_papers("glacier", 3), index=False)
        with topics.without_keywords(tmp_path, settings) as hidden:
            assert hidden.document_frequency(["glacier", "text"]) == [0, 3]
            assert not any(paper.keywords for paper in hidden.papers())
        assert library.document_frequency(["glacier"]) == [3]


def test_scores():
    found = topics.scores(["a", "x"], frozenset("abcd"))
    assert found == {"count error": 0.5, "precision": 0.5, "recall": 0.25, "F1": 1 / 3}
