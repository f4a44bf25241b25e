"""Compressed files and zip archives, unpacked as they are read and never onto the disk."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from rag.readers import limits
from rag.readers.decoding import HEAD_BYTES

_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    (b"\xfd7zXZ\x00",): lzma.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
}


@dataclass
class Allowance:
    """What one file on disk may unpack to, however its archives are nested."""

    packed_bytes: int
    unpacked_bytes: int = 0

    def check(self, size: int) -> None:
        if size > limits.FILE_BYTES:
            raise limits.too_large("the unpacked size", limits.FILE_BYTES)
        if size > max(limits.ANY_RATIO_BYTES, self.packed_bytes * limits.PACKING_RATIO):
            raise limits.Unreadable(
                f"unpacks to over the limit of {limits.PACKING_RATIO} times its size; "
                "if you trust it, unpack it yourself"
            )

    def spend(self, size: int) -> None:
        self.unpacked_bytes += size
        self.check(self.unpacked_bytes)


class _Counted(io.RawIOBase):
    """Fills every read, so that a peek sees a whole head, and keeps what precedes any damage."""

    def __init__(self, stream: Any, allowance: Allowance) -> None:
        self._stream = stream
        self._allowance = allowance
        self._error: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = 0
        try:
            while not self._error and (piece := self._stream.read1(len(buffer) - size)):
                buffer[size : size + len(piece)] = piece
                size += len(piece)
                if size == len(buffer):
                    break
        except EOFError as error:
            self._error = error
        if self._error and not size:
            raise self._error
        self._allowance.spend(size)
        return size


def counted(stream: Any, allowance: Allowance) -> io.BufferedReader:
    return io.BufferedReader(_Counted(stream, allowance), HEAD_BYTES)


def decompressed(stream: IO[bytes], head: bytes, allowance: Allowance) -> io.BufferedReader | None:
    for marks, decompress in _DECOMPRESSORS.items():
        if head.startswith(marks):
            return counted(decompress(stream), allowance)
    return None


def seekable(stream: IO[bytes]) -> IO[bytes]:
    if stream.seekable():
        return stream
    copy = io.BytesIO()
    while piece := stream.read(HEAD_BYTES):
        if copy.tell() + len(piece) > limits.WHOLE_FILE_BYTES:
            raise limits.too_large("a packed file of this format", limits.WHOLE_FILE_BYTES)
        copy.write(piece)
    copy.seek(0)
    return copy


def members(archive: zipfile.ZipFile, allowance: Allowance) -> list[zipfile.ZipInfo]:
    """The archive's files in order of name, once its stated size has been found acceptable."""
    files = [member for member in archive.infolist() if not member.is_dir()]
    if len(files) > limits.ARCHIVE_FILES:
        raise limits.Unreadable(f"holds over the limit of {limits.ARCHIVE_FILES:,} files; split it")
    allowance.check(allowance.unpacked_bytes + sum(member.file_size for member in files))
    return sorted(files, key=lambda member: member.filename)
