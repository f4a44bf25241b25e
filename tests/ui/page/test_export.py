import csv
import io
import re
from dataclasses import replace

import bibtexparser
from markdown_it import MarkdownIt

from rag.answer import Sentence
from rag.paper import MODEL_WRITTEN_LABEL
from tests.ui.page.samples import (
    HERON,
    KESTREL,
    MAGPIE,
    MARKUP,
    SPEED,
    answer,
    comparison,
    quoted,
)
from ui.page import export

DETECTED = "Heron is detected in 97% of paraphrased passages."
PROSE = answer(
    quoted(KESTREL, 1, SPEED, verdict="supported"),
    quoted(HERON, 2, DETECTED),
    quoted(HERON, 2, DETECTED, verdict="unverified"),
)


def as_html(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


def test_markdown_has_marks_and_numbered_sources():
    text = export.markdown(PROSE)
    assert f"{SPEED} [1] “{DETECTED}” [2] {DETECTED} (unverified) [2]" in text
    assert "1. [Kestrel: Fast Sparse Attention](https://example.org/kestrel) · Ada Okafor" in text


def test_markdown_keeps_maths_and_escapes_prices():
    text = export.markdown(answer(quoted(KESTREL, 1, KESTREL.abstract)))
    assert r"$O(n \sqrt{n})$ memory, and a run costs \$5 or \$10." in text


def test_markdown_makes_no_tag_link_or_image_of_a_papers_text():
    result = answer(quoted(MAGPIE, 1, MAGPIE.abstract), papers=(MAGPIE,), notices=(MARKUP,))
    tags = set(re.findall(r"<(\w+)", as_html(export.markdown(result))))
    assert tags == {"p", "blockquote", "strong", "ol", "li"}


def test_markdown_table_keeps_its_cells_apart():
    papers = (replace(KESTREL, title="Left | right"), HERON)
    cells = re.findall(
        "<td>(.*)</td>", as_html(export.markdown(replace(comparison(), papers=papers)))
    )
    assert cells == ["Left | right [1]", f"“{SPEED}” [1]", f"{HERON.title} [2]", "not stated"]


def test_latex_cites_the_keys_of_its_bibtex():
    for result in (PROSE, comparison()):
        keys = {entry.key for entry in bibtexparser.parse_string(export.bibtex(result)).entries}
        assert set(re.findall(r"\\cite\{(.*?)\}", export.latex(result))) == keys
        assert len(keys) == 2


def test_latex_keeps_the_verdicts():
    lines = export.latex(PROSE).splitlines()
    assert lines[1] == r"``Heron is detected in 97\% of paraphrased passages''~\cite{heron}."
    assert r"\textbf{(unverified)}" in lines[2]


def test_latex_runs_nothing_from_the_text():
    result = answer(Sentence(r"\input{a} $\input{b}$", "computed"), notices=("one\n\\input{c}",))
    code = [line for line in export.latex(result).splitlines() if not line.startswith("%")]
    assert r"\input" not in "".join(code)


def test_csv_has_a_row_a_paper_and_no_formula():
    papers = (replace(KESTREL, title="=SUM(A1)"), HERON)
    rows = list(
        csv.DictReader(io.StringIO(export.spreadsheet(replace(comparison(), papers=papers))))
    )
    assert [(row["Paper"], row["speed"]) for row in rows] == [
        ("'=SUM(A1)", SPEED),
        (HERON.title, "not stated"),
    ]


def test_every_format_labels_a_summary():
    result = answer(quoted(KESTREL, 1, SPEED), papers=(replace(KESTREL, model_written=True),))
    for write in (export.markdown, export.latex, export.bibtex, export.spreadsheet):
        assert MODEL_WRITTEN_LABEL in write(result)
