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
    return io.TextIOWrapper(stream, encoding, errors), start.lstrip("\ufeff")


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
    from charset_normalizer import from_bytes

    best = from_bytes(head).best()
    return best.encoding if best else "cp1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


def numbered_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    """Each line with its number, without the byte order marks that joined files carry."""
    number = 0
    while line := text.readline(limits.RECORD_CHARACTERS + 1):
        number += 1
        if len(line) > limits.RECORD_CHARACTERS:
            raise limits.too_large(f"line {number}", limits.RECORD_CHARACTERS)
        yield number, line.lstrip("\ufeff")


def read_whole(text: IO[str]) -> str:
    pieces = []
    size = 0
    while piece := text.read(HEAD_BYTES):
        size += len(piece)
        if size > limits.WHOLE_FILE_BYTES:
            raise limits.too_large("a file of this format", limits.WHOLE_FILE_BYTES)
        pieces.append(piece.replace("\ufeff", ""))
    return "".join(pieces)
