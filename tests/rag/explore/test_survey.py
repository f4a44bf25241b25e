from evals.synthetic import synthetic_papers
from rag.paper import Filters
from rag.retrieval.finder import Finder
from tests.rag.explore.samples import WATERMARKS, Chat


def test_a_survey_quotes_each_paper_under_a_theme(chat):
    answer = chat.say("Give me an overview of watermarking")
    assert "Showing 4 of about 4" in answer.text
    themes = {}
    for line in answer.sentences[1:]:
        assert line.verdict == "quoted"
        themes.setdefault(line.section, set()).add(line.citations[0].paper_id)
    assert sorted(map(sorted, themes.values())) == [
        ["FrameSeal", "PixelSeal"],
        ["SentMark", "TokenMark"],
    ]


def test_a_survey_of_the_last_count(chat):
    ids = chat.ids("How many papers are about watermarking? What are the main approaches?")
    assert set(ids) == WATERMARKS
    assert chat.conversation.listing.themes


def test_more_shows_each_paper_once(bare_library, chat):
    bare_library.add(synthetic_papers(30), index=False)
    chat = Chat(Finder(bare_library, None), chat.sensors)
    scope = Filters(paper_ids=tuple(bare_library.ids()))
    pages = [chat.ids(text, scope) for text in ("What are the main themes?", "more", "go on")]
    assert list(map(len, pages)) == [12, 12, 6]
    assert {id_ for page in pages for id_ in page} == set(scope.paper_ids)
