"""Which reader a file needs. Its content decides, since many exports are called .txt."""

from typing import IO

from rag.readers import json_files, plain
from rag.readers.columns import Columns
from rag.readers.decoding import open_text
from rag.readers.record import Records


def read_text(stream: IO[bytes], head: bytes, suffix: str, columns: Columns) -> Records:
    text, start = open_text(stream, head)
    if json_files.is_json_lines(start):
        return json_files.read_json_lines(text, columns)
    if json_files.is_json(start):
        return json_files.read_json(text, columns)
    return plain.read_plain(text)
