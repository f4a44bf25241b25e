import json

import pytest

from rag.library import Library
from rag.settings import load_settings
from tests.ui.page.samples import HERON, KESTREL
from ui.page.uploads import add_upload


@pytest.fixture
def library(tmp_path):
    with Library.open(tmp_path / "library", load_settings(), create=True) as opened:
        yield opened


@pytest.fixture
def upload(library, tmp_path_factory):
    def send(*records):
        path = tmp_path_factory.mktemp("upload") / "export.jsonl"
        path.write_text("\n".join(map(json.dumps, records)))
        return add_upload(library, path)

    return send


def record(paper, **changes):
    return {"id": "1", "title": paper.title, "abstract": paper.abstract, **changes}


def test_different_files_of_one_name_keep_their_papers(library, upload):
    upload(record(KESTREL))
    upload(record(HERON))
    assert {(paper.title, paper.source) for paper in library.papers()} == {
        (KESTREL.title, "export.jsonl"),
        (HERON.title, "export (2).jsonl"),
    }


def test_the_same_file_again_changes_nothing(upload):
    upload(record(KESTREL))
    upload(record(HERON))
    again = upload(record(HERON))
    assert (again.source, again.report.added, again.report.unchanged) == ("export (2).jsonl", 0, 1)


def test_a_corrected_file_updates_its_paper(library, upload):
    upload(record(KESTREL))
    corrected = KESTREL.abstract.replace("3.4", "4.3")
    assert upload(record(KESTREL, abstract=corrected)).report.updated == 1
    assert "4.3" in library.get("1").abstract


def test_a_skipped_record_names_the_file_and_not_its_folder(upload, tmp_path_factory):
    (skipped,) = upload(record(KESTREL), {"id": "2", "title": "No abstract"}).report.skipped
    assert skipped.where.startswith("export.jsonl")
    assert str(tmp_path_factory.getbasetemp()) not in skipped.where + skipped.reason
