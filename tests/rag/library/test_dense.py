import numpy as np
import pytest

from evals.synthetic import WordHashEmbedder, synthetic_papers
from rag.library import Library, dense, scan
from rag.library.chroma_folder import ChromaFolder
from rag.paper import Filters
from rag.settings import Settings
from tests.rag.library.helpers import ids

PAPERS = list(synthetic_papers(300))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, embedder = tmp_path_factory.mktemp("dense"), WordHashEmbedder(32, window=120)
    with Library.open(folder, Settings(), create=True, embedder=embedder) as library:
        library.add(PAPERS)
        yield library


@pytest.mark.parametrize("way", ["chroma", "memory", "disk"])
@pytest.mark.parametrize("filters", [Filters(), Filters(year_from=2016), Filters(area="Area 3")])
def test_every_way_ranks_papers_by_their_best_chunk(built, monkeypatch, scans, way, filters):
    monkeypatch.setattr(dense, "_NARROW_PAPERS", 0)
    monkeypatch.setattr(scan, "_FEW_PAPERS", 0)
    monkeypatch.setattr(scan, "MEMORY_BYTES", 0 if way == "disk" else 10**9)
    query = built.embedder.embed_query(PAPERS[7].abstract)
    cosines = {id_: max(rows @ query) for id_, rows in built.vectors(built.ids(filters)).items()}
    expected = sorted(cosines, key=cosines.get, reverse=True)[:5]
    found = built.dense_search(query, 5, filters, exact=way != "chroma")
    assert ids(found) == expected
    assert [cosine for _, cosine in found] == pytest.approx(list(map(cosines.get, expected)), 1e-2)
    assert bool(scans) == (way != "chroma")


def test_edges(built):
    query = built.embedder.embed_query("anything")
    assert len(built.dense_search(query, 10_000)) == len(PAPERS)
    assert ids(built.dense_search(query, 5, Filters(paper_ids=(PAPERS[3].id,)))) == [PAPERS[3].id]
    assert built.dense_search(query, 5, Filters(venue="nowhere")) == []
    assert built.dense_search(query, 0) == built.dense_search(query * 0, 5) == []


def test_paper_vectors_are_unit_means(built):
    ((found, rows),) = built.paper_vectors(Filters(year_to=2010))
    assert found == built.ids(Filters(year_to=2010))
    mean = built.vectors(found)[found[-1]].mean(axis=0)
    assert np.allclose(rows[-1], mean / np.linalg.norm(mean), atol=1e-5)


def test_the_scan_follows_additions_and_removals(library, embedder, monkeypatch):
    monkeypatch.setattr(scan, "_BLOCK", 4)
    query = embedder.embed_query("anything")
    for end in (6, 9):
        library.add(PAPERS[:end])
        assert sorted(ids(library.dense_search(query, 99, exact=True))) == sorted(library.ids())
    library.remove([PAPERS[0].id])
    assert sorted(ids(library.dense_search(query, 99, exact=True))) == sorted(library.ids())


@pytest.mark.parametrize(("quick_scan", "scanned"), [(10_000, 1), (10, 0)])
def test_a_first_hurried_search_scans_unless_that_is_slower_than_starting_chroma(
    built, monkeypatch, scans, quick_scan, scanned
):
    monkeypatch.setattr(ChromaFolder, "is_cold", True)
    monkeypatch.setattr(dense, "_QUICK_SCAN", quick_scan)
    query = built.embedder.embed_query(PAPERS[7].abstract)
    with Library.open(built.folder, Settings(), embedder=built.embedder) as fresh:
        first, second = (ids(fresh.dense_search(query, 5, hurried=True)) for _ in range(2))
    assert (first, len(scans)) == (second, scanned)
