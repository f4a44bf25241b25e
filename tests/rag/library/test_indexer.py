import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from evals.soak import start_add
from evals.synthetic import WordHashEmbedder, synthetic_papers
from rag.errors import CitewellError
from rag.library import Library, vectors
from rag.settings import Settings
from tests.rag.library.helpers import BEES, RUST, TIDES, ids, paper, three


def test_a_real_embedder_finds_a_paper_by_meaning(tmp_path, scans):
    long = paper("long", "Notes", "The weather was mild that year. " * 120 + "Volcanoes erupt.")
    with Library.open(tmp_path, Settings(), create=True) as library:
        library.add([*three(), long])
        query = library.embedder.embed_query("How do insects communicate?")
        assert ids(library.dense_search(query, 1)) == ["bees"]
        assert len(library.vectors(["long"])["long"]) > 1
    assert not scans


def test_only_changed_text_is_embedded_again(open_library):
    embedder = WordHashEmbedder(32, window=22)
    library = open_library(embedder=embedder)
    library.add([paper(abstract=f"{TIDES} {RUST}"), three()[1]])
    assert embedder.embedded == 3
    library.add([paper(abstract=f"{TIDES} {RUST}", year=2020)])
    library.reindex()
    assert embedder.embedded == 3
    library.add([paper(abstract=f"{TIDES} {RUST.replace('eleven', 'twelve')}")])
    assert (embedder.embedded, library.info()["chunks"]) == (4, 3)


def test_another_embedder_of_the_same_size_never_mixes(library, embedder, open_library):
    library.add(three())
    other = open_library(embedder=WordHashEmbedder(32, seed=1))
    query = other.embedder.embed_query(BEES)
    assert (other.pending(), other.needs_index(), other.dense_search(query, 3)) == (3, True, [])
    assert (other.has_other_vectors(), library.has_other_vectors()) == (True, False)
    other.index()
    assert ids(other.dense_search(query, 1)) == ["bees"]
    assert ids(library.dense_search(embedder.embed_query(BEES), 1)) == ["bees"]
    other.reindex()
    assert (library.pending(), other.pending()) == (3, 0)
    assert len(list((library.folder / "chroma").iterdir())) == 1


def test_vectors_serve_as_they_arrive_and_indexing_can_stop(library, embedder):
    papers = list(synthetic_papers(3 * vectors.BATCH_PAPERS))
    library.add(papers, index=False)
    stop = threading.Event()
    library.index(lambda stage, done, total: done and stop.set(), stop)
    assert library.pending() == 2 * vectors.BATCH_PAPERS
    query = embedder.embed_query(papers[0].abstract)
    assert ids(library.dense_search(query, 1)) == [papers[0].id]
    library.index()
    assert (library.needs_index(), embedder.embedded) == (False, len(papers))


def test_writers_do_not_wait_for_a_slow_indexer(library, embedder, open_library):
    entered, release = threading.Event(), threading.Event()

    class Slow(WordHashEmbedder):
        def embed_documents(self, texts):
            entered.set()
            assert release.wait(60)
            return super().embed_documents(texts)

    library.add(three()[:2], index=False)
    with ThreadPoolExecutor() as pool:
        indexing = pool.submit(open_library(embedder=Slow(32)).index)
        try:
            assert entered.wait(60)
            library.remove(["bees"])
            library.add([paper(abstract=BEES)], index=False)
            library.add(three()[2:])
            library.index(wait=False)
            assert list(library.vectors(["tides", "rust"])) == ["rust"]
        finally:
            release.set()
        indexing.result()
    assert not library.needs_index()
    expected = embedder.embed_query(f"Tides and the moon. {BEES}")
    assert np.allclose(library.vectors(["tides"])["tides"], [expected], atol=1e-3)


def test_adds_in_other_processes_all_succeed_while_this_one_searches(tmp_path, open_library, scans):
    folder = tmp_path / "shared"
    adds = [start_add(folder, 150, seed) for seed in (1, 2, 2)]
    library = open_library(folder, WordHashEmbedder(64, window=120))
    first = next(synthetic_papers(150, seed=1))
    query = library.embedder.embed_query(first.abstract)
    while any(add.poll() is None for add in adds):
        found = ids(library.dense_search(query, 5))
        assert len(library.get_many(set(found))) == len(found)
        threading.Event().wait(0.05)
    for add in adds:
        add.communicate()
        assert add.returncode == 0
    assert (len(library), library.needs_index()) == (300, False)
    scans.clear()
    assert ids(library.dense_search(query, 1)) == [first.id]
    assert not scans


def test_threads_add_and_search_at_once(library, embedder):
    def work(record):
        library.add([replace(record, source=record.id)])
        return ids(library.dense_search(embedder.embed_query(record.abstract), 1))

    papers = list(synthetic_papers(8))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, papers)) == [[record.id] for record in papers]
    assert not library.needs_index()


def test_broken_vectors_are_not_stored(library, embedder):
    embedder.embed_documents = lambda texts: np.full((len(texts), 32), np.nan, np.float32)
    with pytest.raises(CitewellError, match="not numbers"):
        library.add(three())
    assert library.pending() == 3
