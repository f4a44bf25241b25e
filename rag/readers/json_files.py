"""JSON and JSON Lines: finding the papers, wherever a service has put them."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from rag.paper import Skipped
from rag.readers import limits
from rag.readers.columns import Columns, find_layout
from rag.readers.decoding import numbered_lines, read_whole
from rag.readers.json_shapes import object_fields
from rag.readers.record import Record, Records

_DEEPEST_WRAPPING = 6
_START = re.compile(r"""\s*(?:\{\s*["'}]|\[\s*(?:[{\]"]|\[\s*\{|null\b))""")
_BETWEEN = re.compile(r"(?:[\s,\[\]]|null)*+")
# A comment, or the fence of a Markdown block that the JSON was copied from.
_REMARK = re.compile(r"^[ \t]{0,80}(?://|#|```).*", re.MULTILINE)
_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[}\]])')
_FIRST_KEY = re.compile(r'\{\s*("[^"\n]{1,80}")')
# Line ends typed inside a string are no reason to lose a record.
_DECODER = json.JSONDecoder(strict=False)


def is_json(head: str) -> bool:
    return bool(_START.match(_REMARK.sub("", head[:5000])))


def is_json_lines(head: str) -> bool:
    lines = [line for line in head.split("\n", 20)[:20] if line.strip() and not _REMARK.match(line)]
    objects = sum(line.startswith('{"') and line.rstrip().endswith("}") for line in lines)
    return len(lines) > 1 and objects >= len(lines) / 2 and not lines[0].startswith("[")


def read_json_lines(text: IO[str], columns: Columns) -> Records:
    for number, line in numbered_lines(text):
        if not line.strip() or _REMARK.match(line):
            continue
        try:
            value = _decode(line.rstrip().rstrip(","))
        except (ValueError, RecursionError) as error:
            yield Skipped(f"line {number}", _reason(error))
        else:
            for fields in list(_papers_in(value, columns)) or [{}]:
                yield Record(f"line {number}", fields)


def read_json(text: IO[str], columns: Columns) -> Records:
    document = read_whole(text)
    try:
        values: Iterator[Any] = iter([_decode(document)])
    except (ValueError, RecursionError):
        values = _salvage(_relaxed(document))
    count = 0
    for value in values:
        if isinstance(value, Skipped):
            count += 1
            yield value
            continue
        for fields in _papers_in(value, columns):
            count += 1
            yield Record(f"record {count}", fields)


def _decode(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except ValueError:
        return _DECODER.decode(_relaxed(text))


def _relaxed(text: str) -> str:
    """Without the comments and closing commas that people leave in JSON."""
    return _LAST_COMMA.sub(r"\1", _REMARK.sub("", text))


def _salvage(document: str) -> Iterator[Any]:
    """The whole objects in a document that is cut short, broken, or several joined together."""
    at = broken = 0
    while (at := _BETWEEN.match(document, at).end()) < len(document):  # type: ignore[union-attr]
        try:
            value, at = _DECODER.raw_decode(document, at)
        except (ValueError, RecursionError) as error:
            broken += 1
            if broken > limits.BROKEN_RECORDS or isinstance(error, RecursionError):
                raise limits.Unreadable(f"{_reason(error)}; export the file again") from None
            if broken == 1 and (inner := _wrapped_list(document, at)):
                at = inner
                continue
            if document[at] == "{":
                yield Skipped(f"line {document.count(chr(10), 0, at) + 1}", _reason(error))
            key = _FIRST_KEY.match(document, at)
            opening = rf"(?<=[,\n])\s{{0,80}}\{{\s*{re.escape(key[1]) if key else chr(34)}"
            following = re.compile(opening).search(document, at + 1)
            at = following.start() if following else len(document)
        else:
            if isinstance(value, dict):
                yield value


def _wrapped_list(document: str, at: int) -> int | None:
    """Where the list starts, if the object at `at` only wraps one, as {"results": [...]} does."""
    opening = re.compile(r"\[\s{0,80}\{").search(document, at, at + 5000)
    first = not document[:at].strip()
    if (
        opening
        and first
        and not re.search(r'(?i)"(title|abstract)"', document[at : opening.start()])
    ):
        return opening.start()
    return None


def _reason(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    return f"not valid JSON ({str(getattr(error, 'msg', error))[:80].removesuffix(' at')})"


def _papers_in(value: Any, columns: Columns, depth: int = 0) -> Iterator[dict[str, Any]]:
    if depth > _DEEPEST_WRAPPING:
        return
    if isinstance(value, list):
        for item in value:
            if isinstance(item, str) and depth == 0:
                yield {"abstract": item}
            elif isinstance(item, dict | list):
                found = list(_papers_in(item, columns, depth + 1))
                yield from found or ([{}] if depth == 0 and item else [])
    elif isinstance(value, str) and depth == 0:
        yield {"abstract": value}
    elif isinstance(value, dict):
        yield from _papers_in_object(value, columns, depth)


def _papers_in_object(
    item: dict[str, Any], columns: Columns, depth: int
) -> Iterator[dict[str, Any]]:
    if _is_data_frame(item, columns):
        for row in next(iter(item.values())):
            yield object_fields({name: cells.get(row) for name, cells in item.items()}, columns)
        return
    fields = object_fields(item, columns)
    names = {name.lower() for name in item}
    is_note = isinstance(item.get("content"), dict) and bool(fields.get("title"))
    if is_note or names & {"abstract", "abstract_inverted_index"}:
        yield fields
        return
    inner = [
        # In {"2401.00001": {...}}, the key is the id.
        {"id": key} | paper if _is_keyed(item, key) else paper
        for key, child in item.items()
        if isinstance(child, dict | list) and key not in ("references", "reference", "citations")
        for paper in _papers_in(child, columns, depth + 1)
    ]
    if any(paper.get("abstract") for paper in inner):
        yield from inner
    elif fields.get("abstract") or (fields.get("title") and names & {"title", *_chosen(columns)}):
        yield fields
    else:
        yield from inner


def _chosen(columns: Columns) -> list[str]:
    return [name.lower() for name in columns.values()]


def _is_keyed(item: dict[str, Any], key: str) -> bool:
    return isinstance(item[key], dict) and any(character.isdigit() for character in key)


def _is_data_frame(item: dict[str, Any], columns: Columns) -> bool:
    """pandas writes {"title": {"0": ..., "1": ...}, "abstract": {...}} unless told otherwise."""
    by_row = all(isinstance(cells, dict) and "value" not in cells for cells in item.values())
    return by_row and "abstract" in find_layout(list(item), columns)
