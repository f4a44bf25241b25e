"""How large an input may be. Each limit is far above what real exports need."""

MEGABYTE = 1_000_000

FILE_BYTES = 8000 * MEGABYTE
"""One file, or everything unpacked from one archive. All of arXiv's metadata is about 5 GB."""
WHOLE_FILE_BYTES = 250 * MEGABYTE
"""A file that cannot be read a record at a time: JSON, plain text or PDF."""
WORKBOOK_BYTES = 1000 * MEGABYTE
RECORD_CHARACTERS = 10 * MEGABYTE
ABSTRACT_CHARACTERS = 50_000
FIELD_CHARACTERS = 2_000
"""A title, or any other field of one line."""
LIST_ITEMS = 10_000
"""The authors or keywords of one paper."""
PACKING_RATIO = 200
"""Unpacked size to packed size. Exports reach about 10."""
ANY_RATIO_BYTES = 20 * MEGABYTE
ARCHIVE_DEPTH = 3
ARCHIVE_FILES = 100_000
BROKEN_RECORDS = 200
"""Finding the next record after a broken one can mean reading the same text again."""


class Unreadable(Exception):
    """The rest of a file cannot be read. The message gives the cause and the fix."""


def too_large(what: str, limit: int) -> Unreadable:
    return Unreadable(f"{what} is over the limit of {limit // MEGABYTE:,} MB; split the file")
