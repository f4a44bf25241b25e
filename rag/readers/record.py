"""What every format's reader yields, and how that becomes a Paper."""

import functools
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from rag.paper import Paper, Skipped
from rag.readers import limits
from rag.readers.people import person, split_people
from rag.text.clean import clean_text
from rag.text.titles import derive_title


@dataclass(frozen=True)
class Record:
    """Fields as a file has them, under the names in `columns`. Lists may be lists or one string."""

    where: str
    fields: Mapping[str, Any]


Records = Iterator[Record | Skipped]

_EMPTY = re.compile(
    r"\W*(?:n/?a|nan|null|none|no abstract(?: is)?(?: available| provided)?(?: for this \w+)?"
    r"|abstract (?:not available|unavailable)|not available)?\W*",
    re.IGNORECASE,
)
_LABEL = re.compile(r"^(?:(?:Abstract|ABSTRACT|摘要) ?[:：—.] ?|ABSTRACT (?=[A-Z]))+")
_YEAR = re.compile(r"(?<![\d.])(1[5-9]\d\d|2[01]\d\d)(?:(?!\d)|(?=[01]\d[0-3]\d(?!\d)))")
_DOI = re.compile(r"10\.\d{4,9}/[^\s\"]{1,250}")
_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]{2,20}(?:\.[A-Z]{2})?/\d{7})"
_ARXIV_LINK = re.compile(rf"(?i:arxiv\.org/(?:abs|pdf|html)/|10\.48550/arxiv\.){_ARXIV_ID}")
_OPENREVIEW_LINK = re.compile(r"openreview\.net/(?:forum|pdf)\?id=([\w-]{1,40})")
_TRUE = ("true", "1", "1.0", "yes", "wahr", "vrai", "verdadero")


def to_papers(
    records: Iterable[Record | Skipped], *, name: str, source: str
) -> Iterator[Paper | Skipped]:
    """`name` opens the place of each skipped record; `source` is kept with each paper."""
    for record in records:
        result = _to_paper(record, source) if isinstance(record, Record) else record
        if isinstance(result, Skipped):
            result = Skipped(f"{name}, {result.where}" if result.where else name, result.reason)
        yield result


def _to_paper(record: Record, source: str) -> Paper | Skipped:
    fields = record.fields
    original, title = _text(fields.get("abstract")), _line(fields.get("title"))
    if len(original) > limits.ABSTRACT_CHARACTERS:
        limit = f"{limits.ABSTRACT_CHARACTERS:,} characters"
        return Skipped(record.where, f"the abstract is over the limit of {limit}")
    abstract = clean_text(original)
    while _LABEL.match(abstract):
        abstract = clean_text(_LABEL.sub("", abstract))
    if _is_empty(abstract):
        return Skipped(record.where, f"no abstract for “{title[:80]}”" if title else "no abstract")
    if "derived_title" in fields:
        # An export keeps the derived title apart, so that a title typed over it counts as real.
        derived = title == _line(fields["derived_title"])
    else:
        derived = _flag(fields.get("title_derived"))
    links = _links(fields)
    # Embase gives "Cancer (2004) 102:4" and neither part by itself.
    cited = re.match(r"(.{2,200}?) \((\d{4})\) ", _bare(fields.get("citation")))
    venue = _line(fields.get("venue") or (cited and cited[1]))
    dated = re.search(r"(?<= )(?:19|20)\d\d(?= |$)", venue)
    own_id = _bare(fields.get("id")) or links["doi"] or links["arxiv_id"] or links["openreview_id"]
    return Paper(
        id=own_id or _hashed(f"{title}\n{abstract}" if title and not derived else abstract),
        title=title or clean_text(derive_title(abstract)),
        abstract=abstract,
        authors=_authors(fields.get("authors")),
        year=_year(fields.get("year") or (cited and cited[2]) or (dated and dated[0])),
        venue=venue or None,
        keywords=_keywords(fields.get("keywords")),
        area=_line(fields.get("area")) or None,
        title_derived=derived or not title,
        model_written=_flag(fields.get("model_written")),
        original=(_text(fields.get("original")) or original).encode(errors="replace").decode(),
        source=source,
        doi=links["doi"],
        arxiv_id=links["arxiv_id"],
        openreview_id=links["openreview_id"],
        url=links["url"],
    )


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(str(item) for item in value if isinstance(item, str | int | float))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or isinstance(value, dict) else str(value)


