"""What makes two records the same paper, and how their fields combine."""

import hashlib
import re
import string
import unicodedata
from dataclasses import replace
from urllib.parse import unquote

from rag.paper import Paper

Identifier = tuple[str, str]
"""A kind (doi, arxiv or openreview) and the one spelling of its value."""

_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]{2,20}(?:\.[a-z]{2})?/\d{7})(?:v\d{1,3})?(?:\.pdf)?/?"
_ARXIV = re.compile(
    rf"(?:(?:https?://)?(?:\w{{1,9}}\.)?arxiv\.org/(?:abs|pdf)/|arxiv: ?|10\.48550/arxiv\.)?"
    rf"{_ARXIV_ID}"
)
_DOI = re.compile(r"(?:(?:https?://)?(?:\w{1,9}\.)?doi\.org/|doi: ?)?(10\.\d{3,9}/\S+)")
_OPENREVIEW = re.compile(r"openreview\.net/(?:forum|pdf)\?id=([\w-]+)")
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_NOT_LETTERS = (string.punctuation + string.whitespace).encode()
_DETAILS = (
    "authors", "year", "venue", "url", "keywords", "area", "doi", "arxiv_id", "openreview_id",
)  # fmt: skip


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def text_key(text: str) -> bytes:
    """The same for texts that differ only in case, accents, spacing and punctuation."""
    if text.isascii():
        letters = text.lower().encode().translate(None, _ASCII_NOT_LETTERS)
    else:
        letters = _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text).casefold()).encode()
    return digest(letters or text.encode())


def identifiers(paper: Paper) -> set[Identifier]:
    found = {pair for text in (paper.doi, paper.arxiv_id, paper.url) for pair in _spelled(text)}
    if paper.openreview_id:
        found.add(("openreview", paper.openreview_id))
    return found


def identifiers_in(text: str) -> list[Identifier]:
    """Everything that a user's text might be."""
    return [*_spelled(text), *_spelled(text.rstrip(".,;?)")), ("openreview", text.strip())]


def contradict(first: Paper, second: Paper) -> bool:
    """True if both have an identifier of some kind, and they share none."""
    ours, theirs = identifiers(first), identifiers(second)
    return not ours & theirs and bool({kind for kind, _ in ours} & {kind for kind, _ in theirs})


def unrelated(first: Paper, second: Paper) -> bool:
    """True if title, text and every author differ. A DOI that they share is then a slip."""
    ours, theirs = (_name_parts(paper) for paper in (first, second))
    return (
        bool(ours and theirs)
        and not ours & theirs
        and text_key(first.title) != text_key(second.title)
        and text_key(first.abstract) != text_key(second.abstract)
    )


def merge(stored: Paper, incoming: Paper, *, incoming_wins: bool) -> Paper:
    """The winner's values, with gaps filled from the other. The id and source never change."""
    first, second = (incoming, stored) if incoming_wins else (stored, incoming)
    # An export may have lost the marks of a derived title or a model's summary. They stay.
    titled = first if second.title_derived or not first.title_derived else second
    if incoming_wins and incoming.title == stored.title:
        titled = stored
    texted = first if second.model_written or not first.model_written else second
    if incoming.abstract == stored.abstract:
        texted = stored
    return replace(
        stored,
        title=titled.title,
        title_derived=titled.title_derived,
        abstract=texted.abstract,
        original=texted.original,
        model_written=texted.model_written,
        **{
            name: getattr(first, name) or getattr(second, name) or getattr(stored, name)
            for name in _DETAILS
        },
    )


def _name_parts(paper: Paper) -> set[bytes]:
    words = (word for author in paper.authors for word in re.split(r"[\s,.-]+", author))
    return {text_key(word) for word in words if len(word) > 1}


def _spelled(text: str | None) -> list[Identifier]:
    if not text:
        return []
    if match := _OPENREVIEW.search(text):
        return [("openreview", match[1])]
    plain = unquote(text).strip().lower()
    if match := _DOI.fullmatch(plain):
        plain = match[1]
    if arxiv := _ARXIV.fullmatch(plain):
        return [("arxiv", arxiv[1])]
    return [("doi", plain)] if match else []
