from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.answer import cite
from rag.paper import MODEL_WRITTEN_LABEL
from tests.ui.page.samples import HERON, KESTREL, MAGPIE, SPEED, answer, comparison, quoted
from ui.page.chats import Turn
from ui.page.markup import link, render, rich
from ui.page.reply import Snapshot


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(str(html))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def shown(result):
    return render("answer", "reply", now=Snapshot(Turn(question="Which?", answer=result)))


PIECES = ["<b>", "</span>", "&amp;", "&", '"', " ", "word", "\\frac", "_", "{", "}", "%%%", "×"]
SPANS = st.lists(st.tuples(st.integers(-2, 60), st.integers(-2, 60)), max_size=3)


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), SPANS, SPANS)
def test_highlighting_never_changes_the_text(text, marked, strong):
    assert Parsed(rich(text, marked, strong)).text == text


@given(st.lists(st.sampled_from([*PIECES, "$", "$x^", "\ue000", "\n"]), max_size=20), SPANS)
def test_no_text_makes_a_tag_of_its_own(pieces, marked):
    html = rich("".join(pieces), marked)
    assert set(Parsed(html).tags) <= {"mark", "span", "br"}
    assert html.count("<span") == html.count("</span>") == html.count("\ue000")


def test_maths_is_typeset_and_prices_are_not():
    html = rich(KESTREL.abstract)
    assert html.count('class="maths"') == 1
    assert "costs $5 or $10." in html


def test_a_highlight_takes_in_the_whole_of_a_formula():
    assert rich(r"in $\sqrt{n}$ steps", [(0, 6)]).endswith("</span></mark> steps")


def test_offsets_count_code_points():
    assert rich("𝒜😀 yes no", [(3, 6)]) == "𝒜😀 <mark>yes</mark> no"


@pytest.mark.parametrize("url", ["javascript:alert(1)", " JavaScript:x", "data:text/html,x", "//x"])
def test_only_web_addresses_are_linked(url):
    assert link(replace(KESTREL, url=url)) is None
    assert link(replace(KESTREL, url=url, doi="10.1/a b")) == "https://doi.org/10.1/a%20b"


def test_a_paper_is_one_line_of_known_tags():
    html = render("paper", "reader", paper=MAGPIE, n=1, spans=[(0, 10)], key=[])
    assert "\n" not in html
    assert "%%" not in html
    assert not {"script", "img", "form", "input", "a"} & set(Parsed(html).tags)


def test_verdicts_differ_in_their_text_alone():
    verdicts = ("quoted", "supported", "unverified", "computed")
    texts = [Parsed(shown(answer(quoted(KESTREL, 1, SPEED, verdict=v)))).text for v in verdicts]
    assert len({text[: text.index("[1]")].strip() for text in texts}) == len(verdicts)


def test_the_answering_words_stand_out():
    start = KESTREL.abstract.index("3.4×")
    key = (cite(KESTREL, 1, start, start + 4),)
    assert "by <strong>3.4×</strong> on" in shown(answer(quoted(KESTREL, 1, SPEED), key=key))


def test_a_list_has_a_heading_for_each_section():
    lines = [quoted(KESTREL, 1, SPEED, section="Speed")] * 2
    lines.append(quoted(HERON, 2, "We present Heron", section="Provenance"))
    tags = Parsed(shown(answer(*lines, layout="list"))).tags
    structure = [tag for tag in tags if tag in ("h3", "ul", "li", "ol")]
    assert structure[: structure.index("ol")] == ["h3", "ul", "li", "li", "h3", "ul", "li"]


def test_a_table_cites_a_cell_or_says_that_it_is_not_stated():
    text = Parsed(shown(comparison())).text
    assert f"“{SPEED}”\xa0[1]" in text
    assert "not stated" in text


def test_a_summary_is_labelled_wherever_it_is_shown():
    summary = replace(KESTREL, model_written=True)
    for html in (
        shown(answer(quoted(summary, 1, SPEED), papers=(summary,))),
        render("paper", "reader", paper=summary, n=0, spans=[], key=[]),
        render("paper", "rows", papers=[summary], selectable=True),
    ):
        assert MODEL_WRITTEN_LABEL in Parsed(html).text
