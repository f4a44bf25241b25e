"""BibTeX entries that LaTeX can cite and citewell can read back."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from rag.export.escaping import latex_escape
from rag.export.fields import derived_title, joined, note, publication_kind
from rag.paper import Paper

# The entry's type, and its field for the venue.
_TYPES = {
    "meeting": ("inproceedings", "booktitle"),
    "journal": ("article", "journal"),
    "other": ("misc", "howpublished"),
}
_LONGEST_KEY = 80


def bibtex_entries(papers: Iterable[Paper]) -> list[tuple[str, str]]:
    """Each paper's cite key and entry. The key is the paper's id, as far as LaTeX allows."""
    return list(iter_entries(papers))


def iter_entries(papers: Iterable[Paper]) -> Iterator[tuple[str, str]]:
    # BibTeX takes keys that differ only in case for the same.
    taken: set[str] = set()
    repeats: dict[str, int] = {}
    for paper in papers:
        key = stem = _cite_key(paper.id)
        while key.lower() in taken:
            repeats[stem.lower()] = repeats.get(stem.lower(), 1) + 1
            key = f"{stem}-{repeats[stem.lower()]}"
        taken.add(key.lower())
        yield key, _entry(paper, key)


def _cite_key(paper_id: str) -> str:
    plain = unicodedata.normalize("NFKD", paper_id).encode("ascii", "ignore").decode()
    plain = re.sub(r"^https?://[^/]+/", "", plain)
    return re.sub(r"[^\w:./+-]+", "-", plain)[:_LONGEST_KEY].strip("-") or "paper"


def _entry(paper: Paper, key: str) -> str:
    kind, venue_field = _TYPES[publication_kind(paper)]
    has_comma = any(re.search("[,，、]", keyword) for keyword in paper.keywords)
    keywords = joined(paper.keywords) if has_comma else ", ".join(paper.keywords)
    fields = {
        # The inner braces keep a style from putting a method's name in lower case.
        "title": f"{{{latex_escape(paper.title)}}}",
        "author": " and ".join(map(_author, paper.authors)),
        "year": str(paper.year or ""),
        venue_field: latex_escape(paper.venue or ""),
        "url": _verbatim(paper.url),
        "doi": _verbatim(paper.doi),
        "eprint": _verbatim(paper.arxiv_id),
        "archiveprefix": "arXiv" if paper.arxiv_id else "",
        "keywords": latex_escape(keywords),
        "annote": note(paper),
        "abstract": latex_escape(paper.abstract),
        "area": latex_escape(paper.area or ""),
        "openreview_id": latex_escape(paper.openreview_id or ""),
        "derived_title": latex_escape(derived_title(paper)),
        "citewell_id": latex_escape(paper.id) if paper.id != key else "",
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}"


def _author(name: str) -> str:
    escaped = latex_escape(name)
    return f"{{{escaped}}}" if re.search(r"(?i),|\band\b", name) else escaped


def _verbatim(address: str | None) -> str:
    """Styles print these fields unescaped, so nothing that TeX would run may be in them."""
    return re.sub(r"[\\{}^\s]", lambda match: f"%{ord(match[0]):02X}", address or "")
