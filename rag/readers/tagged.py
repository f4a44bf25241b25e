"""Formats with one tag a line: RIS, PubMed's nbib, Web of Science, EndNote, RefWorks, Cochrane.

One parser serves them all, a record at a time, so that a missing end tag costs nothing.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from rag.paper import MODEL_WRITTEN_LABEL
from rag.readers import limits
from rag.readers.decoding import numbered_lines
from rag.readers.people import split_people
from rag.readers.record import Record, Records

Tags = dict[str, list[list[str]]]
"""For each tag, the lines of each of its values."""

_NOTED_FIELDS = ("area", "arxiv_id", "openreview_id", "derived_title")
"""What RIS has no tag for; an export writes these as notes."""


@dataclass(frozen=True, kw_only=True)
class Dialect:
    mark: re.Pattern[str]
    """Finds the format in the start of a file."""
    tag: re.Pattern[str]
    first: str
    """The tag that opens a record."""
    fields: Mapping[str, str]
    """For each field, the tags that may hold it, the best first."""
    one_a_line: frozenset[str] = field(default_factory=frozenset)
    """Tags whose further lines are further values."""


def _mark(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


# What a word processor or a web page makes of the spaces and hyphen after a tag.
_RETYPED = str.maketrans("\xa0–—", " --")
_MEDLINE_FIELDS = {
    "id": "PMID OID",
    "pmid": "PMID",
    "title": "TI BTI TT",
    "abstract": "AB OAB",
    "authors": "FAU AU CN",
    "year": "DP DEP",
    "venue": "JT TA BTI",
    "doi": "LID AID",
    "url": "LID",
    "keywords": "OT MH",
}
_MEDLINE_TAG = re.compile(r"(?=.{4}-)([A-Z]{2,4}) {0,2}-(?: |$)")
_DIALECTS = (
    Dialect(
        mark=_mark(r"^ {0,8}TY[ \t]{1,3}-[ \t]"),
        tag=re.compile(r" {0,8}([A-Z][A-Z0-9])(?:  -|[ \t]{1,3}-(?=\s|$))"),
        first="TY",
        fields={
            "id": "ID AN",
            "title": "TI T1 CT TT BT",
            "abstract": "AB N2",
            "authors": "AU A1",
            "year": "PY Y1 DA",
            "venue": "JF T2 JO BT JA J2 C3 J1",
            "doi": "DO DI M3 L3",
            "url": "UR LK L2",
            "keywords": "KW",
            "notes": "N1",
        },
        one_a_line=frozenset(("KW", "UR", "AU", "A1")),
    ),
    Dialect(mark=_mark(r"^PMID- ?\d"), tag=_MEDLINE_TAG, first="PMID", fields=_MEDLINE_FIELDS),
    # ERIC writes nbib files too, without PubMed's ids.
    Dialect(mark=_mark(r"^OWN - \w"), tag=_MEDLINE_TAG, first="OWN", fields=_MEDLINE_FIELDS),
    Dialect(
        mark=_mark(r"^PT [A-Z] {0,3}\n+[A-Z]{2} |^FN .{0,80}\n+VR "),
        tag=re.compile(r"([A-Z][A-Z0-9])(?: |$)"),
        first="PT",
        fields={
            "id": "UT",
            "pmid": "PM",
            "title": "TI",
            "abstract": "AB",
            "authors": "AF AU CA",
            "year": "PY EA",
            "venue": "SO CT",
            "doi": "DI",
            "keywords": "DE ID",
            "area": "SC WC",
        },
        one_a_line=frozenset(("AF", "AU")),
    ),
    Dialect(
        mark=_mark(r"^%0 \w"),
        tag=re.compile(r"%(\S)(?: |$)"),
        first="0",
        fields={
            "id": "F M",
            "title": "T",
            "abstract": "X",
            "authors": "A",
            "year": "D 8",
            "venue": "J B",
            "doi": "R",
            "url": "U",
            "keywords": "K",
        },
        one_a_line=frozenset("KU"),
    ),
    Dialect(
        mark=_mark(r"^RT [A-Z][\w ,/]{2,40}\n+[A-Z][A-Z0-9] "),
        tag=re.compile(r"([A-Z][A-Z0-9])(?: |$)"),
        first="RT",
        fields={
            "id": "ID",
            "title": "T1",
            "abstract": "AB",
            "authors": "A1",
            "year": "YR FD",
            "venue": "JF T2 JO",
            "doi": "DO",
            "url": "UL LK",
            "keywords": "K1",
        },
    ),
    Dialect(
        mark=_mark(r"^Record #\d+ of \d+\n+ID: "),
        tag=re.compile(r"([A-Z]{2,3}(?=: )|Record(?= #\d)):?"),
        first="ID",
        fields={
            "id": "ID",
            "title": "TI",
            "abstract": "AB",
            "authors": "AU",
            "year": "YR",
            "venue": "SO",
            "doi": "DOI",
            "url": "US",
            "keywords": "KY",
        },
    ),
)


def find_dialect(head: str) -> Dialect | None:
    start = head[:5000].translate(_RETYPED)
    found = [(mark.start(), d) for d in _DIALECTS if (mark := d.mark.search(start))]
    return min(found, key=lambda pair: pair[0])[1] if found else None


def read_tagged(text: IO[str], dialect: Dialect) -> Records:
    count = 0
    for line, tags in _split(text, dialect):
        fields = _fields(tags, dialect)
        # Vendors put notices before and between their records.
        if dialect.first in tags or "title" in fields or "abstract" in fields:
            count += 1
            yield Record(f"record {count} (line {line})", fields)


def _split(text: IO[str], dialect: Dialect) -> Iterator[tuple[int, Tags]]:
    tags: Tags = {}
    value: list[str] = []
    start = size = 0
    for number, line in numbered_lines(text):
        match = dialect.tag.match(line[:20].translate(_RETYPED))
        if match and match[1] in (dialect.first, "ER") and _is_boundary(match, line):
            if tags:
                yield start, tags
            tags, value, size = {}, [], 0
            if match[1] == "ER":
                continue
        size += len(line)
        if size > limits.RECORD_CHARACTERS:
            raise limits.too_large(f"the record at line {start}", limits.RECORD_CHARACTERS)
        if match:
            start = start if tags else number
            value = [line[match.end() :].strip()]
            tags.setdefault(match[1], []).append(value)
        elif line.strip():
            value.append(line.strip())
    if tags:
        yield start, tags


def _is_boundary(match: re.Match[str], line: str) -> bool:
    return match[1] != "ER" or not line[match.end() :].strip()


def _fields(tags: Tags, dialect: Dialect) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, candidates in dialect.fields.items():
        for tag in candidates.split():
            values = [
                value
                for lines in tags.get(tag, ())
                for value in (lines if tag in dialect.one_a_line else ["\n".join(lines)])
                if value and _fits(name, value)
            ]
            if values:
                fields[name] = _combined(name, values)
                break
    for note in fields.pop("notes", ()):
        name, _, value = note.partition(": ")
        if name in _NOTED_FIELDS:
            fields[name] = value
        elif MODEL_WRITTEN_LABEL in " ".join(note.split()):
            fields["model_written"] = True
    return fields


def _fits(name: str, value: str) -> bool:
    if name == "doi":
        return re.search(r"\b10\.\d{4,9}/", value) is not None and "[pii]" not in value
    return name != "url" or "://" in value or value.startswith("www.")


def _combined(name: str, values: list[str]) -> str | list[str]:
    if name == "abstract":
        return "\n".join(dict.fromkeys(values))
    if name == "authors":
        return [
            one for value in values for one in (split_people(value) if ";" in value else [value])
        ]
    if name == "keywords":
        # A star marks a major subject heading.
        return [re.sub(r"(^|/)\*", r"\1", value) for value in values]
    return values if name == "notes" else values[0]
