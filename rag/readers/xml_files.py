"""XML from PubMed, arXiv and EndNote.

Each record is cut out and parsed by itself. So a broken one costs no other, memory stays small,
and the document's own entities are never declared, let alone expanded or fetched.
"""

import re
from collections.abc import Callable, Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from rag.paper import Skipped
from rag.readers import limits
from rag.readers.decoding import HEAD_BYTES
from rag.readers.record import Record, Records

_START = re.compile(r"\s*<(?:\?xml|!DOCTYPE|!--|html|feed|entry|Pubmed|xml\b)", re.IGNORECASE)
_LONGEST_TAG = 40


def is_xml(head: str) -> bool:
    return _START.match(head) is not None


def read_xml(text: IO[str], head: str) -> Records:
    if "<Pubmed" in head:
        return _read(text, "PubmedArticle|PubmedBookArticle", _pubmed)
    if re.search(r"<feed\b|<entry\b", head):
        return read_atom(text)
    if "<records>" in head and "<record>" in head:
        return _read(text, "record", _endnote)
    kind = (
        "a web page"
        if re.search("(?i)<html", head)
        else "XML of a kind that citewell does not read"
    )
    raise limits.Unreadable(f"{kind}; save the abstracts as plain text, RIS or CSV")


def read_atom(text: IO[str]) -> Records:
    return _read(text, "entry", _arxiv)


def _read(text: IO[str], tags: str, to_fields: Callable[[Element], dict[str, Any]]) -> Records:
    for count, source in enumerate(_cut(text, tags), 1):
        try:
            fields = to_fields(_parse(source))
        except expat.ExpatError as error:
            yield Skipped(f"record {count}", f"not valid XML ({expat.ErrorString(error.code)})")
        else:
            where = f"record {count}"
            yield Skipped(where, fields["error"]) if "error" in fields else Record(where, fields)


def _cut(text: IO[str], tags: str) -> Iterator[str]:
    """Each record's text, from its opening tag to its closing one or the next record."""
    edge = re.compile(rf"<(?:{tags})[\s>]|(</(?:{tags})>)")
    buffer, is_open, scanned = "", False, 0
    while piece := text.read(HEAD_BYTES):
        buffer += piece
        start = 0
        for match in edge.finditer(buffer, scanned):
            if is_open:
                yield buffer[start : match.end() if match[1] else match.start()]
            is_open, start, scanned = not match[1], match.start(), match.end()
        scanned = max(scanned, len(buffer) - _LONGEST_TAG)
        start = start if is_open else scanned
        buffer, scanned = buffer[start:], scanned - start
        if len(buffer) > limits.RECORD_CHARACTERS:
            raise limits.too_large("a record", limits.RECORD_CHARACTERS)
    if is_open:
        yield buffer


def _parse(source: str) -> Element:
    # Without namespaces, since their declarations stand outside the record.
    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", source), True)
    return builder.close()


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()


def _first(record: Element, *paths: str) -> str:
    return next(filter(None, (_text(record.find(path)) for path in paths)), "")


def _all(record: Element, *paths: str) -> list[str]:
    return next(filter(None, ([_text(e) for e in record.findall(path)] for path in paths)), [])


def _pubmed(record: Element) -> dict[str, Any]:
    for raised in list(record.iter("sup")):
        # Left for the cleaner to set, since 10<sup>3</sup> is not 103.
        raised.text = f"<sup>{raised.text}</sup>" if raised.text else ""
    sections = record.findall(".//Abstract/AbstractText") or record.findall(".//AbstractText")
    lists = [names for names in record.iter("AuthorList") if names.get("Type") != "editors"]
    pmid = _first(record, "*/PMID")
    return {
        "id": pmid,
        "pmid": pmid,
        "title": _first(record, ".//ArticleTitle", ".//VernacularTitle", ".//BookTitle"),
        "abstract": "\n".join(map(_section, sections)),
        "authors": [
            _first(name, "CollectiveName")
            or f"{_first(name, 'ForeName', 'Initials')} {_first(name, 'LastName')}"
            for names in lists[:1]
            for name in names
        ],
        "year": _first(record, ".//PubDate/Year", ".//MedlineDate", ".//ArticleDate/Year"),
        "venue": _first(record, ".//Journal/Title", ".//BookTitle"),
        # The reference list has ids too, a level deeper.
        "doi": _first(
            record, "*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"
        ),
        "keywords": _all(record, ".//Keyword", ".//DescriptorName"),
    }


def _section(section: Element) -> str:
    label, text = section.get("Label", ""), _text(section)
    return f"{label}: {text}" if text and label not in ("", "UNLABELLED") else text


def _arxiv(entry: Element) -> dict[str, Any]:
    address = _first(entry, "id")
    if "arxiv.org/api/errors" in address:
        return {"error": f"arXiv answered with an error: {_first(entry, 'summary')[:200]}"}
    extra = {child.tag.rpartition(":")[2]: child for child in entry}
    number = re.search(r"arxiv\.org/abs/(\S{1,40}?)(?:v\d+)?$", address)
    links = [link.get("href") for link in entry.findall("link") if link.get("rel") != "related"]
    return {
        "id": number[1] if number else address,
        "title": _first(entry, "title"),
        "abstract": _first(entry, "summary", "content"),
        "authors": _all(entry, "author/name"),
        "year": _first(entry, "published", "updated"),
        "venue": _text(extra.get("journal_ref")) or ("arXiv" if number else ""),
        "doi": _text(extra.get("doi")),
        "url": f"https://arxiv.org/abs/{number[1]}" if number else links[:1],
        "area": extra["primary_category"].get("term") if "primary_category" in extra else "",
        "keywords": [category.get("term") for category in entry.findall("category")],
    }


def _endnote(record: Element) -> dict[str, Any]:
    return {
        "id": _first(record, "label", "accession-num"),
        "title": _first(record, "titles/title"),
        "abstract": _first(record, "abstract"),
        "authors": _all(record, "contributors/authors/author"),
        "year": _first(record, "dates/year", "dates"),
        "venue": _first(record, "periodical/full-title", "titles/secondary-title"),
        "doi": _first(record, "electronic-resource-num"),
        "url": _first(record, "urls/related-urls/url", "urls/web-urls/url"),
        "keywords": _all(record, "keywords/keyword"),
    }
