from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rag.answer import Answer, Checked, Done, Draft, Evidence, Sentence, Table, cite
from rag.paper import Paper
from ui.api.chat_text import ChatWriter, chat_text, escaped

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"[]()!<>`\\$|*_#:&\n ",
    *["x", "](", "![", "$x^2", "https://a.example/b", "www.a.example", "<img src=x>", "[1]: "],
    *["&#91;", "1. ", "me@a.example", "~~", "---"],
]


def answer_with(text, **fields):
    paper = Paper(id="p", title=f"T {text}", abstract=text, authors=(text,), venue=text)
    sentence = Sentence(f"{text} x", "supported", (cite(paper, 1, 0, len(text)),))
    parts = {"sentences": (sentence,), "papers": (paper,), "notices": (f"{text} x",)}
    return Answer(question="q", status="answered", **parts | fields)


def structure(markdown):
    blocks = MARKDOWN.parse(markdown)
    inline = [child for block in blocks for child in block.children or []]
    assert not any("example" in token.content for token in inline if token.type == "text")
    return [t.type for t in blocks + inline if t.type not in ("text", "code_inline")]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_makes_a_link_an_image_a_tag_or_a_block(text):
    # Asterisks inside a kept formula can make emphasis in a client that typesets no maths.
    emphasis = ("em_", "strong_", "s_") if "$" in text else ()
    found = [
        kind for kind in structure(chat_text(answer_with(text))) if not kind.startswith(emphasis)
    ]
    assert found == structure(chat_text(answer_with("plain")))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("It is 2.8× faster, e.g. on pass@1 (p > 0.5) in R&D.", None),
        ("It costs $O(n_1 \\log n)$ on CIFAR_10.", None),
        ("Code is at https://a.example/x_y.", "Code is at `https://a.example/x_y`."),
        ("For $a<b$ see [2].", "For $a\\lt b$ see \\[2]."),
        ("$\\href{x}{y}$", "\\$\\\\href{x}{y}\\$"),
    ],
)
def test_ordinary_text_stays_readable(text, shown):
    assert escaped(text) == (shown or text)


def test_only_a_papers_own_web_address_is_linked():
    def links(url):
        answer = answer_with("x")
        answer = replace(answer, papers=(replace(answer.papers[0], url=url),))
        return MARKDOWN.render(chat_text(answer)).count("<a href")

    assert [links("https://a.example/p?id=1)![x](y"), links("javascript:alert(1)")] == [1, 0]


def test_a_table_keeps_its_cells():
    answer = answer_with("a | b https://a.example/|c")
    answer = replace(answer, table=Table(("Result", "Data"), ((answer.sentences[0], None),)))
    empty_cell = Sentence("T: not stated", "computed", section="Data")
    html = MARKDOWN.render(chat_text(replace(answer, sentences=(*answer.sentences, empty_cell))))
    assert html.count("<td>") == 3 and html.count("not stated") == 1


def test_citewells_own_words_are_not_list_items_and_keep_their_marks():
    answer = answer_with("One.", layout="list", message="See “T” [1].")
    answer = replace(answer, sentences=(Sentence("About 5.", "computed"), *answer.sentences))
    assert chat_text(answer).startswith("See “T” [1].\n\nAbout 5.\n\n- One. x [1]\n\n")


@pytest.mark.parametrize("layout", ["prose", "list"])
def test_the_pieces_add_up_to_the_final_text(layout):
    first = answer_with("One.").sentences[0]
    sentences = (first, replace(first, text="Two.", section="Theme"))
    answer = answer_with("Quote.", layout=layout, message="Lead-in.")
    final = replace(answer, sentences=sentences)
    events = [Evidence(answer), Draft("Unchecked"), *map(Checked, sentences), Done(final, None)]
    pieces = list(map(ChatWriter().piece, events))
    assert "".join(pieces) == chat_text(final)
    assert [bool(piece) for piece in pieces] == [False, False, True, True, True]
