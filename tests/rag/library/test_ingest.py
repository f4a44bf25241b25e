import itertools
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.errors import CitewellError
from rag.library import Library, ingest
from rag.paper import Filters, Skipped
from rag.settings import Settings
from tests.rag.library.helpers import BEES, RUST, TIDES, counts, ids, paper, three


@pytest.fixture
def add(library):
    return lambda *records: counts(library.add(records, index=False))


def test_papers_read_back_equal_and_a_second_add_changes_nothing(library, add):
    papers = [*three(), paper("x", "X", "Clean text.", original="**Clean** text.", doi="10.1000/X")]
    assert add(*papers) == (4, 0, 0)
    generation = library.generation
    assert add(*papers) == (0, 0, 4)
    assert list(library.papers()) == papers
    assert library.generation == generation


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"doi": "10.1000/ABC"}, {"doi": "https://doi.org/10.1000/abc"}),
        ({"arxiv_id": "2401.01234v2"}, {"doi": "10.48550/arXiv.2401.01234"}),
        ({"arxiv_id": "hep-th/9901001"}, {"url": "https://arxiv.org/pdf/hep-th/9901001v1.pdf"}),
        ({"openreview_id": "aB3dE"}, {"url": "https://openreview.net/forum?id=aB3dE"}),
    ],
)
def test_an_identifier_merges_copies_and_fills_gaps(library, add, first, second):
    copy = paper("other", "Lunar tides", BEES, "/b.ris", year=1999, venue="Seas", **second)
    assert add(paper(year=2020, **first), copy) == (1, 0, 0)
    merged = library.get("other")
    assert (merged.id, merged.abstract, merged.year, merged.venue) == ("tides", TIDES, 2020, "Seas")
    assert library.values("source") == {"/a.bib": 1, "/b.ris": 1}
    assert library.ids(Filters(source="b.ris")) == ["tides"]


@pytest.mark.parametrize("order", [1, -1])
def test_an_untitled_copy_gains_the_title(library, add, order):
    untitled = paper("1f3a", "Tides follow", TIDES.upper(), "/list.txt", title_derived=True)
    for copy in [untitled, paper()][::order]:
        add(copy)
    (merged,) = library.papers()
    assert (merged.title, merged.title_derived) == ("Tides and the moon", False)
    assert library.get("1f3a") == library.get("tides") == merged


@pytest.mark.parametrize(
    "other",
    [
        paper("other", abstract=BEES),
        paper("other", "A different title"),
        paper("tides", "Bees", BEES),
        paper("tides", "Bees", BEES, "/b.bib"),
        paper("tides", abstract=BEES, source="/b.bib", doi="10.1000/two"),
    ],
    ids=["title", "abstract", "key in one file", "key in two files", "key and title, not DOI"],
)
def test_different_papers_stay_apart(library, add, other):
    first = paper(doi="10.1000/one")
    assert add(first, other) == (2, 0, 0)
    assert add(other, first) == (0, 0, 2)
    assert library.get("tides") == first
    assert len(set(library.ids())) == 2


@pytest.mark.parametrize("id_", ["tides", "bees"])
@pytest.mark.parametrize(("author", "papers"), [("Angstrom, Z.", 1), ("Li Wei", 2)])
def test_a_shared_doi_is_a_slip_if_all_else_differs(add, id_, author, papers):
    first = paper(doi="10.1000/t", authors=("Zoë Ångström",))
    assert add(first, paper(id_, "Bees", BEES, doi="10.1000/t", authors=(author,)))[0] == papers


def test_an_untitled_copy_does_not_tie_two_titles_together(library, add):
    add(paper(), paper("b", "Another title"), paper("c", "Tides", title_derived=True))
    assert library.ids() == ["tides", "b"]


def test_a_record_that_matches_two_papers_joins_them(library, add):
    add(paper(doi="10.1000/t"), paper("draft", "Bees", BEES, "/list.txt", title_derived=True))
    assert add(paper("link", abstract=BEES, source="/c.ris", doi="10.1000/t")) == (0, 1, 0)
    assert library.ids(Filters(source="list.txt")) == library.ids() == ["tides"]
    assert library.get("draft").id == "tides"


