"""BibTeX and BibLaTeX, an entry at a time."""

import logging
import re
from collections.abc import Iterator, Mapping
from typing import IO, Any

from rag.paper import MODEL_WRITTEN_LABEL, Skipped
from rag.readers import limits
from rag.readers.decoding import numbered_lines
from rag.readers.record import Record, Records
from rag.text.latex import SWITCHES, apply_accents, symbol
from rag.text.maths import maths_spans

_OPENING = re.compile(r"[ \t]{0,20}@[a-zA-Z]{2,30}[ \t]{0,3}[{(]")
_ENTRY = re.compile(
    rf"(?m)^{_OPENING.pattern}(?:[^\n=]{{0,300}},)?\s{{0,80}}[\w-]{{1,40}}\s{{0,30}}="
)
_NO_KEY = re.compile(
    rf"(?i)^(?!\s*@string)({_OPENING.pattern})(?=\s{{0,80}}[\w-]{{1,40}}\s{{0,30}}=\s{{0,9}}[{{\"])"
)
_FIELDS = {
    "title": "title",
    "year": "year date",
    "venue": "journal journaltitle booktitle eventtitle school institution howpublished",
    "keywords": "keywords author_keywords keyword keywords-plus",
    "area": "area primaryclass research-areas",
    "openreview_id": "openreview_id",
    "derived_title": "derived_title",
    "id": "citewell_id",
    "abstract": "abstract abstractnote",
}
_LITERALS = {
    "textbackslash": "\\",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textless": "<",
    "textgreater": ">",
}
_TOKEN = re.compile(
    rf"\\(?P<literal>{'|'.join(_LITERALS)})(?:\{{\}}|(?![a-zA-Z]))|\\(?P<escaped>[%&#_${{}}])"
    r"|\\ensuremath\{\\(?P<symbol>[a-zA-Z]+)\}"
    rf"|(?P<kept>\\[a-zA-Z]+\{{|\{{(?=\\(?:{'|'.join(sorted(SWITCHES))})\b))|\}}\{{|[{{}}]"
)


def is_bibtex(head: str) -> bool:
    return _ENTRY.search(head[:200_000]) is not None


def read_bibtex(text: IO[str]) -> Records:
    from bibtexparser.model import Entry, ParsingFailedBlock, String
    from bibtexparser.splitter import Splitter

    # Its warnings would repeat what `Skipped` says.
    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    strings: dict[str, str] = {}
    for line, source in _entry_texts(text):
        for block in Splitter(_NO_KEY.sub(r"\1,", source)).split().blocks:
            where = f"line {line + (block.start_line or 0)}"
            # A repeated key or field is an error to BibTeX, but the entry is whole.
            while isinstance(block, ParsingFailedBlock) and block.ignore_error_block:
                block = block.ignore_error_block
            if isinstance(block, String):
                strings[block.key.lower()] = _value(block.value, strings)[: limits.FIELD_CHARACTERS]
            elif isinstance(block, Entry):
                values = {
                    item.key.rpartition("\n")[2].strip().lower(): _value(item.value, strings)
                    for item in reversed(block.fields)
                }
                yield Record(
                    f"{where} ({block.key})" if block.key else where, _fields(block.key, values)
                )
            elif isinstance(block, ParsingFailedBlock) and _OPENING.match(block.raw or ""):
                yield Skipped(where, "not valid BibTeX; look for a missing brace, quote or comma")


def _entry_texts(text: IO[str]) -> Iterator[tuple[int, str]]:
    lines: list[str] = []
    start, size = 1, 0
    for number, line in numbered_lines(text):
        if _OPENING.match(line):
            yield start, "".join(lines)
            lines, start, size = [], number, 0
        size += len(line)
        if size > limits.RECORD_CHARACTERS:
            raise limits.too_large(f"the entry at line {start}", limits.RECORD_CHARACTERS)
        # An entry that is commented out is not in the bibliography.
        commented = re.match(r"\s{0,20}%+\s{0,20}(?:@|[\w-]{1,40}\s{0,30}=)", line)
        lines.append("\n" if commented else line)
    yield start, "".join(lines)


def _value(raw: str, strings: Mapping[str, str]) -> str:
    """A field's text: its quoted or braced parts and @string names, joined by `#`."""
    parts = [part.strip() for part in _split_outside_braces(raw, "#")][:100]
    return "".join(
        part[1:-1] if part[:1] in ('"', "{") else strings.get(part.lower(), part) for part in parts
    )


def _split_outside_braces(text: str, separator: str) -> Iterator[str]:
    depth = start = 0
    quoted = False
    for match in re.finditer(rf'\\[^a-zA-Z]|[{{}}"]|({separator})', text):
        if match[1] and not depth and not quoted:
            yield text[start : match.start()]
            start = match.end()
        elif match[0] == '"' and not depth:
            quoted = not quoted
        else:
            depth += {"{": 1, "}": -1}.get(match[0], 0)
    yield text[start:]


def _fields(key: str, values: Mapping[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": key}
    for name, candidates in _FIELDS.items():
        if value := next(filter(None, map(values.get, candidates.split())), None):
            fields[name] = _decode(value[: 10 * limits.ABSTRACT_CHARACTERS])
    if "://" in fields.get("venue", ""):
        fields["url"] = re.sub(r"\\url|[{}]", "", fields.pop("venue"))
    if "subtitle" in values and "title" in fields:
        fields["title"] += f": {_decode(values['subtitle'])}"
    for name in ("url", "doi", "pmid"):
        if values.get(name):
            fields[name] = re.sub(r"\\url|[\\{}]", "", values[name])
    archive = f"{values.get('archiveprefix')} {values.get('eprinttype')}".lower()
    preprint = re.search(r"arXiv: ?(\d{4}\.\d{4,5})", values.get("journal", ""))
    names = _split_outside_braces(values.get("author", ""), r"\s(?i:and)\s")
    return fields | {
        "original": values.get("abstract"),
        "authors": [_decode(name).strip().replace("~", " ") for name in names],
        "arxiv_id": values.get("eprint") if "arxiv" in archive else preprint and preprint[1],
        "model_written": MODEL_WRITTEN_LABEL in " ".join(values.get("annote", "").split()),
    }


def _decode(value: str) -> str:
    """Undo BibTeX's escapes and drop the braces that guard capitals. Commands are cleaned later."""
    closers: list[str] = []

    def replace(token: re.Match[str]) -> str:
        if token["literal"] or token["escaped"]:
            return token["escaped"] or _LITERALS[token["literal"]]
        if token["symbol"]:
            return symbol(token["symbol"]) or token[0]
        if token[0] == "}{":
            return "}{" if closers[-1:] == ["}"] else ""
        if token[0] == "}":
            return closers.pop() if closers else ""
        closers.append("}" if token["kept"] else "")
        return token["kept"] or ""

    pieces = []
    done = 0
    for start, end in [*maths_spans(value), (len(value), len(value))]:
        pieces += [_TOKEN.sub(replace, apply_accents(value[done:start])), value[start:end]]
        done = end
    return "".join(pieces)
