from dataclasses import replace

import pytest

from evals.synthetic import synthetic_papers
from rag.explore import topics
from rag.explore.examples import example_questions
from rag.explore.topics import topic_map
from tests.rag.explore.samples import PAPERS, WATERMARKS


def test_papers_on_one_subject_share_a_labelled_topic(explored):
    found = topic_map(explored).topics
    (marks,) = [topic for topic in found if "TokenMark" in topic.paper_ids]
    assert set(marks.paper_ids) >= WATERMARKS
    assert "GripBot" not in marks.paper_ids
    assert "watermark" in marks.label.lower()


@pytest.mark.parametrize(("embedded", "pending"), [(0, 0), (0, 1), (2, 0), (3, 40), (40, 3)])
def test_each_paper_is_in_one_topic(bare_library, monkeypatch, embedded, pending):
    monkeypatch.setattr(topics, "_MOST_FITTED", 30)
    monkeypatch.setattr(topics, "MOST_POINTS", 20)
    papers = list(synthetic_papers(embedded + pending))
    bare_library.add(papers[:embedded])
    bare_library.add(papers[embedded:], index=False)
    found = topic_map(bare_library)
    assert sorted(i for t in found.topics for i in t.paper_ids) == sorted(p.id for p in papers)
    assert len({topic.label for topic in found.topics}) == len(found.topics)
    assert len(found.points) == min(len(papers), 20)
    assert all(point.paper_id in found.topics[point.topic].paper_ids for point in found.points)


def test_the_map_is_kept_until_the_library_changes(bare_library, monkeypatch):
    bare_library.add(PAPERS, index=False)
    first = topic_map(bare_library)
    with monkeypatch.context() as patch:
        patch.setattr(topics, "_draw", None)
        assert topic_map(bare_library) == first
    (bare_library.folder / topics.CACHE_FILE).write_text("[half")
    assert topic_map(bare_library) == first
    bare_library.add([replace(PAPERS[0], id="new", title="Tides", abstract="Tides.")], index=False)
    assert len(topic_map(bare_library).points) == len(PAPERS) + 1


def test_example_questions_come_from_the_library(explored, chat, bare_library):
    questions = example_questions(explored)
    assert questions[0] == "How does TokenMark work?"
    answers = [answer for answer in map(chat.say, questions) if answer]
    assert {answer.status for answer in answers} == {"answered"}
    assert example_questions(bare_library) == []
