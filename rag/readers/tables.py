"""Tables: CSV with any usual separator, tab-separated text, Markdown tables and xlsx."""

import csv
import itertools
import re
from collections.abc import Sequence
from typing import IO, Any

from rag.paper import Skipped
from rag.readers import limits
from rag.readers.columns import Columns, find_layout, missing_columns, pick_fields
from rag.readers.record import Record, Records
from rag.readers.rows import Rows, separated_rows, sheets

_SEPARATORS = ",\t;|"
_ROWS_ABOVE_HEADER = 40
_LONGEST_NAME = 80
# What `rag.export.safe_cell` puts in front of a cell.
_GUARD = re.compile(r"^'(?=['\s]*[=+\-@＝＋－＠]|'*[\t\r])")
_EMPTY_CELL = re.compile(r"[-:`\s]*")


def find_separator(head: str, columns: Columns, *, named_as_table: bool) -> str | None:
    """What splits the cells, if one of the first lines is a header or the file must be a table."""
    most, best = 0, None
    for line in head.split("\n", _ROWS_ABOVE_HEADER)[:_ROWS_ABOVE_HEADER]:
        for separator in _SEPARATORS:
            cells = _cells(line[:20_000], separator)
            known = _known_fields(cells, columns)
            if known > most and (known > 1 or named_as_table or _is_named(cells, columns)):
                most, best = known, separator
        if most > 1:
            break
    if best is None and named_as_table:
        return max(_SEPARATORS, key=head.lstrip().partition("\n")[0].count)
    return best


def read_separated(text: IO[str], separator: str, columns: Columns) -> Records:
    return _read_rows(separated_rows(text, separator), columns, place="line")


def read_workbook(stream: IO[bytes], columns: Columns) -> Records:
    problems: list[str] = []
    read = False
    for name, rows in sheets(stream):
        try:
            for record in _read_rows(rows, columns, place=f"sheet {name}, row"):
                read = True
                yield record
        except _NoHeader as problem:
            problems.append(f"sheet {name}: {problem}")
    if problems and not read:
        raise limits.Unreadable(problems[0])


class _NoHeader(limits.Unreadable):
    pass


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _names(cells: Sequence[Any]) -> list[str]:
    names = ["" if cell is None else str(cell).strip() for cell in cells]
    return [name if len(name) <= _LONGEST_NAME else "" for name in names]


def _known_fields(cells: Sequence[Any], columns: Columns) -> int:
    """How much a row looks like a header. Prose that has "title, abstract," in it does not."""
    names = _names(cells)
    if any(
        len(str(cell)) > _LONGEST_NAME and "abstract" in str(cell).lower() for cell in cells[:1]
    ):
        return 0
    layout = find_layout(names, columns)
    wordy = sum(len(str(cell or "").split()) > 5 for cell in cells)
    if not layout.keys() & {"title", "abstract"} or wordy * 4 > len(names):
        return 0
    return len(layout)


def _is_named(cells: Sequence[str], columns: Columns) -> bool:
    return bool(columns) and not missing_columns(cells, columns)


def _find_header(rows: Rows, columns: Columns) -> tuple[list[str], Rows]:
    top = list(itertools.islice(rows, _ROWS_ABOVE_HEADER))
    scores = [_known_fields(cells or [], columns) for _, cells in top]
    if any(scores):
        at = next((at for at, score in enumerate(scores) if score > 1), scores.index(max(scores)))
    else:
        widths = [sum(map(bool, cells or [])) for _, cells in top]
        at = widths.index(max(widths)) if widths else 0
    names = _names(top[at][1] or []) if top else []
    found = ", ".join(name for name in names[:30] if name) or "no header row"
    if missing := missing_columns(names, columns):
        raise _NoHeader(f"no column is called {missing[0]} (found: {found}); correct --column")
    if "abstract" not in find_layout(names, columns):
        raise _NoHeader(
            f"no abstract column (found: {found}); export it with abstracts, "
            "or name the column with --column abstract=NAME"
        )
    return names, itertools.chain(top[at + 1 :], rows)


def _read_rows(rows: Rows, columns: Columns, *, place: str) -> Records:
    names, rows = _find_header(rows, columns)
    layout = find_layout(names, columns)
    for number, cells in rows:
        where = f"{place} {number}"
        if cells is None:
            yield Skipped(where, "a quotation mark is never closed")
        elif all(cell is None or _EMPTY_CELL.fullmatch(str(cell)) for cell in cells):
            continue
        elif place == "line" and any(cell.strip() for cell in cells[len(names) :]):
            yield Skipped(where, "more cells than the header has; put text with commas in quotes")
        elif _names(cells[:3]) != names[:3]:
            fields = pick_fields(layout, cells)
            yield Record(where, {name: _unguarded(value) for name, value in fields.items()})


def _unguarded(value: Any) -> Any:
    # Excel stores a carriage return as _x000D_.
    return _GUARD.sub("", value).replace("_x000D_", "") if isinstance(value, str) else value