def _is_empty(text: str) -> bool:
    return len(text) < 60 and _EMPTY.fullmatch(text) is not None


def _line(value: Any) -> str:
    if not value:
        return ""
    if isinstance(value, list):
        value = "; ".join(map(_text, value))
    return _cleaned_line(_text(value)[: limits.FIELD_CHARACTERS])


# Venues, areas and keywords repeat from record to record.
@functools.lru_cache(maxsize=2048)
def _cleaned_line(text: str) -> str:
    line = clean_text(text)
    return "" if _is_empty(line) else line


def _bare(value: Any) -> str:
    """An identifier or address, which must not be cleaned like prose."""
    text = " ".join(_text(value)[: limits.FIELD_CHARACTERS].split())
    text = text if text.isprintable() else "".join(filter(str.isprintable, text)).strip()
    return "" if text in ("NA", "N/A", "nan") else text


def _flag(value: Any) -> bool:
    return str(value).strip().lower() in _TRUE


def _year(value: Any) -> int | None:
    # A spreadsheet may have given the year a thousands separator.
    text = re.sub(r"^([12])[,.' \xa0\u202f](\d{3})(?:[.,]0+)?$", r"\1\2", _bare(value))
    match = _YEAR.search(re.sub(r"(?<=\d)\.(?=\d{4}\b)", " ", text))
    return int(match[1]) if match else None


def _authors(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        value = [] if _is_empty(value) else split_people(_list_text(value))
    names = (person(_line(name).replace(";", ",")) for name in _items(value))
    return tuple(filter(None, names))


def _keywords(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        text = _list_text(value)
        value = re.split("[;|；]" if re.search("[;|；]", text) else "[,，、]", text)
    words = (word.strip() for item in _items(value) for word in re.split("[;|；]", _line(item)))
    return tuple(dict.fromkeys(filter(None, words)))


def _list_text(text: str) -> str:
    if re.match(r"\[['\"]", text) and text.rstrip().endswith("]"):
        # A list that pandas wrote into one cell.
        text = ";".join(a or b for a, b in re.findall(r"'([^']*)'|\"([^\"]*)\"", text)) + ";"
    return clean_text(text) if len(text) <= limits.ABSTRACT_CHARACTERS else text


def _items(value: Any) -> list[Any]:
    return list(value[: limits.LIST_ITEMS]) if isinstance(value, list | tuple) else []


def _links(fields: Mapping[str, Any]) -> dict[str, str | None]:
    address = re.search(r"(?:https?://|\bwww\.)\S+", _bare(fields.get("url")))
    url = re.sub(r"^www\.", "https://www.", address[0].rstrip(";")) if address else ""
    given = _bare(fields.get("doi")) or (url if "doi.org/" in url else "")
    found = _DOI.search(unquote(given) if "://" in given else given.replace("\\_", "_"))
    doi = found[0].rstrip(".,;") if found else None
    arxiv = re.search(_ARXIV_ID, _bare(fields.get("arxiv_id"))) or _ARXIV_LINK.search(
        f"{url} {doi}"
    )
    linked = _OPENREVIEW_LINK.search(url)
    openreview = _bare(fields.get("openreview_id")) or (linked[1] if linked else None)
    pmid = _bare(fields.get("pmid"))
    addresses = (
        url,
        openreview and f"https://openreview.net/forum?id={openreview}",
        arxiv and f"https://arxiv.org/abs/{arxiv[1]}",
        doi and f"https://doi.org/{doi}",
        pmid.isdigit() and f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
    )
    return {
        "url": next(
            (address for address in addresses if isinstance(address, str) and address), None
        ),
        "doi": doi,
        "arxiv_id": arxiv[1] if arxiv else None,
        "openreview_id": openreview,
    }
