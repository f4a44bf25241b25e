"""A paper's PDF: its title and abstract, and what else the first page says plainly."""

import itertools
import re
from typing import IO, Any

from rag.readers import limits
from rag.readers.archives import Allowance
from rag.readers.pdf_abstract import find_abstract
from rag.readers.pdf_lines import Line, read_document, spell
from rag.readers.record import Record, Records

_FEWEST_CHARACTERS = 40
_BANNER = re.compile(
    r"(?i)(?:original |research |review )?(?:article|paper|research|review)s?(?: open.*)?$"
    r"|open access|journal of |proceedings of |arxiv:|contents lists|(?:\w ){4}"
)
_NAME = re.compile(
    r"[^\W\da-z_][\w.'’-]*(?: (?:[^\W\da-z_][\w.'’-]*|van|von|de[rl]?|d[aiu]|la)){1,3}"
)
_INSTITUTION = re.compile(
    r"(?i)universi|institut|department|school|college|\blab(?:s|orator\w+)?\b|research|cent(?:er|re)"
    r"|academy|hospital|\binc\b|@|anonymous|google|microsoft|\bAI\b|science|technolog"
)
_VENUE = re.compile(
    r"(?:(?:Published|Accepted) (?:as a \w+ paper )?(?:at|in) |(?=Proceedings of ))"
    r"(.{4,200}?)(?:, pages.*|,)?$|\d+\w\w (Conference on .{4,120}?)\.?$"
)
_DATED = re.compile(
    r"(?:©|\(|(?i:published|copyright|conference paper at) \D{0,30}) ?((?:19|20)\d\d)\b"
)


def is_pdf(head: bytes) -> bool:
    return re.search(rb"(?:^|\n)\s*%PDF-\d", head[:1024]) is not None


def read_pdf(stream: IO[bytes], allowance: Allowance) -> Records:
    data = stream.read(limits.WHOLE_FILE_BYTES + 1)
    if len(data) > limits.WHOLE_FILE_BYTES:
        raise limits.too_large("a PDF", limits.WHOLE_FILE_BYTES)
    document = read_document(data, allowance)
    if sum(len(line.text) for page in document.pages for line in page) < _FEWEST_CHARACTERS:
        raise limits.Unreadable("a PDF with no text, such as a scan; run OCR on it first")
    found = find_abstract(document.pages)
    if found is None:
        raise limits.Unreadable("no abstract found on the first pages; paste it into a text file")
    number, start, abstract = found
    page = document.pages[number]
    above = [line for line in page if line.baseline > start.baseline and line.largest]
    # An abstract at the top of a page follows a title page.
    if number and len(above) < 3:
        above = [line for line in document.pages[0] if line.largest]
    title = _title_lines(above, document.title)
    below = [line for line in above if title and line.baseline < title[-1].baseline - 1]
    stamp = re.search(r"arXiv:(\d\d)(\d\d\.\d{4,5})", document.margin)
    fields = {
        "title": _title(title),
        "abstract": abstract,
        "authors": _authors(below),
        **({"arxiv_id": stamp[1] + stamp[2], "year": f"20{stamp[1]}"} if stamp else {}),
    }
    yield Record("", fields | _imprint(page, title))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _title_lines(above: list[Line], stated: str) -> list[Line]:
    """The largest lines, but for a journal's own name and banners."""
    homepage = next((line for line in above if "journal homepage" in line.text.lower()), None)
    candidates = [
        line
        for line in above
        if len(line.text) > 3
        and not _BANNER.match(line.text)
        and (homepage is None or line.baseline < homepage.baseline)
    ]
    groups: list[list[Line]] = []
    for line in candidates:
        if groups and _runs_on(groups[-1], line):
            groups[-1].append(line)
        else:
            groups.append([line])

    def rank(group: list[Line]) -> tuple[bool, bool, int]:
        text = " ".join(line.text for line in group)
        is_stated = len(stated) > 20 and _letters(text) == _letters(stated)
        return is_stated, " " in text or text[0] > "\u3000", round(group[0].largest * 2)

    return max(groups, key=rank, default=[])


def _runs_on(group: list[Line], line: Line) -> bool:
    size = group[0].largest
    small_capitals = line.text.isupper() and abs(line.largest - group[0].size) < 0.3
    same = abs(line.largest - size) < 0.3 or small_capitals
    return same and group[-1].baseline - line.baseline < 1.9 * size


def _title(lines: list[Line]) -> str:
    largest = max((line.largest for line in lines), default=0)
    capitals = all(line.text.isupper() for line in lines)
    return "\n".join(
        spell(
            [
                # Small capitals stand for lower case.
                glyph.text.lower() if capitals and glyph.size < 0.9 * largest else glyph.text
                for glyph in line.glyphs
            ]
        )
        for line in lines
    ).rstrip("∗*†‡⋆ ")


def _authors(below: list[Line]) -> list[str]:
    names: list[str] = []
    alike = [line for line in below if (line.font, line.size) == (below[0].font, below[0].size)]
    for line in itertools.takewhile(lambda line: not _INSTITUTION.search(line.text), alike):
        pieces = [g.text if g.size > 0.85 * line.size else "," for g in line.glyphs]
        parts = re.split(r"[,;·∗*†‡§¶&\d]|\band\b", spell(pieces))
        found = [part.strip() for part in parts if part.strip()]
        if not all(_NAME.fullmatch(name) for name in found):
            break
        names += found
    return names


def _imprint(page: list[Line], title: list[Line]) -> dict[str, Any]:
    """The DOI, venue and year, from the lines above the title and at the foot of the page."""
    head = [line.text for line in page if title and line.baseline > title[0].baseline]
    edges = [*head, *(line.text for line in page[-6:])]
    dois = (
        re.search(r"(?i)^(?:doi:? ?|https?://(?:dx\.)?doi\.org/)(10\.\S+)", line.text)
        for line in page
    )
    doi = next(filter(None, dois), None)
    venue = next(filter(None, map(_VENUE.match, edges)), None)
    journal = re.search(r"et al\. (.{5,100}?) \(\d{4}\)", "\n".join(head))
    name = (venue[1] or venue[2]) if venue else journal and journal[1]
    year = re.search(r"\b(20\d\d)\b", name or "") or _DATED.search("\n".join(edges))
    found = {"doi": doi and doi[1], "venue": name, "year": year and year[1]}
    return {field: value for field, value in found.items() if value}
