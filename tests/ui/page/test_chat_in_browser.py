"""The chat as a visitor meets it: a real browser, real retrieval models and real Chroma."""

import pytest
from playwright.sync_api import expect

from rag.engine import Engine
from rag.settings import load_settings
from tests.rag.models.llm.servers import provider_server
from tests.ui.page.browsing import Visitor, chromium, serving
from tests.ui.page.samples import HERON, KESTREL, MAGPIE, MARKUP, SPEED

LOCAL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
SCRIPTED = "openai:m"
HOSTED = "ollama:m-cloud"
HOW_FAST = "How much does Kestrel speed up sparse attention?"
HOW_OFTEN = "How often is Heron detected in paraphrased passages?"


@pytest.fixture(scope="module")
def provider():
    with provider_server() as server:
        yield server


@pytest.fixture(scope="module")
def engine(tmp_path_factory, provider):
    settings = load_settings(
        library=tmp_path_factory.mktemp("library"),
        llm="none",
        preset="fast",
        other_llms=f"{SCRIPTED},{HOSTED},{LOCAL}",
        llm_url=f"{provider.url}/v1",
    )
    engine = Engine(settings, create=True)
    engine.own_library().add([KESTREL, HERON, MAGPIE])
    return engine


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def regular(browser, engine):
    with serving(engine) as url:
        visitor = Visitor(browser, url)
        yield visitor
        visitor.context.close()


@pytest.fixture
def me(regular, provider):
    provider.fault, provider.status = None, 200
    provider.hung_up.clear()
    regular.page.keyboard.press("Escape")
    regular.new_chat()
    regular.choose("Model", "Quotes only")
    yield regular
    assert regular.errors == []
    assert [url for url in regular.requests if not url.startswith((regular.url, "data:"))] == []


@pytest.fixture
def other(browser, me):
    visitor = Visitor(browser, me.url, viewport={"width": 390, "height": 780}, color_scheme="dark")
    yield visitor
    visitor.context.close()


def test_a_citation_opens_the_abstract_at_its_words_by_keyboard(me):
    me["h1"].click()
    me.page.keyboard.press("/")
    expect(me["#question textarea"]).to_be_focused()
    citation = me.ask(HOW_FAST).locator(".cite").first
    citation.press("Enter")
    expect(me["#reader mark"].first).to_contain_text(SPEED)
    expect(me["#reader article"]).to_be_focused()
    expect(me["#reader .byline"]).to_have_text("Ada Okafor, Li Wen · Workshop on Kernels · 2024")
    expect(me["#reader a"]).to_have_attribute("href", KESTREL.url)
    expect(me["#reader .katex"]).to_have_count(1)
    expect(me["#reader"]).to_contain_text("a run costs $5 or $10.")
    me.page.keyboard.press("Escape")
    expect(citation).to_be_focused()
    expect(me["#reader"]).to_be_hidden()


def test_a_real_local_model_writes_after_the_evidence(me, engine):
    me.choose("Model", LOCAL)
    engine.llm(LOCAL).prepare()
    expect(me["#activity"]).to_have_text("")
    me.page.evaluate(
        """() => {
            window.stages = new Set();
            new MutationObserver(() => [".writing .evidence", ".draft", ".finished"].forEach(
                (stage) => document.querySelector(stage) && stages.add(stage)
            )).observe(document.body, {childList: true, subtree: true});
        }"""
    )
    answer = me.ask(HOW_FAST)
    assert me.page.evaluate("[...stages]") == [".writing .evidence", ".draft", ".finished"]
    expect(answer.locator(".sentence").last).to_contain_text("Kestrel")
    expect(answer.locator(".problem")).to_have_count(0)


def test_a_slow_model_holds_up_nobody_and_stop_ends_it(me, other, provider):
    provider.pieces, provider.fault = ["Kestrel is ninety times "], "keep-alive"
    me.choose("Model", SCRIPTED)
    answer = me.send(HOW_FAST)
    expect(answer.locator(".draft")).to_contain_text("ninety")
    expect(answer.locator(".evidence")).to_contain_text(SPEED)
    expect(other.ask(HOW_OFTEN)).to_contain_text("97%")
    me.press("Stop")
    expect(answer).to_contain_text("Stopped.")
    expect(answer).to_contain_text(SPEED)
    expect(answer).not_to_contain_text("ninety")
    expect(me["#stop"]).to_be_hidden()
    assert provider.hung_up.wait(30)

    assert other.page.evaluate("document.documentElement.scrollWidth") == 390
    other[".cite"].first.click()
    expect(other["#reader mark"].first).to_be_in_viewport()
    expect(other["#chats li"]).to_have_count(1)
    turn = me[".question"].get_attribute("id").removeprefix("turn-")
    assert me.context.request.get(f"{me.url}/page/answers/{turn}.md").ok
    assert other.context.request.get(f"{me.url}/page/answers/{turn}.md").status == 404


