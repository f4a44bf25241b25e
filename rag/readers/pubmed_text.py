"""What PubMed saves as "Abstract (text)": numbered records of unlabelled paragraphs."""

import re
from typing import IO, Any

from rag.readers.decoding import read_whole
from rag.readers.record import Record, Records

_PMID = re.compile(r"^PMID: (\d+).*$", re.MULTILINE)
_CITATION = re.compile(r"\s*(?:\d+\. )?([^.]{2,200})\.\s+(\d{4})\b")
_NOT_ABSTRACT = re.compile(
    r"Author information:|Collaborators:|Comment (?:in|on)\b|Erratum (?:in|for)\b"
    r"|Retraction (?:in|of)\b|Conflict of interest|Copyright\b|©|\[Article in |DOI: |PMCID: "
    r"|Update (?:in|of)\b|RETRACTED ARTICLE"
)


def is_pubmed_text(head: str) -> bool:
    return bool(_CITATION.match(head[:400]) and _PMID.search(head[:50_000]))


def read_pubmed_text(text: IO[str]) -> Records:
    pieces = _PMID.split(read_whole(text))
    for count, (body, pmid) in enumerate(zip(pieces[::2], pieces[1::2], strict=False), 1):
        yield Record(f"record {count}", {"id": pmid, "pmid": pmid} | _fields(body))


def _fields(body: str) -> dict[str, Any]:
    paragraphs = [part.strip() for part in re.split(r"\n[ \t]*\n", body)]
    kept = [part for part in paragraphs if part and not _NOT_ABSTRACT.match(part)]
    # The record before may end with a statement that follows its PMID.
    start = next((at for at, part in enumerate(kept) if _CITATION.match(part)), 0)
    citation, title, authors, *abstract = [*kept[start:], "", "", ""]
    source = _CITATION.match(citation)
    doi = re.search(r"^DOI: (\S+)", body, re.MULTILINE)
    return {
        "title": title,
        "authors": re.sub(r"\((?:\d+|#)\)|\.$", "", authors).replace(",", ";") + ";",
        "abstract": "\n".join(filter(None, abstract)),
        "venue": source and source[1],
        "year": source and source[2],
        "doi": doi and doi[1],
    }
