"""Adds uploaded files to the library under their own names."""

import itertools
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rag.library import AddReport, Library
from rag.paper import Paper, Skipped
from rag.progress import Progress, silent
from rag.readers import read_paths

# Two uploads at once must not both find the same name free.
_naming = threading.Lock()


@dataclass(frozen=True)
class Upload:
    source: str
    report: AddReport


def add_upload(library: Library, path: Path, *, progress: Progress = silent) -> Upload:
    """The papers can be found by keyword at once. Their vectors are left pending."""
    records = []
    for record in read_paths([path]):
        records.append(record)
        progress("records read", len(records), None)

    def stored(stage: str, done: int, total: int | None) -> None:
        progress("papers stored", done, len(papers))

    papers = [record for record in records if isinstance(record, Paper)]
    with _naming:
        source = _source_name(library, path, papers)
        renamed = (_from_source(record, path, source) for record in records)
        return Upload(source, library.add(renamed, index=False, progress=stored))


def _source_name(library: Library, path: Path, papers: Sequence[Paper]) -> str:
    """The file's name, numbered if a different file has come under it before.

    The same id from the same source replaces a paper, and unrelated exports often share both a
    name and ids. So a name is used again only by a file that still has all of its papers.
    """
    titles, abstracts = {p.title for p in papers}, {p.abstract for p in papers}
    numbered = (f"{path.stem} ({n}){path.suffix}" for n in itertools.count(2))
    return next(
        name
        for name in itertools.chain([path.name], numbered)
        if all(
            old.title in titles or old.abstract in abstracts
            for old in library.get_many(library.ids_from(name))
        )
    )


def _from_source(record: Paper | Skipped, path: Path, source: str) -> Paper | Skipped:
    if isinstance(record, Paper):
        return replace(record, source=source)
    where, reason = (
        text.replace(str(path.resolve()), path.name).replace(str(path), path.name)
        for text in (record.where, record.reason)
    )
    return Skipped(where, reason)
