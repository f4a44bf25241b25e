import csv
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rag.paper import Paper
from rag.readers import read_paths
from rag.text.clean import clean_text
from tests.rag.readers.samples import ABSTRACT, AUTHORS, DOI, SAMPLES, TITLE, VENUE

SAVED_AS = {
    "utf-8": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode("mac_roman"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("kind", SAMPLES)
def test_every_format_is_known_by_its_content_however_it_was_saved(read, kind, saved_as):
    [paper], [skipped] = read(SAVED_AS[saved_as](SAMPLES[kind]), "export.txt")
    assert (paper.title, paper.abstract, paper.authors) == (TITLE, ABSTRACT, AUTHORS)
    assert (paper.year, paper.venue, paper.doi) == (2021, VENUE, DOI)
    assert paper.url.startswith("https://")
    assert skipped.reason.startswith("no abstract for “Wasps")
    assert "export.txt, " in skipped.where


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("我们提出了一种新的检索方法，并在三个数据集上验证。", "gbk"),
        ("It’s 2× faster—and “safe” on 3 tasks, all told.", "gbk"),
        ("Мы предлагаем новый метод поиска и проверяем его.", "cp1251"),
        ("新しい検索手法を提案し、三つのデータで評価する。", "cp932"),
    ],
)
def test_other_legacy_encodings(read, text, encoding):
    [paper], _ = read(text.encode(encoding))
    assert paper.abstract == text


def test_a_file_joined_from_two_encodings(read):
    papers, _ = read(
        f"{ABSTRACT}\n\n{ABSTRACT}\n\n".encode() + "A café sold bees too.".encode("cp1252")
    )
    assert [paper.abstract for paper in papers] == [ABSTRACT, ABSTRACT, "A café sold bees too."]


def _three(record, broken, between="", before="", after=""):
    return before + between.join([record % 1, broken, record % 3]) + after


@pytest.mark.parametrize(
    "text",
    [
        _three("@misc{k, title={T}, abstract={Text %d.}}\n", "@misc{b, title={Open, year=1}\n"),
        _three('{"abstract": "Text %d."}\n', '{"abstract": "cut\n'),
        _three('{"abstract": "Text %d."}', '{"abstract": oops}', ",\n", "[", "]"),
        _three('{"abstract": "Text %d."}', '{"abstract" 2}', ",", '{"n": 3, "data": [', "]}"),
        _three('T,"Text %d."\n', 'T,"never closed\n', before="title,abstract\n"),
        _three("T,Text %d.\n", "T,a comma, unquoted\n", before="title,abstract\n"),
        _three("<entry><summary>Text %d.</summary></entry>", "<entry>a & b", "", "<feed>"),
        _three("TY  - JOUR\nAB  - Text %d.\nER  -\n", "TY  - JOUR\nTI  - no end tag\n"),
    ],
)
def test_one_broken_record_costs_no_other(read, text):
    papers, skipped = read(text)
    assert [paper.abstract for paper in papers] == ["Text 1.", "Text 3."]
    assert len(skipped) == 1


def test_json_copied_from_a_chat(read):
    papers, skipped = read('```json\n// mine\n[{"abstract": "One, ] two.",},]\n```\n', "a.json")
    assert ([paper.abstract for paper in papers], skipped) == (["One, ] two."], [])


def test_json_keyed_by_id_with_sentences_in_a_list(read):
    [paper], _ = read('{"p17": {"title": "T", "abstract": ["One.", "Two."]}}')
    assert (paper.id, paper.abstract) == ("p17", "One. Two.")


def test_ris_retyped_by_a_word_processor(read):
    [paper], _ = read("TY \xa0– JOUR\nAB \xa0– Some text.\nER  –\n")
    assert paper.abstract == "Some text."


def test_pubmed_sections_and_powers(read):
    [paper], _ = read(
        '<PubmedArticle><Abstract><AbstractText Label="AIM">Count.</AbstractText><AbstractText '
        'Label="RESULTS">10<sup>3</sup> cells.</AbstractText></Abstract></PubmedArticle>'
    )
    assert paper.abstract == "AIM: Count. RESULTS: 10³ cells."


def test_xml_entities_are_never_expanded(read, tmp_path):
    (tmp_path / "private").write_text("private words")
    papers, [skipped] = read(
        f'<!DOCTYPE feed [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
        "<feed><entry><summary>&x;</summary></entry></feed>"
    )
    assert not papers
    assert "undefined entity" in skipped.reason


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_a_damaged_file_gives_clean_papers_or_reasons(read, kind, data):
    content = SAMPLES[kind].encode()
    at = data.draw(st.integers(0, len(content)))
    junk = data.draw(st.binary(max_size=4) | st.sampled_from([b'"', b"{", b"}", b"\n", b"<", b","]))
    papers, skipped = read(content[:at] + junk + content[at + data.draw(st.integers(0, 300)) :])
    assert papers or skipped
    for paper in papers:
        assert paper.id and paper.title
        assert paper.abstract == clean_text(paper.abstract)


KEYS = """abstract title id authors year content notes externalIds authors_parsed versions value url
    abstract_inverted_index primary_location date-parts family bibtex keywords pdate doi""".split()
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(KEYS[1:]), JSON_VALUES, max_size=5))
def test_fields_of_any_type_do_not_cost_the_abstract(read, fields):
    fields.pop("content", None)
    [paper], _ = read(json.dumps([fields | {"abstract": "Some text."}]))
    assert paper.abstract == "Some text."
    assert all(isinstance(item, str) for item in (paper.id, paper.title, *paper.authors))


def test_real_exports_give_their_known_counts_and_titles(shared_data):
    folder = shared_data / "exports"
    with (folder / "EXPECTED.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert rows
    for row in rows:
        results = list(read_paths([folder / row["file"]]))
        papers = [result for result in results if isinstance(result, Paper)]
        counts = (int(row["records"]), int(row["with_abstract"]))
        assert (len(results), len(papers)) == counts, row["file"]
        assert len({paper.id for paper in papers}) == len(papers), row["file"]
        assert all(paper.year for paper in papers[:1]), row["file"]
        if isinstance(results[0], Paper):
            assert results[0].title == clean_text(row["first_title"])
