"""The lines of text on a PDF's first pages, each with its place, size and font."""

import io
import itertools
import logging
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rag.readers import limits
from rag.readers.archives import Allowance

_PAGES = 3
_MOST_CHARACTERS = 100_000
_STREAM = re.compile(rb"stream\r?\n(?=[\x48\x58\x68\x78])")
# TeX's older fonts draw an accent, then the letter under it.
_ACCENTS = dict(zip("´`¨ˆ˜ˇ˘˚", "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}]) ?([a-zA-Zı])")


@dataclass(frozen=True)
class Glyph:
    text: str
    size: float
    baseline: float


@dataclass(frozen=True)
class Line:
    glyphs: tuple[Glyph, ...]
    text: str
    left: float
    right: float
    baseline: float
    size: float
    """That of most of its characters."""
    largest: float
    font: str


@dataclass(frozen=True)
class Document:
    pages: list[list[Line]]
    """Each page's upright lines, from the top down."""
    margin: str
    """The first page's turned text, where arXiv puts its stamp."""
    title: str
    """What the file's properties give, which is often wrong."""


def read_document(data: bytes, allowance: Allowance) -> Document:
    from pdfminer.pdfdocument import PDFEncryptionError

    _count_unpacked(data, allowance)
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)
    try:
        return _document(data)
    except PDFEncryptionError:
        raise limits.Unreadable("a PDF that is protected by a password; save it without") from None
    except Exception as error:  # pdfminer lets all kinds through for a damaged file
        kind = type(error).__name__
        raise limits.Unreadable(f"a damaged PDF ({kind}); download it again") from None


def _count_unpacked(data: bytes, allowance: Allowance) -> None:
    """pdfminer inflates a stream in one go, however large it turns out."""
    for stream in _STREAM.finditer(data):
        inflater = zlib.decompressobj()
        for at in range(stream.end(), len(data), 8192):
            try:
                allowance.spend(len(inflater.decompress(data[at : at + 8192])))
            except zlib.error:
                break
            if inflater.eof:
                break


def _document(data: bytes) -> Document:
    from pdfminer.converter import PDFPageAggregator
    from pdfminer.pdfdocument import PDFDocument
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage
    from pdfminer.pdfparser import PDFParser
    from pdfminer.pdftypes import resolve1
    from pdfminer.utils import decode_text

    document = PDFDocument(PDFParser(io.BytesIO(data)))
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    pages, margins = [], []
    for page in itertools.islice(PDFPage.create_pages(document), _PAGES):
        PDFPageInterpreter(resources, device).process_page(page)
        characters = list(itertools.islice(_characters(device.get_result()), _MOST_CHARACTERS))
        lines = _lines([char for char in characters if _is_upright(char)])
        pages.append(sorted(lines, key=lambda line: (-round(line.baseline), line.left)))
        margins.append("".join(char.get_text() for char in characters if not _is_upright(char)))
    title = resolve1(document.info[0].get("Title")) if document.info else None
    return Document(
        pages, "".join(margins[:1]), decode_text(title) if isinstance(title, bytes) else ""
    )


def _characters(item: Any) -> Iterator[Any]:
    from pdfminer.layout import LTChar, LTContainer

    for child in item:
        if isinstance(child, LTChar):
            yield child
        elif isinstance(child, LTContainer):
            yield from _characters(child)


def _is_upright(char: Any) -> bool:
    return bool(abs(char.matrix[0]) > 10 * abs(char.matrix[1]) and char.size > 0)


def _lines(characters: list[Any]) -> Iterator[Line]:
    run: list[Any] = []
    for char in characters:
        if run:
            size = max(char.size, run[-1].size)
            gap = char.x0 - run[-1].x1
            if abs(char.matrix[5] - run[-1].matrix[5]) > 0.7 * size or not -size < gap < 1.4 * size:
                yield from _line(run)
                run = []
        run.append(char)
    yield from _line(run)


def _line(run: list[Any]) -> Iterator[Line]:
    inked = [char for char in run if char.get_text().strip()]
    if not inked:
        return
    glyphs = []
    for before, char in zip([run[0], *run], run, strict=False):
        if char.x0 - before.x1 > 0.12 * char.size:
            glyphs.append(Glyph(" ", char.size, char.matrix[5]))
        glyphs.append(Glyph(re.sub(r"\(cid:\d+\)", "", char.get_text()), char.size, char.matrix[5]))
    size = _commonest([round(char.size, 1) for char in inked])
    baseline = _commonest([round(char.matrix[5], 1) for char in inked])
    yield Line(
        glyphs=tuple(glyphs),
        text=spell([_raised(glyph, size, baseline) for glyph in glyphs]),
        left=inked[0].x0,
        right=inked[-1].x1,
        baseline=baseline,
        size=size,
        largest=max((char.size for char in inked if char.get_text().isalpha()), default=0),
        font=_commonest([char.fontname for char in inked]),
    )


def _raised(glyph: Glyph, size: float, baseline: float) -> str:
    """A power or a footnote's mark must not join the number before it."""
    if glyph.size < 0.85 * size and glyph.baseline > baseline + 0.2 * size:
        return glyph.text.translate(str.maketrans("0123456789−-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻"))
    return glyph.text


def spell(pieces: list[str]) -> str:
    text = _LOOSE_ACCENT.sub(lambda m: m[2].replace("ı", "i") + _ACCENTS[m[1]], "".join(pieces))
    return " ".join(unicodedata.normalize("NFC", text).split())


def _commonest(values: list[Any]) -> Any:
    return Counter(values).most_common(1)[0][0]
