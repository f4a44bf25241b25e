import textwrap

import pytest

from rag.readers import read_paths

TITLES = [
    "Counting Bees With Cheap Cameras Placed Above the Entrances of Wooden Hives in Cold Climates",
    "Do wasps remember faces?",
    "HiveNet: A Small Network for Swarms",
]
ABSTRACTS = [
    f"Study {n} asks how insects behave when the weather turns cold. " + "We watched many "
    "colonies through one long winter and counted what they carried home each day. "
    * 8
    + "It helps."
    for n in range(3)
]


def wrap(text):
    return textwrap.fill(text, 72)


@pytest.mark.parametrize(
    "layout",
    [
        lambda n, text: f"{text}\n\n",
        lambda n, text: f"{text}\n",
        lambda n, text: f"{wrap(text)}\n\n",
        lambda n, text: f"{wrap(text)}\n",
        lambda n, text: f"{n}. {text}\n",
        lambda n, text: f"- {text}\n",
        lambda n, text: text.replace(". We", ".\n\nWe", 1) + "\n\n---\n\n",
    ],
)
def test_untitled_lists_under_a_heading(read, layout):
    papers, skipped = read("论文列表 2026\n\n" + "".join(map(layout, range(1, 4), ABSTRACTS)))
    assert ([paper.abstract for paper in papers], skipped) == (ABSTRACTS, [])
    assert all(paper.title_derived for paper in papers)


@pytest.mark.parametrize(
    "layout",
    [
        lambda title, text: f"{title}\n{text}\n\n",
        lambda title, text: f"{title}\n{text}\n",
        lambda title, text: f"{title}\n\n{text}\n\n",
        lambda title, text: f"{wrap(title)}\n{wrap(text)}\n\n",
        lambda title, text: f"{title}\nAnn Lee, Bo Wu\n\nAbstract\n\n{wrap(text)}\n\n",
        lambda title, text: f"## 1. {title}\n\n" + text.replace(". We", ".\n\nWe", 2) + "\n\n",
        lambda title, text: f"## {title}\n" + text.replace(". We", ".\nWe", 1) + "\n\n",
        lambda title, text: f"## Insects\n\n### {title}\n\nICLR 2026, oral\n\n> {text}\n\n",
        lambda title, text: f"- **{title}**\n  {text}\n",
        lambda title, text: f"{wrap('Title: ' + title)}\n**Abstract:** {text}\n\n",
    ],
)
def test_titled_lists_under_a_heading(read, layout):
    papers, skipped = read("# Reading list\n\n" + "".join(map(layout, TITLES, ABSTRACTS)))
    assert [(p.title, p.abstract) for p in papers] == list(zip(TITLES, ABSTRACTS, strict=True))
    assert not skipped


def test_titles_that_end_in_a_full_stop(read):
    papers, _ = read(
        "".join(f"Bees of hive {n}.\n\n{text}\n\n" for n, text in enumerate(ABSTRACTS))
    )
    assert [paper.title for paper in papers] == [f"Bees of hive {n}." for n in range(3)]


def test_one_paper_keeps_its_title_link_and_sections(read):
    [paper], _ = read(
        "# [Bees in Winter](https://example.org/b)\n\n## Background\n\nBees get cold.\n\n"
        "## Results\n\nThey huddle to keep warm.\n"
    )
    assert (paper.title, paper.url) == ("Bees in Winter", "https://example.org/b")
    assert paper.abstract == "Background: Bees get cold. Results: They huddle to keep warm."


def test_a_title_with_no_abstract_is_reported_with_its_line(read):
    papers, [skipped] = read(
        f"## {TITLES[0]}\n\n{ABSTRACTS[0]}\n\n## Lost\n\n## Last\n\n{ABSTRACTS[1]}"
    )
    assert len(papers) == 2
    assert (skipped.where[-6:], skipped.reason) == ("line 5", "no abstract for “Lost”")


def test_prose_that_names_columns_is_no_table(read):
    text = "We compare the title, abstract, and keywords of papers, and find that they differ."
    [paper], _ = read(text)
    assert paper.abstract == text


def test_two_real_lists_saved_from_a_web_page(shared_data):
    papers = list(read_paths(sorted((shared_data / "seeds").glob("*.txt"))))
    assert len({paper.id for paper in papers}) == len(papers) == 38
    assert not [paper for paper in papers if "\\" in paper.abstract or "论文" in paper.title]
