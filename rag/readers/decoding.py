"""Bytes as text, whatever saved them."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from rag.readers import limits

HEAD_BYTES = 1 << 20
"""How much of a file decides its encoding and its format."""

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_WESTERN = re.compile(r"[a-zA-Z]?[ß-öø-ÿšž\xa0–—‘’“”…•×±°µ©®™€£§·²³«»]{1,3}|[A-Z]?[À-ÖØ-ÞŠŽ][ß-ÿ]?")
# What a run of characters outside ASCII, with any letter before it, looks like when read rightly.
_LIKELY_TEXT = {
    "cp1252": _WESTERN,
    "cp1251": re.compile("[«“]?(?:[А-ЯЁ]?[а-яё]{2,}|[авиксуоя])[»”]?|[a-zA-Z]?[–—‘’“”…«»]"),
    "cp932": re.compile(r"[a-zA-Z]?(?=.{0,20}[\u3041-\u30ff])[\u3000-\u9fff\uff01-\uff5e]+"),
    "gb18030": re.compile(
        r"[a-zA-Z]?(?:[\u3000-\u9fff\uff01-\uff5e—‘’“”…·]{2,}"
        r"|[\xa0-\u03ff\u2010-\u22ff\u3000-\u303f\uff01-\uff5e]{1,3})"
    ),
    "mac_roman": _WESTERN,
}
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_STRAY_BYTES = "citewell-stray-bytes"


def open_text(stream: IO[bytes], head: bytes) -> tuple[IO[str], str]:
    """The stream as text with `\\n` for every line end, and the start of that text."""
    encoding = detect_encoding(head)
    # Files joined by hand mix UTF-8 with Windows-1252.
    codecs.register_error(_STRAY_BYTES, _as_windows_1252)
    errors = _STRAY_BYTES if encoding.startswith("utf-8") else "replace"
    start = io.TextIOWrapper(io.BytesIO(head), encoding, errors).read()
    if len(_CONTROL.findall(start[:4000])) > len(start[:4000]) // 50:
        raise limits.Unreadable("not a kind of file that citewell reads; export it as RIS or CSV")
    return io.TextIOWrapper(stream, encoding, errors), _undecorated(start)


def detect_encoding(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if head.count(0) > len(head) // 8:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    text = codecs.getincrementaldecoder("utf-8")("ignore").decode(head)
    stray = len(head) - len(text.encode())
    if stray <= len(text.encode()) - len(text):
        return "utf-8"
    return _legacy_encoding(head)


def _legacy_encoding(head: bytes) -> str:
    """General detectors misread English with a few GBK dashes, so the likely ones go first."""
    sample = b" ".join(re.findall(rb"[a-zA-Z]?(?:[\x80-\xff][\x40-\xff]?)+", head)[:2000])[:50_000]
    scores = {}
    for encoding, likely in _LIKELY_TEXT.items():
        runs = re.findall(r"([a-zA-Z]?)([^\x00-\x7f]+)", sample.decode(encoding, "replace"))
        fitting = sum(len(run) for before, run in runs if likely.fullmatch(before + run))
        scores[encoding] = fitting / max(1, sum(len(run) for _, run in runs))
    best = max(scores, key=scores.__getitem__)
    if scores[best] >= 0.5:
        return best
    from charset_normalizer import from_bytes

    guess = from_bytes(head).best()
    return guess.encoding if guess else "cp1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


def numbered_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    number = 0
    while line := text.readline(limits.RECORD_CHARACTERS + 1):
        number += 1
        if len(line) > limits.RECORD_CHARACTERS:
            raise limits.too_large(f"line {number}", limits.RECORD_CHARACTERS)
        yield number, _undecorated(line)


def read_whole(text: IO[str]) -> str:
    pieces = []
    size = 0
    while piece := text.read(HEAD_BYTES):
        size += len(piece)
        if size > limits.WHOLE_FILE_BYTES:
            raise limits.too_large("a file of this format", limits.WHOLE_FILE_BYTES)
        pieces.append(piece)
    return _undecorated("".join(pieces))


def _undecorated(text: str) -> str:
    """Without the byte order marks of joined files, or the colours of text from a terminal."""
    return _COLOUR.sub("", text.replace("\ufeff", ""))
