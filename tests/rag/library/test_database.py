import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evals.synthetic import WordHashEmbedder, synthetic_papers
from rag.errors import CitewellError
from rag.library import Library, ingest
from rag.library.database import FILE_NAME, Database
from rag.paper import Filters
from rag.settings import Settings
from tests.rag.library.helpers import BEES, counts, ids, three

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1.sqlite.xz"


def run_sql(folder, sql):
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def format_1(tmp_path):

    (tmp_path / "old").mkdir()
    (tmp_path / "old" / FILE_NAME).write_bytes(lzma.decompress(FORMAT_1.read_bytes()))
    return tmp_path / "old"


def test_a_library_of_format_1_still_works(format_1, open_library):
    embedder = WordHashEmbedder(32)
    library = open_library(format_1, embedder)
    assert list(library.papers())[:3] == three()
    assert library.get("bee-copy").id == library.named("wagglenet")[0][0] == "bees"
    assert library.by_identifier("10.1000/zh").id == library.keyword_search(["潮汐"], 1)[0][0]
    assert library.ids(Filters(author="li wei")) == ["tides"]
    assert counts(library.add(three())) == (0, 0, 3)
    stored = library.vectors(["bees"])["bees"][0]
    assert (ids(library.dense_search(stored, 1)), embedder.embedded) == (["bees"], 0)
    assert library.remove(["zh"]) == 1
    assert ids(library.keyword_search(["潮汐", BEES], 5)) == ["bees"]


def test_the_schema_is_that_of_format_1(format_1, library):
    sql = "SELECT name, sql FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE ''%' ORDER BY 1"
    assert run_sql(library.folder, sql) == run_sql(format_1, sql)


def test_a_newer_format_is_refused_untouched(format_1):
    run_sql(format_1, "PRAGMA user_version = 2")
    before = {path: path.read_bytes() for path in format_1.iterdir()}
    with pytest.raises(CitewellError, match=r"format 2.*Upgrade citewell"):
        Library.open(format_1, Settings(), create=True)
    assert {path: path.read_bytes() for path in format_1.iterdir()} == before


def test_what_is_not_a_library_is_refused(tmp_path):
    with pytest.raises(CitewellError, match="no library"):
        Library.open(tmp_path / "missing", Settings())
    assert not (tmp_path / "missing").exists()
    run_sql(tmp_path, "CREATE TABLE other (x)")
    with pytest.raises(CitewellError, match="not a citewell library"):
        Library.open(tmp_path, Settings())
    (tmp_path / FILE_NAME).write_text("junk " * 100)
    with pytest.raises(CitewellError, match="backup"):
        Library.open(tmp_path, Settings())
    with pytest.raises(CitewellError, match="Check that it is a folder"):
        Library.open(tmp_path / FILE_NAME, Settings(), create=True)


def test_a_full_disk_leaves_the_library_whole(open_library, monkeypatch):
    papers, connect = list(synthetic_papers(200)), Database.connect

    def limited(database):
        connection = connect(database)
        connection.execute("PRAGMA max_page_count = 70")  # SQLite then fails as on a full disk.
        return connection

    monkeypatch.setattr(ingest, "BATCH_PAPERS", 20)
    with monkeypatch.context() as patch:
        patch.setattr(Database, "connect", limited)
        with pytest.raises(CitewellError, match="is full"):
            open_library().add(papers)
    library = open_library()
    kept = len(library)
    assert 0 < kept < 200
    assert list(library.papers()) == papers[:kept]
    assert run_sql(library.folder, "PRAGMA integrity_check") == [("ok",)]
    assert counts(library.add(papers)) == (200 - kept, 0, kept)
