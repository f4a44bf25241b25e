"""One paper's fields from one JSON object, in the shape that any of the usual services gives it."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from rag.readers.columns import Columns, find_layout, pick_fields

# Where an object that stands for a name or a text keeps it.
_INNER_KEYS = """value author name display_name literal fullname fullName full_name raw_author_name
    text title keyword tag term raw""".split()


def object_fields(item: Mapping[str, Any], columns: Columns) -> dict[str, Any]:
    if isinstance(item.get("content"), dict):
        item = _openreview_note(item)
    picked = pick_fields(find_layout(list(item), columns), list(item.values()))
    fields = {name: _simple(value) for name, value in picked.items()}
    if "abstract_inverted_index" in item or "primary_location" in item:
        fields = _openalex_work(item) | fields
    if isinstance(ids := item.get("externalIds"), dict):
        fields = {"doi": ids.get("DOI"), "arxiv_id": ids.get("ArXiv")} | fields
    if "authors_parsed" in item:
        fields |= {
            name: value for name, value in _arxiv_snapshot(item).items() if name not in columns
        }
    if isinstance(entry := item.get("bibtex") or item.get("_bibtex"), str):
        fields = _from_bibtex(entry, item.get("status")) | fields
    return fields


def _simple(value: Any, depth: int = 0) -> Any:
    """Text, or a list of texts, from the objects that wrap a name or a date."""
    if depth > 4:
        return None
    if isinstance(value, list):
        return [_simple(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    if "date-parts" in value:
        return _at(value, "date-parts", 0, 0)
    family = value.get("family") or value.get("lastName") or value.get("last")
    if family:
        given = value.get("given") or value.get("firstName") or value.get("first")
        particles = (value.get("dropping-particle"), value.get("non-dropping-particle"))
        parts = (given, *particles, family, value.get("suffix"))
        return " ".join(part for part in parts if isinstance(part, str))
    return next((_simple(value[key], depth + 1) for key in _INNER_KEYS if value.get(key)), None)


def _at(value: Any, *path: str | int) -> Any:
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def _openreview_note(note: Mapping[str, Any]) -> dict[str, Any]:
    # Version 2 of the API wraps each field in {"value": ...}; version 1 does not.
    content = {key: _simple(value) for key, value in note["content"].items()}
    year = re.search(r"\b(?:19|20)\d\d\b", f"{content.get('venue')} {content.get('venueid')}")
    ids = note.get("externalIds")
    dois = [text for text in ids if str(text).startswith("doi:")] if isinstance(ids, list) else []
    forum = note.get("forum") or note.get("id")
    return {
        "year": year[0] if year else _year_of(note.get("pdate") or note.get("cdate")),
        "doi": dois[:1],
        **content,
        "id": note.get("id"),
        "openreview_id": forum,
        "url": forum and f"https://openreview.net/forum?id={forum}",
    }


def _year_of(milliseconds: Any) -> int | None:
    try:
        return datetime.fromtimestamp(milliseconds / 1000, UTC).year
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def _openalex_work(work: Mapping[str, Any]) -> dict[str, Any]:
    index = work.get("abstract_inverted_index")
    words = {
        place: word
        for word, places in (index.items() if isinstance(index, dict) else ())
        if isinstance(places, list)
        for place in places
        if isinstance(place, int)
    }
    return {
        "abstract": " ".join(words[place] for place in sorted(words)),
        "venue": _at(work, "primary_location", "source", "display_name"),
        "url": _at(work, "primary_location", "landing_page_url") or work.get("id"),
    }


def _arxiv_snapshot(item: Mapping[str, Any]) -> dict[str, Any]:
    parsed = item["authors_parsed"] if isinstance(item["authors_parsed"], list) else []
    return {
        "arxiv_id": item.get("id"),
        "authors": [" ".join(str(_at(name, at) or "") for at in (1, 0, 2)) for name in parsed],
        "year": _at(item, "versions", 0, "created") or item.get("update_date"),
        "venue": item.get("journal-ref") or "arXiv",
    }


def _from_bibtex(entry: str, status: Any) -> dict[str, Any]:
    """Paper Copilot gives the year and venue only within a BibTeX entry, and the decision apart."""
    year = re.search(r"\byear\s{0,20}=\W{0,20}(\d{4})", entry)
    venue = re.search(r"\b(?:booktitle|journal)\s{0,20}=\s{0,20}[{\"]([^\n]{1,300})[}\"]", entry)
    names = [re.sub("[{}]", "", venue[1]) if venue else None, status]
    return {
        "year": year[1] if year else None,
        "venue": ", ".join(name for name in names if name and isinstance(name, str)),
    }
