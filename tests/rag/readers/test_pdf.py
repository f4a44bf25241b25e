"""Pages drawn in the layouts that publishers use."""

import io
import textwrap
import zlib

import matplotlib
import pytest
from matplotlib.figure import Figure

TITLE = "Counting Bees in Winter"
ABSTRACT = " ".join(
    f"Colony {n} carried home more pollen whenever the sun came out." for n in range(9)
)
BODY = "Beekeepers have long wondered what happens inside a closed hive. " * 30


def pdf(*blocks):
    """Each block is (left, top, font size, characters to a line, text), in points."""
    figure = Figure(figsize=(8.5, 11))
    for left, top, size, width, text in blocks:
        for row, line in enumerate(textwrap.wrap(text, width)):
            figure.text(left / 612, 1 - (top + row * size * 1.2) / 792, line, size=size)
    content = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(content, format="pdf")
    return content.getvalue()


HEAD = [
    (150, 90, 17, 16, TITLE),
    (150, 140, 11, 80, "Ann Lee, Bo Wu"),
    (150, 155, 9, 80, "Hive University"),
]
LAYOUTS = {
    "two columns": [
        (150, 200, 12, 80, "Abstract"),
        (70, 220, 9, 45, ABSTRACT),
        (55, 400, 12, 80, "1 Introduction"),
        (55, 420, 10, 45, BODY[:600]),
        (320, 200, 10, 45, BODY),
    ],
    "run-in label": [
        (55, 200, 9, 50, f"Abstract—{ABSTRACT}"),
        (55, 345, 9, 50, "Index Terms—bees, pollen"),
        (320, 200, 10, 45, BODY),
    ],
    "beside the keywords": [
        (200, 40, 20, 80, "Winter Insect Science"),
        (200, 60, 8, 80, "journal homepage: www.example.org"),
        (55, 200, 9, 80, "A R T I C L E I N F O"),
        (55, 220, 8, 12, "Keywords: bees pollen winter"),
        (200, 200, 9, 80, "A B S T R A C T"),
        (200, 220, 8, 80, ABSTRACT),
        (55, 360, 9, 100, BODY),
    ],
    "no label": [
        (110, 200, 9, 80, ABSTRACT),
        (55, 340, 10, 45, BODY[:1300]),
        (320, 340, 10, 45, BODY[:1300]),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_title_authors_and_abstract(read, layout):
    [paper], _ = read(pdf(*HEAD, *LAYOUTS[layout]), "download")
    assert (paper.title, paper.authors, paper.abstract) == (TITLE, ("Ann Lee", "Bo Wu"), ABSTRACT)


def test_what_has_no_abstract_is_reported(read):
    bomb = b"%PDF-1.4\nstream\n" + zlib.compress(bytes(30_000_000))
    for content, reason in [
        (pdf(), "such as a scan"),
        (pdf(*HEAD, (55, 200, 10, 90, BODY)), "no abstract found"),
        (pdf(*HEAD)[:300], "damaged PDF"),
        (bomb, "200 times its size"),
    ]:
        papers, [skipped] = read(content, "a.pdf")
        assert not papers
        assert reason in skipped.reason
