import csv
import io
from dataclasses import replace

import bibtexparser
import pytest
import rispy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rag.export import FORMATS, bibtex_entries, latex_escape, write_papers
from rag.paper import MODEL_WRITTEN_LABEL, Paper
from rag.readers import read_paths
from rag.text.clean import clean_text

FULL = Paper(
    id="a b,{c}",
    title="=β-Bees & $O(n^2)$ {",
    abstract=r'-5% of "bees" cost $5; see https://a.org/x_y#z~ and $\frac{1}{2}$ or C:\Users',
    authors=("Zoë van Dam", "Cy Ray Jr.", "Ministry of Bees, Wasps and Ants", "张三"),
    year=2021,
    venue="Bee Meeting 2021",
    url="https://a.org/x_y?q=1%20&r=2",
    keywords=("bees, wild",),
    area="@home",
    doi="10.1234/a_b",
    arxiv_id="2105.00001",
    openreview_id="aB_3",
)
SUMMARY = Paper(
    id="s", title="Bees fly", abstract="Bees fly.", title_derived=True, model_written=True
)


def exported(papers, format_name):
    stream = io.StringIO()
    write_papers(papers, stream, format_name)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read_(text):
        (tmp_path / "export.txt").write_text(text, encoding="utf-8")
        return [replace(p, original="", source="") for p in read_paths([tmp_path / "export.txt"])]

    return read_


@pytest.mark.parametrize("format_name", FORMATS)
def test_an_export_reads_back_equal(read, format_name):
    assert read(exported([FULL, SUMMARY], format_name)) == [FULL, SUMMARY]
    assert read(exported([FULL], format_name)) == [FULL]


TEXT = st.text(alphabet="ab \\{}$%&#_^~\"',;=-@<>β≤\n", max_size=30).map(
    lambda text: clean_text(f"Word {text}")
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(FORMATS)), TEXT, TEXT)
def test_any_cleaned_text_reads_back_equal(read, format_name, title, abstract):
    paper = Paper(id="p", title=title, abstract=abstract)
    assert read(exported([paper], format_name)) == [paper]


@pytest.mark.parametrize("format_name", FORMATS)
def test_summaries_are_labelled_and_a_typed_title_is_no_longer_derived(read, format_name):
    text = exported([SUMMARY], format_name)
    assert MODEL_WRITTEN_LABEL in text
    [paper] = read(text.replace("Bees fly", "On Flight", 1))
    assert (paper.title, paper.title_derived, paper.model_written) == ("On Flight", False, True)


def test_other_programs_parsers_accept_the_exports():
    library = bibtexparser.parse_string(exported([FULL, SUMMARY], "bibtex"))
    assert (len(library.entries), library.failed_blocks) == (2, [])
    first, _ = rispy.loads(exported([FULL, SUMMARY], "ris"))
    assert (first["authors"][:2], first["title"]) == (["van Dam, Zoë", "Ray, Cy, Jr."], FULL.title)


def test_no_cell_runs_as_a_formula():
    cells = [cell for row in csv.reader(io.StringIO(exported([FULL], "csv"))) for cell in row]
    assert f"'{FULL.title}" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_warnings_count_and_name_the_doubtful_entries():
    warnings = write_papers([FULL, SUMMARY], io.StringIO(), "ris").warnings
    assert warnings[0] == "1 entry has no authors: s"
    assert "derived" in warnings[1] and "model-written" in warnings[2]


def test_cite_keys_are_safe_and_differ_whatever_their_case():
    papers = [replace(FULL, id=id_) for id_ in ("a b", "A%B", "a-b-2", "论文")]
    assert [key for key, _ in bibtex_entries(papers)] == ["a-b", "A-B-2", "a-b-2-2", "paper"]


def test_latex_keeps_ordinary_maths():
    assert latex_escape(r"5% β of $\sqrt{n}_i$") == r"5\% \ensuremath{\beta} of $\sqrt{n}_i$"


@pytest.mark.parametrize("maths", [r"\input{notes}", "x^^5cinput", r"x_1}\alpha", r"x^2 % y"])
def test_latex_runs_nothing_else(maths):
    escaped = latex_escape(f"${maths}$")
    assert escaped.startswith(r"\$")
    assert r"\input" not in escaped and "^^" not in escaped
