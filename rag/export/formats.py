"""Writes papers in any export format, one at a time, and counts what a user should check."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, Any

from rag.errors import UsageError
from rag.export.bibtex import iter_entries
from rag.export.escaping import safe_cell
from rag.export.fields import derived_title, joined, note
from rag.export.ris import ris_record
from rag.paper import Paper

_COLUMNS = """id title authors year venue url doi keywords area abstract arxiv_id openreview_id
    title_derived derived_title model_written note""".split()
_SUFFIXES = {".bib": "bibtex", ".ris": "ris", ".csv": "csv", ".jsonl": "jsonl"}
_MOST_NAMED = 3
_DOUBTS: dict[str, Callable[[Paper], bool]] = {
    "no authors": lambda paper: not paper.authors,
    "a title derived from the abstract, not the real one": lambda paper: paper.title_derived,
    "a model-written summary, not the authors' abstract": lambda paper: paper.model_written,
}


@dataclass
class ExportReport:
    papers: int = 0
    _counts: dict[str, int] = field(default_factory=dict)
    _ids: dict[str, list[str]] = field(default_factory=dict)

    def count(self, papers: Iterable[Paper]) -> Iterator[Paper]:
        for paper in papers:
            self.papers += 1
            for doubt in (doubt for doubt, applies in _DOUBTS.items() if applies(paper)):
                self._counts[doubt] = self._counts.get(doubt, 0) + 1
                if self._counts[doubt] <= _MOST_NAMED:
                    self._ids.setdefault(doubt, []).append(paper.id)
            yield paper

    @property
    def warnings(self) -> list[str]:
        return [
            f"{count:,} {'entry has' if count == 1 else 'entries have'} {doubt}: "
            f"{', '.join(self._ids[doubt])}{', …' if count > _MOST_NAMED else ''}"
            for doubt, count in self._counts.items()
        ]


def write_papers(papers: Iterable[Paper], stream: IO[str], format_name: str) -> ExportReport:
    report = ExportReport()
    FORMATS[format_name](report.count(papers), stream)
    return report


def format_for(path: PurePath) -> str:
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(
            f"The name {path.name} does not tell the format. "
            f"End it in {', '.join(_SUFFIXES)}, or give --format."
        )
    return _SUFFIXES[path.suffix.lower()]


def _write_bibtex(papers: Iterable[Paper], stream: IO[str]) -> None:
    stream.writelines(f"{entry}\n\n" for _, entry in iter_entries(papers))


def _write_ris(papers: Iterable[Paper], stream: IO[str]) -> None:
    stream.writelines(f"{ris_record(paper)}\n" for paper in papers)


def _write_csv(papers: Iterable[Paper], stream: IO[str]) -> None:
    # Excel may split at semicolons too; quotes keep "x; =1+1" in one cell.
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for paper in papers:
        fields = _all_fields(paper)
        writer.writerow(safe_cell(_cell(fields.get(column))) for column in _COLUMNS)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return joined(value)
    return str(value).lower() if isinstance(value, bool) else str(value or "")


def _write_json_lines(papers: Iterable[Paper], stream: IO[str]) -> None:
    stream.writelines(f"{json.dumps(_all_fields(p), ensure_ascii=False)}\n" for p in papers)


def _all_fields(paper: Paper) -> dict[str, Any]:
    extra = {
        "arxiv_id": paper.arxiv_id,
        "openreview_id": paper.openreview_id,
        "derived_title": derived_title(paper),
        "note": note(paper),
    }
    return paper.to_json() | {name: value for name, value in extra.items() if value}


FORMATS: dict[str, Callable[[Iterable[Paper], IO[str]], None]] = {
    "bibtex": _write_bibtex,
    "ris": _write_ris,
    "csv": _write_csv,
    "jsonl": _write_json_lines,
}