@pytest.mark.parametrize(
    "change", [{"year": 2021}, {"title": "Lunar tides"}, {"abstract": RUST}, {"doi": "10.1000/new"}]
)
def test_a_corrected_export_updates_and_the_original_does_not_undo_it(library, add, change):
    original = paper(year=2020, venue="Seas", doi="10.1000/old")
    export = replace(original, source="/export.csv", venue=None, **change)
    add(original)
    assert add(export) == (0, 1, 0)
    assert add(original) == add(export) == (0, 0, 1)
    assert library.get("tides") == replace(original, **change)
    assert (library.by_identifier("10.1000/old") is None) == ("doi" in change)


def test_an_edit_can_be_undone(library, add):
    add(paper(year=2020))
    assert add(paper(year=2021)) == add(paper(year=2020)) == (0, 1, 0)
    assert library.values("year") == {"2020": 1}


def test_the_same_id_from_the_same_file_is_an_update(library, add):
    add(paper(authors=("Li Wei",)))
    assert add(paper("tides", "Bees", BEES)) == (0, 1, 0)
    assert library.get("tides") == paper("tides", "Bees", BEES)
    assert library.keyword_search(["moon"], 5) == []
    assert library.values("author") == {}


def test_a_reused_id_never_overwrites_a_paper_that_another_file_has(library, add):
    add(paper(), paper("same", source="/b.ris"))
    assert add(paper("tides", "Bees", BEES)) == (1, 0, 0)
    assert library.get("same").abstract == TIDES


def test_an_export_that_lost_its_marks_keeps_them(library, add):
    add(paper(title_derived=True, model_written=True))
    assert add(paper(source="/export.ris")) == (0, 0, 1)


def test_the_authors_abstract_replaces_a_summary(library, add):
    add(paper(model_written=True, doi="10.1000/t"), paper("b", abstract=RUST, doi="10.1000/t"))
    assert (library.get("tides").abstract, library.get("tides").model_written) == (RUST, False)


RECORDS = st.builds(
    paper,
    id=st.sampled_from("abc"),
    title=st.sampled_from(["One", "Two", "Three"]),
    abstract=st.sampled_from([TIDES, BEES, RUST]),
    title_derived=st.booleans(),
    year=st.sampled_from([None, 2020, 2021]),
    doi=st.sampled_from([None, None, "10.1000/a", "10.1000/b"]),
)


@given(st.lists(st.lists(RECORDS, max_size=6), min_size=1, max_size=3), st.randoms())
def test_adding_files_again_in_any_order_changes_nothing(files, random):
    files = [[replace(p, source=f"/{n}") for p in file] for n, file in enumerate(files)]
    with (
        tempfile.TemporaryDirectory() as folder,
        Library.open(Path(folder), Settings(), create=True) as library,
    ):
        assert library.add(itertools.chain(*files), index=False).added == len(library)
        before = list(library.papers()), library.generation
        random.shuffle(files)
        for file in files:
            assert counts(library.add(file, index=False))[:2] == (0, 0)
        assert (list(library.papers()), library.generation) == before
        assert all(library.get(record.id) for file in files for record in file)
        found = library.keyword_search(["tides", "bees", "iron"], None)
        assert sorted(ids(found)) == sorted(library.ids())


def test_skipped_records_are_reported_up_to_a_limit(library, monkeypatch):
    monkeypatch.setattr(ingest, "MOST_SKIPPED", 2)
    report = library.add([Skipped(f"line {n}", "no abstract") for n in range(5)]).to_json()
    assert [item["where"] for item in report["skipped"]] == ["line 0", "line 1", "3 more records"]


def test_what_came_before_a_failure_is_kept(library):
    def failing():
        yield paper()
        raise CitewellError("The connection dropped.")

    with pytest.raises(CitewellError, match="dropped"):
        library.add(failing())
    assert library.ids() == ["tides"]


def test_an_undecodable_file_name_is_stored(library, add):
    assert add(paper(source="/caf\udce9.bib")) == (1, 0, 0)
    assert library.ids(Filters(source="caf\udce9.bib")) == ["tides"]
    assert library.get("\udce9") is None


def test_a_removed_paper_leaves_no_trace_and_can_return(library, add):
    add(*three(), paper("alias", source="/b.ris", doi="10.1000/t"))
    assert library.remove(["alias", "tides", "unknown"]) == 1
    assert library.by_identifier("10.1000/t") is None
    assert library.keyword_search(["moon"], 5) == []
    assert "/b.ris" not in library.values("source")
    assert add(*three()) == (1, 0, 2)