def test_a_failing_provider_leaves_the_quotes_and_a_note(me, provider):
    provider.status = 401
    me.choose("Model", SCRIPTED)
    answer = me.ask(HOW_FAST)
    expect(answer.locator(".quoted").first).to_contain_text(SPEED)
    expect(answer.locator(".notice")).to_contain_text("401")


def test_the_page_says_when_text_will_leave_the_machine(me):
    expect(me["#status"]).to_contain_text("Nothing leaves this machine.")
    me.choose("Model", HOSTED)
    expect(me["#activity"]).to_contain_text(f"abstracts found go to {HOSTED}")


def test_markup_stays_text_everywhere(me, provider):
    def assert_inert():
        live = "script, img, form, iframe, input, a[href^=javascript], [onerror]"
        expect(me["#shell :is(.md, .topic-map)"].locator(live)).to_have_count(0)
        assert [text for text in me.dialogs if text.isdigit()] == []

    provider.pieces, provider.fault = ["It sorts ${alert(9)} &lt; a<2 "], "keep-alive"
    me.choose("Model", SCRIPTED)
    expect(me.send("What does Magpie sort?").locator(".draft")).to_contain_text("${alert(9)} &lt;")
    assert_inert()
    me.press("Stop")
    me[".finished .cite"].first.click()
    expect(me["#reader h2"]).to_have_text(MAGPIE.title)
    me.choose("Model", "Quotes only")
    me.ask(MARKUP)
    expect(me[".question"].last).to_have_text(MARKUP)
    me.view("Library")
    expect(me["#papers"]).to_contain_text(MAGPIE.title)
    me.view("Map")
    expect(me[".plot title"].filter(has_text="Magpie")).to_have_text(MAGPIE.title)
    assert_inert()


def test_an_answer_is_copied_and_saved(me):
    me.ask(HOW_FAST)
    me.press("Copy LaTeX")
    expect(me["button:text-is('Copied')"]).to_be_visible()
    copied = me.page.evaluate("navigator.clipboard.readText()")
    assert r"\cite{kestrel}" in copied
    assert "@inproceedings{kestrel," in copied
    assert f"“{SPEED}” [1]" in me.download("Save as Markdown")


def test_a_comparison_is_a_table_that_saves_as_csv(me):
    answer = me.ask("Compare Kestrel and Heron in a table")
    expect(answer.locator("tbody tr")).to_have_count(2)
    rows = me.download("Save as CSV").splitlines()
    assert [row.split(":")[0] for row in rows[1:]] == ["Kestrel", "Heron"]


def test_filters_and_chosen_papers_limit_the_answer(me):
    me["#filters .label-wrap"].click()
    me.choose("To year", "2021")
    expect(me["#limits"]).to_contain_text("to 2021 (1 paper)")
    expect(me.ask(HOW_FAST)).not_to_contain_text("3.4")
    me["#limits [name=clear_filters]"].click()
    expect(me["#limits"]).to_have_text("")
    expect(me.ask(HOW_OFTEN)).to_contain_text("97%")
    me.press("Ask only about this paper")
    expect(me["#limits"]).to_contain_text(HERON.title)
    expect(me.ask(HOW_FAST)).not_to_contain_text("3.4")
    me.press("Ask the whole library again")
    expect(me["#limits"]).to_have_text("")
    expect(me.ask(HOW_FAST)).to_contain_text("3.4")


def test_a_pasted_paragraph_is_checked(me):
    me.view("Check")
    me["#paragraph textarea"].fill(f"{SPEED} Tomatoes ripen faster in the dark.")
    me.press("Check paragraph")
    expect(me[".findings .eyebrow"]).to_have_text(["✓ Supported", "? No support found"])
    me[".findings .title"].first.click()
    expect(me["#reader mark"]).to_contain_text("3.4×")


def test_an_empty_question_gets_a_message(me):
    me.press("Ask")
    expect(me[".toast-body"]).to_contain_text("The question is empty.")


def test_a_chat_survives_a_restart_as_read_only_and_can_be_deleted(me, browser, engine):
    me.ask(HOW_FAST)
    settings = engine.settings.model_copy(update={"read_only": True})
    with serving(Engine(settings)) as url:
        again = Visitor(browser, url, storage_state=me.context.storage_state())
        expect(again[".answer"]).to_contain_text(SPEED)
        expect(again.ask("How much memory does it need?")).to_contain_text("Kestrel needs")

        again.view("Library")
        again["#papers [role=checkbox]"].first.click()
        expect(again[".selection"]).to_be_visible()
        expect(again["#upload, [name^=remove]"]).to_have_count(0)
        events = again.context.request.get(f"{url}/config").json()["dependencies"]
        names = {name for event in events for _, name in event["targets"]}
        assert "open_paper" in names
        assert not names & {"upload", "remove_papers"}

        before = again["#chats li"].count()
        again["#chats .current [name=delete_chat]"].click()
        expect(again["#chats li"]).to_have_count(before - 1)
        again.context.close()
