"""A first visit: the starter papers, then the visitor's own files."""

import json

import pytest
from playwright.sync_api import expect

from rag.engine import Engine
from rag.paper import MODEL_WRITTEN_LABEL
from rag.settings import load_settings
from tests.ui.page.browsing import Visitor, chromium, serving
from tests.ui.page.samples import HERON, KESTREL, SPEED


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return Engine(
        load_settings(library=tmp_path_factory.mktemp("library"), llm="none", preset="fast"),
        create=True,
    )


@pytest.fixture(scope="module")
def regular(engine):
    with chromium() as browser, serving(engine) as url:
        visitor = Visitor(browser, url)
        yield visitor
        visitor.context.close()


@pytest.fixture
def me(regular, engine):
    library = engine.own_library()
    library.remove(paper.id for paper in list(library.papers()))
    regular.new_chat()
    yield regular
    assert regular.errors == []


def test_an_example_question_is_answered_from_labelled_summaries(me):
    expect(me[".welcome"]).to_contain_text("38 starter papers")
    me[".welcome li button"].first.click()
    expect(me[".finished"]).to_contain_text(MODEL_WRITTEN_LABEL)


def test_the_library_is_browsed_and_searched(me):
    me.view("Library")
    expect(me["#papers li"]).to_have_count(25)
    me.press("Next")
    expect(me["#papers li"]).to_have_count(13)
    me["#search input"].fill("speeding up RLHF training by overlapping the pipeline")
    me["#search input"].press("Enter")
    expect(me["#papers li"].first).to_contain_text("OPPO")
    me["#search input"].fill("")


def test_choosing_a_topic_lists_its_papers_and_limits_the_chat(me):
    me.view("Map")
    expect(me[".plot circle"]).to_have_count(38)
    topic = me[".legend button"].first
    topic.click()
    expect(me["#topic-papers li"]).to_have_count(int(topic.locator("b").inner_text()))
    label = topic.locator("span").inner_text()
    me.press("Ask about them")
    expect(me["#limits"]).to_contain_text(label)


def test_an_upload_is_reported_asked_about_at_once_and_removed(me, engine, tmp_path):
    records = [KESTREL.to_json(), HERON.to_json(), {"id": "3", "title": "No abstract"}]
    (tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, records)))
    report = me.upload(tmp_path / "mine.jsonl")
    expect(report).to_contain_text("mine.jsonl: 2 papers added, 1 skipped.")
    expect(report.locator("li")).to_contain_text("abstract")
    me.press("Ask about them now")
    expect(me.ask("How much does Kestrel speed up sparse attention?")).to_contain_text(SPEED)

    me.view("Library")
    me.page.get_by_role("checkbox", name="Select Kestrel").click()
    me.press("Remove")
    expect(me["#papers li"]).to_have_count(1)
    assert [paper.id for paper in engine.library.papers()] == [HERON.id]
    me.view("Chat")
    me[".cite"].first.click()
    expect(me["#reader mark"].first).to_contain_text(SPEED)


def test_abstracts_saved_from_a_web_page_are_read_as_they_are(me, shared_data):
    me.upload(*sorted((shared_data / "seeds").glob("*.txt")))
    expect(me["#papers h2"]).to_have_text("38 papers")
    me.view("Chat")
    answer = me.ask("How much does OPPO speed up RLHF training?")
    expect(answer).to_contain_text("2.8")
    expect(answer).not_to_contain_text(MODEL_WRITTEN_LABEL)
