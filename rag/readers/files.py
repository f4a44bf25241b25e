"""From paths to papers: folders, archives, and what to say of a file that cannot be read."""

import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from rag.errors import CitewellError
from rag.paper import Paper, Skipped
from rag.readers import archives, formats, limits, pdf, tables
from rag.readers.columns import Columns, check_columns
from rag.readers.decoding import HEAD_BYTES
from rag.readers.record import Records, to_papers

Results = Iterator[Paper | Skipped]

# A file that the user names is always tried. In a folder, code and notes must not become papers.
_SUFFIXES = frozenset(
    """txt text md markdown csv tsv tab xls xlsx xlsm json jsonl ndjson bib bibtex ris nbib medline
    enw ciw isi xml atom pdf gz xz bz2 zip""".split()
)
_NOT_PAPERS = frozenset(("readme", "license", "licence", "changelog", "requirements", "makefile"))
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


@dataclass(frozen=True)
class _File:
    name: str
    source: str
    columns: Columns
    allowance: archives.Allowance
    depth: int = 0

    def papers(self, records: Records) -> Results:
        return to_papers(records, name=self.name, source=self.source)


def read_paths(paths: Sequence[Path], *, columns: Columns | None = None) -> Results:
    """The papers in files and folders, read lazily, and a `Skipped` for all that gave none."""
    check_columns(columns or {})
    found = [Path(path).expanduser() for path in paths]
    for path in found:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
            raise CitewellError(f"There is no file or folder {path}. Check the name.")
    return (result for path in found for result in _read_path(path, columns or {}))


def _read_path(path: Path, columns: Columns) -> Results:
    if not path.is_dir():
        yield from _read_file(path, columns)
        return
    unreadable: list[OSError] = []
    empty = True
    for folder, folders, names in os.walk(path, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        for file in (Path(folder, name) for name in sorted(names) if not _is_hidden(name)):
            empty = False
            if _may_hold_papers(file) and file.is_file():
                yield from _read_file(file, columns)
            else:
                yield Skipped(_shown(file), "not named like an export; add it by name to try it")
    for error in unreadable:
        yield Skipped(_shown(error.filename), f"cannot be read ({error.strerror})")
    if empty and not unreadable:
        yield Skipped(_shown(path), "the folder is empty")


def _shown(path: Path | str) -> str:
    """A file's name may hold bytes that are not text."""
    return str(path).encode(errors="replace").decode()


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _may_hold_papers(path: PurePath) -> bool:
    suffix = path.suffix.lower().lstrip(".")
    return (not suffix or suffix in _SUFFIXES) and path.stem.lower() not in _NOT_PAPERS


def _read_file(path: Path, columns: Columns) -> Results:
    try:
        size = path.stat().st_size
        stream: io.BufferedReader = io.BufferedReader(io.FileIO(path), HEAD_BYTES)
    except OSError as error:
        yield Skipped(_shown(path), f"cannot be read ({error.strerror})")
        return
    file = _File(_shown(path), _shown(path.resolve()), columns, archives.Allowance(size))
    with stream:
        if size > limits.FILE_BYTES:
            yield Skipped(file.name, str(limits.too_large("its size", limits.FILE_BYTES)))
        else:
            yield from _read_stream(stream, file)


def _read_stream(stream: io.BufferedReader, file: _File) -> Results:
    count = 0
    try:
        for result in _unpack(stream, file):
            count += 1
            yield result
    except limits.Unreadable as error:
        yield Skipped(file.name, f"{'the rest was not read: ' if count else ''}{error}")
    except (OSError, UnicodeError, *_DAMAGE) as error:
        yield Skipped(file.name, f"damaged or cut short ({error}); download or export it again")
    else:
        if not count:
            yield Skipped(file.name, "no papers found in it")


def _unpack(stream: io.BufferedReader, file: _File) -> Results:
    if file.depth > limits.ARCHIVE_DEPTH:
        raise limits.Unreadable(f"packed over the limit of {limits.ARCHIVE_DEPTH} deep; unpack it")
    head = stream.peek(HEAD_BYTES)[:HEAD_BYTES]
    if inner := archives.decompressed(stream, head, file.allowance):
        yield from _unpack(inner, replace(file, depth=file.depth + 1))
    elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield from _read_zip(archives.seekable(stream), file)
    elif head.startswith(b"\xd0\xcf\x11\xe0"):
        raise limits.Unreadable("an old or protected Office file; save it as .xlsx, .csv or .txt")
    elif pdf.is_pdf(head):
        yield from file.papers(pdf.read_pdf(stream, file.allowance))
    else:
        suffix = PurePath(re.sub(r"\.(?:gz|xz|bz2)$", "", file.name.lower())).suffix
        yield from file.papers(formats.read_text(stream, head, suffix, file.columns))


def _read_zip(stream: IO[bytes], file: _File) -> Results:
    with zipfile.ZipFile(stream) as archive:
        members = archives.members(archive, file.allowance)
        names = {member.filename for member in members}
        if "xl/workbook.xml" in names:
            if sum(member.file_size for member in members) > limits.WORKBOOK_BYTES:
                raise limits.too_large("the unpacked workbook", limits.WORKBOOK_BYTES)
            yield from file.papers(tables.read_workbook(stream, file.columns))
        elif names & {"[Content_Types].xml", "mimetype"}:
            raise limits.Unreadable("an office document; save it as .txt, .csv or .xlsx")
        else:
            yield from _read_members(archive, members, file)


def _read_members(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], file: _File) -> Results:
    for member in members:
        path = PurePosixPath(member.filename)
        inner = replace(file, name=f"{file.name}/{path}", depth=file.depth + 1)
        if any(_is_hidden(part) and part != ".." for part in path.parts):
            continue
        if member.flag_bits & 1:
            yield Skipped(inner.name, "protected by a password; unpack it first")
        elif not _may_hold_papers(path):
            yield Skipped(inner.name, "not named like an export; unpack it and add it by name")
        else:
            with archive.open(member) as packed:
                yield from _read_stream(archives.counted(packed, file.allowance), inner)
