"""Reads filters out of a question, where the library has such values, and describes them."""

import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import Any

from rag.library import Library
from rag.paper import Filters

_YEAR = r"((?:19|20)\d\d)\b"
_WORKS = r"(?:papers?|works?|studies|research|articles?|abstracts?|published|publications?)"
_RANGE = re.compile(rf"\b(?:between|from|in) {_YEAR}(?: and | to |[-–]){_YEAR}", re.IGNORECASE)
_BOUND = re.compile(rf"\b(?:published )?(since|after|before|until|up to) {_YEAR}", re.IGNORECASE)
_ONE_YEAR = re.compile(rf"\b(?:published )?(?:in|from) {_YEAR}|\b{_YEAR}(?= {_WORKS})", re.I)
_TRACK = re.compile(
    r"\b(?:(?:among|only|in|from) (?:the )?)?(?:(oral|spotlight|poster)s\b"
    r"|(oral|spotlight|poster)(?= (?:papers?|presentations?|talks?)\b))",
    re.IGNORECASE,
)
_BEFORE_TRACK = re.compile(r"(?i)(?:^|\b(?:among|only|the|which|any|many|all|list|\d{4}) )$")
_VENUE = re.compile(
    rf"\b(?:at|in|from) ([A-Z][A-Za-z]*[A-Z]\w*)(?: {_YEAR})?(?![\w-])"
    rf"|\b([A-Z][A-Za-z]*[A-Z]\w*)(?: {_YEAR})?(?= papers?\b)"
)
_AREA = re.compile(r"\bin the ([\w ,&/-]{3,80}?) (?:area|track)\b", re.IGNORECASE)
_AUTHOR = re.compile(r"\b(?:by|from) ((?:[^\W\d_][\w'’.-]*,? ?){1,4})")
_ET_AL = re.compile(r"\b([A-Z][\w'’-]+) et al\b\.?")
_FILE = re.compile(r"\b(?:in|from) (?:the file )?([\w.-]+\.[A-Za-z]{2,5})\b")

_Found = tuple[tuple[int, int], dict[str, Any]]


def infer_filters(question: str, given: Filters, library: Library) -> tuple[str, Filters]:
    """The question without its filter words, and the filters. Given ones win."""
    filters = given
    for reader in (_sources, _venues, _years, _areas, _authors):
        for (start, end), fields in reader(question, library):
            narrowed = replace(
                filters, **{k: v for k, v in fields.items() if getattr(filters, k) is None}
            )
            if library.count(Filters(**fields)):
                question, filters = f"{question[:start]} {question[end:]}", narrowed
                break
    return " ".join(question.split()), filters


def describe_filters(filters: Filters, library: Library) -> list[str]:
    """One notice on the filters in force, with how many papers lack each field."""
    if not filters:
        return []
    shown = {k: v for k, v in asdict(filters).items() if isinstance(v, str)}
    first, last = filters.year_from, filters.year_to
    if first or last:
        shown["year"] = str(first) if first == last else f"{first or ''}–{last or ''}"
    parts = []
    for field, value in shown.items():
        lacking = library.lacking(field)
        parts.append(f"{field} {value}" + (f" ({lacking:,} have no {field})" if lacking else ""))
    if filters.paper_ids is not None:
        parts.append("the chosen papers")
    return [f"Filters: {'; '.join(parts)}. {library.count(filters):,} of {len(library):,} papers."]


def _years(question: str, library: Library) -> Iterator[_Found]:
    # "Deaths in 2019" is a subject. A year filters only a question about papers.
    if not re.search(rf"\b(?:{_WORKS}|orals|posters|anything|anyone)\b", question, re.IGNORECASE):
        return
    for match in _RANGE.finditer(question):
        yield match.span(), {"year_from": int(match[1]), "year_to": int(match[2])}
    for match in _BOUND.finditer(question):
        word, year = match[1].lower(), int(match[2])
        field = "year_from" if word in ("since", "after") else "year_to"
        yield match.span(), {field: year + {"after": 1, "before": -1}.get(word, 0)}
    for match in _ONE_YEAR.finditer(question):
        year = int(match[1] or match[2])
        yield match.span(), {"year_from": year, "year_to": year}


def _venues(question: str, library: Library) -> Iterator[_Found]:
    for match in _TRACK.finditer(question):
        track = (match[1] or match[2]).lower()
        # "Movie posters" are a subject.
        if track != "poster" or match[2] or _BEFORE_TRACK.search(question[: match.start(1)]):
            yield match.span(), {"venue": track}
    for match in _VENUE.finditer(question):
        name, year = match[1] or match[3], match[2] or match[4]
        # "NLP" is in many a workshop's name, and is a subject all the same.
        if library.document_frequency([name])[0] * 4 <= library.count(Filters(venue=name)):
            years = {"year_from": int(year), "year_to": int(year)} if year else {}
            yield match.span(), {"venue": name, **years}


def _areas(question: str, library: Library) -> Iterator[_Found]:
    for match in _AREA.finditer(question):
        yield match.span(), {"area": match[1]}


def _sources(question: str, library: Library) -> Iterator[_Found]:
    for match in _FILE.finditer(question):
        if any(PurePath(source).name == match[1] for source in library.values("source")):
            yield match.span(), {"source": match[1]}


def _authors(question: str, library: Library) -> Iterator[_Found]:
    for match in _ET_AL.finditer(question):
        yield match.span(), {"author": match[1]}
    for match in _AUTHOR.finditer(question):
        words = match[1].split()
        after_works = re.search(rf"\b(?:{_WORKS}|written|anything) $", question[: match.start()])
        for size in range(len(words), 0, -1):
            name = " ".join(words[:size]).rstrip(",.")
            written_as_name = all(word.istitle() for word in name.split())
            # One word, or lower case, needs "papers by"; a word that abstracts use is a subject.
            plausible = (after_works and match[0].startswith("by")) or (
                written_as_name and size > 1
            )
            if not plausible or (name.isupper() and size == 1):
                continue
            if (after_works and written_as_name) or not library.document_frequency([name])[0]:
                yield (match.start(), match.start(1) + len(name)), {"author": name}
