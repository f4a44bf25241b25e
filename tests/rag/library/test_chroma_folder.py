import os
import shutil
import threading

import pytest

from evals.synthetic import synthetic_papers
from rag.errors import CitewellError
from rag.library import chroma, chroma_folder
from rag.library.database import lock
from tests.rag.library.helpers import BEES, ids, paper, three


@pytest.fixture
def finds_bees(embedder):
    return lambda library: ids(library.dense_search(embedder.embed_query(BEES), 1)) == ["bees"]


def flip_unseen(path):
    status, data = path.stat(), path.read_bytes()
    path.write_bytes(bytes(byte ^ 0xFF for byte in data[:64]) + data[64:])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("chroma", shutil.rmtree),
        ("chroma/*/*-*", shutil.rmtree),
        ("chroma/*/*/index_metadata.pickle", lambda path: path.write_bytes(b"")),
        ("chroma/*/*/header.bin", flip_unseen),
        ("chroma/*/chroma.sqlite3", lambda path: path.write_bytes(b"junk")),
        ("chroma/*/manifest.json", lambda path: path.write_bytes(b"[\xff")),
    ],
)
def test_damage_is_noticed_and_mended_without_embedding(
    library, embedder, scans, finds_bees, pattern, damage
):
    library.add(three())
    (path,) = library.folder.glob(pattern)
    damage(path)
    assert finds_bees(library)
    assert library.needs_index()
    library.index()
    assert finds_bees(library)
    assert (library.needs_index(), embedder.embedded, len(scans)) == (False, 3, 1)


def test_searching_and_copying_are_not_damage(library, open_library, tmp_path, scans, finds_bees):
    library.add(three())
    assert finds_bees(library)
    library.close()
    shutil.copytree(library.folder, tmp_path / "copy", copy_function=shutil.copyfile)
    for folder in (library.folder, tmp_path / "copy"):
        reopened = open_library(folder)
        assert finds_bees(reopened)
        assert not reopened.needs_index()
    assert not scans


def test_an_interrupted_first_search_is_not_damage(library, finds_bees, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    library.add(three())
    monkeypatch.setattr("chromadb.api.models.Collection.Collection.query", interrupt)
    with pytest.raises(KeyboardInterrupt):
        finds_bees(library)
    assert not library.needs_index()


def test_a_large_collection_is_searched_more_widely(library, finds_bees, monkeypatch):
    from chromadb.api.models.Collection import Collection

    library.add([*three(), *synthetic_papers(27)])
    asked, query = [], Collection.query
    monkeypatch.setattr(Collection, "query", lambda *a, **k: asked.append(k) or query(*a, **k))
    assert finds_bees(library)
    monkeypatch.setattr(chroma_folder, "_VECTORS_A_NEIGHBOUR", 3)
    assert finds_bees(library)
    assert [options["n_results"] for options in asked] == [2, 10]


def test_an_open_reader_follows_a_writer(library, embedder, open_library, scans, finds_bees):
    library.add([paper(), *synthetic_papers(9)])
    assert not finds_bees(library)
    (collection,) = (library.folder / "chroma").iterdir()
    writer = open_library()
    writer.add(three())
    assert finds_bees(library)
    writer.remove(["bees"])
    assert sorted(ids(library.dense_search(embedder.embed_query(BEES), 99))) == sorted(
        library.ids()
    )
    assert list((library.folder / "chroma").iterdir()) == [collection]
    assert not scans


def test_a_mostly_deleted_collection_is_built_anew(library):
    library.add(three())
    (collection,) = (library.folder / "chroma").iterdir()
    library.remove(["tides", "rust"])
    assert not collection.exists()
    assert not library.needs_index()


def test_a_busy_chroma_means_a_scan(library, scans, finds_bees, monkeypatch):
    monkeypatch.setattr(chroma_folder, "_READER_WAIT_SECONDS", 0)
    library.add(three())
    with lock(library.folder, "chroma-1"):
        assert finds_bees(library)
    assert scans


def test_a_stopped_build_carries_on(library, scans, finds_bees, monkeypatch):
    monkeypatch.setattr(chroma, "BATCH", 1)
    library.add(three(), index=False)
    stop, reports = threading.Event(), []
    library.index(lambda stage, *_: "index" in stage and stop.set(), stop)
    assert library.needs_index()
    library.index(lambda *report: reports.append(report))
    assert reports[-1] == ("Writing the vector index", 2, 2)
    assert finds_bees(library)
    assert not scans


def test_chroma_is_not_written_to_a_full_disk(library, finds_bees, monkeypatch):
    usage = shutil.disk_usage(library.folder)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=1000))
        with pytest.raises(CitewellError, match="is full"):
            library.add(three())
    assert finds_bees(library)
    library.index()
    assert not library.needs_index()
