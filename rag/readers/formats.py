"""Which reader a file of text needs. Its content decides, since many exports are called .txt."""

from typing import IO

from rag.readers import bibtex, json_files, plain, pubmed_text, tables, tagged, xml_files
from rag.readers.columns import Columns
from rag.readers.decoding import open_text
from rag.readers.limits import Unreadable
from rag.readers.record import Records

# Such a file must not be taken for a list of abstracts because it is broken.
_STRUCTURED = (
    ".json",
    ".jsonl",
    ".ndjson",
    ".bib",
    ".ris",
    ".nbib",
    ".xml",
    ".pdf",
    ".xlsx",
    ".zip",
)


def read_text(stream: IO[bytes], head: bytes, suffix: str, columns: Columns) -> Records:
    text, start = open_text(stream, head)
    if not start.strip() and len(head) < 1000:
        raise Unreadable("the file is empty")
    if json_files.is_json_lines(start):
        return json_files.read_json_lines(text, columns)
    if json_files.is_json(start):
        return json_files.read_json(text, columns)
    if xml_files.is_xml(start) and suffix != ".md":
        return xml_files.read_xml(text, start)
    if dialect := tagged.find_dialect(start):
        return tagged.read_tagged(text, dialect)
    if separator := tables.find_separator(start, columns, named_as_table=False):
        return tables.read_separated(text, separator, columns)
    if bibtex.is_bibtex(start):
        return bibtex.read_bibtex(text)
    if pubmed_text.is_pubmed_text(start):
        return pubmed_text.read_pubmed_text(text)
    if suffix in (".csv", ".tsv", ".tab") and (
        separator := tables.find_separator(start, columns, named_as_table=True)
    ):
        return tables.read_separated(text, separator, columns)
    if suffix in _STRUCTURED or start.startswith("{\\rtf"):
        kind = "rich text" if start.startswith("{\\rtf") else f"not really a {suffix} file"
        raise Unreadable(f"{kind}; export it again, or save a list of abstracts as .txt")
    return plain.read_plain(text)
