import bz2
import gzip
import io
import json
import lzma
import tracemalloc
import zipfile

import pytest

from rag.errors import CitewellError
from rag.paper import Paper
from rag.readers import limits, read_paths
from tests.rag.readers.samples import SAMPLES, TITLE

RIS = SAMPLES["ris"].encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def json_lines(count):
    rows = (
        {"id": n, "title": "T", "abstract": f"Text {n}.", "pad": f"{7**n % 10**40}" * 50}
        for n in range(count)
    )
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, bz2.compress])
def test_compressed_files(read, pack):
    assert read(pack(RIS), "a.bin")[0][0].title == TITLE


def test_a_zip_is_read_in_memory_and_its_litter_ignored(read, tmp_path):
    files = {
        "../a.ris.gz": gzip.compress(RIS),
        "__MACOSX/._a": b"\0\5",
        "b/c.bib": SAMPLES["bibtex"],
    }
    papers, skipped = read(zipped(files), "all.zip")
    assert (len(papers), len(skipped)) == (2, 2)
    assert "all.zip/b/c.bib, line" in skipped[1].where
    assert [path.name for path in tmp_path.iterdir()] == ["all.zip"]


def test_a_folder_is_read_in_order_and_code_is_no_paper(tmp_path):
    for name in ("b/2.txt", "1.txt", ".git/3.txt", "README.md", "run.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("These few words would pass for an abstract.")
    results = list(read_paths([tmp_path]))
    sources = [result.source for result in results if isinstance(result, Paper)]
    assert sources == [str(tmp_path.resolve() / name) for name in ("1.txt", "b/2.txt")]
    assert len(results) == 4


def test_a_missing_path_stops_everything_at_once(tmp_path):
    with pytest.raises(CitewellError, match="no file or folder"):
        read_paths([tmp_path, tmp_path / "absent.txt"])


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.txt", b"", "empty"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not a kind of file"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "save it as .xlsx"),
        ("a.docx", zipped({"[Content_Types].xml": ""}), "office document"),
        ("a.xlsx", zipped({"xl/workbook.xml": "<"}), "damaged workbook"),
        ("a.zip", zipped({"a.ris": RIS})[:-30], "damaged"),
        ("a.pdf", b"<!DOCTYPE html><html>Please sign in.</html>", "a web page"),
        ("a.json", b"The server could not answer this request.", "not really a .json"),
        ("a.json", b'{"a":' * 50_000, "nested too deeply"),
        ("a.gz", gzip.compress(b"\n" * 30_000_000), "200 times its size"),
        ("a.zip", zipped({"a.txt": b" " * 30_000_000}), "200 times its size"),
        ("a.gz", gzip.compress(gzip.compress(gzip.compress(gzip.compress(RIS)))), "3 deep"),
        ("a.txt", b"Long words. " * 5000, "50,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_reported_with_its_cause(read, name, content, reason):
    papers, [skipped] = read(content, name)
    assert not papers
    assert reason in skipped.reason


@pytest.mark.parametrize(
    ("limit", "kind"),
    [("FILE_BYTES", "ris"), ("WHOLE_FILE_BYTES", "csl")]
    + [("RECORD_CHARACTERS", kind) for kind in ("ris", "bibtex", "jsonl", "csv")],
)
def test_sizes_past_a_limit_are_refused(read, monkeypatch, limit, kind):
    monkeypatch.setattr(limits, limit, 100)
    papers, skipped = read(SAMPLES[kind])
    assert not papers
    assert "over the limit" in skipped[-1].reason


def test_a_download_cut_short_gives_what_arrived(read):
    packed = gzip.compress(json_lines(200))
    papers, [skipped] = read(packed[: len(packed) // 2], "a.jsonl.gz")
    assert len(papers) > 50
    assert "cut short" in skipped.reason


def test_json_lines_are_streamed(tmp_path):
    content = json_lines(2000) * 10
    (tmp_path / "a.gz").write_bytes(gzip.compress(content, 1))
    tracemalloc.start()
    try:
        first = next(read_paths([tmp_path / "a.gz"]))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert first.id == "0"
    assert peak < len(content) / 3
