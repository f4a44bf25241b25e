"""Tables: CSV with any usual separator, tab-separated text, Markdown tables and xlsx."""

import csv
import itertools
import re
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from rag.paper import Skipped
from rag.readers import limits
from rag.readers.columns import Columns, find_layout, missing_columns, pick_fields
from rag.readers.decoding import numbered_lines
from rag.readers.record import Record, Records

Rows = Iterator[tuple[int, Sequence[Any] | None]]
"""Each row's number and cells; None for a row that cannot be split."""

_SEPARATORS = ",\t;|"
_ROWS_ABOVE_HEADER = 40
_LONGEST_NAME = 80
_EXCEL_ROWS = 1_048_576
# What `rag.export.safe_cell` puts in front of a cell.
_GUARD = re.compile(r"^'(?=['\s]*[=+\-@＝＋－＠]|'*[\t\r])")
_EMPTY_CELL = re.compile(r"[-:\s]*")


@dataclass(frozen=True)
class Shape:
    separator: str
    quoted: bool


def find_shape(head: str, columns: Columns, *, named_as_table: bool) -> Shape | None:
    """How the file is split, if one of its first lines is a header."""
    best: tuple[int, Shape | None] = (0, None)
    for line in head.split("\n", _ROWS_ABOVE_HEADER)[:_ROWS_ABOVE_HEADER]:
        for separator in _SEPARATORS:
            cells = _cells(line[:20_000], separator)
            known = _known_fields(cells, columns)
            if known > best[0] and (known > 1 or named_as_table or _is_named(cells, columns)):
                # Web of Science never quotes, so a quotation mark there is text.
                quoted = separator != "|" and cells[:2] != ["PT", "AU"]
                best = (known, Shape(separator, quoted or (separator == "|" and named_as_table)))
        if best[0] > 1:
            break
    if best[1] is None and named_as_table:
        return Shape(max(_SEPARATORS, key=head.lstrip().partition("\n")[0].count), quoted=True)
    return best[1]


def read_separated(text: IO[str], shape: Shape, columns: Columns) -> Records:
    return _read_rows(_separated_rows(text, shape), columns, place="line")


def read_workbook(stream: IO[bytes], columns: Columns) -> Records:
    problems: list[str] = []
    read = False
    for name, rows in _sheets(stream):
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


def _separated_rows(text: IO[str], shape: Shape) -> Rows:
    lines = numbered_lines(text)
    if not shape.quoted:
        separator = r"(?<!\\)\|" if shape.separator == "|" else shape.separator
        yield from ((number, re.split(separator, line.rstrip("\n"))) for number, line in lines)
        return
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    broken = 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=shape.separator, strict=True, skipinitialspace=True
            ):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            # An open quote would swallow the rows after it, so they are read again.
            (number, line), *rest = taken
            taken.clear()
            again.extendleft(reversed(rest))
            broken += len(rest) > 1
            if broken > limits.BROKEN_RECORDS:
                raise limits.Unreadable(
                    "too many quotes are never closed; export it again"
                ) from None
            yield number, _loosely_quoted(line.rstrip("\n"), shape.separator)


def _loosely_quoted(line: str, separator: str) -> list[str] | None:
    """A row whose writer did not double the quotation marks within its cells."""
    if separator == "\t":
        return [re.sub(r'^"(.*)"$', r"\1", cell) for cell in line.split("\t")]
    cells: list[str] = []
    parts: list[str] = []
    for part in line.split(separator):
        parts.append(part)
        if not parts[0].lstrip().startswith('"'):
            cells.append(parts.pop())
        elif part.rstrip().endswith('"') and (len(parts) > 1 or len(part.strip()) > 1):
            cells.append(separator.join(parts).strip()[1:-1].replace('""', '"'))
            parts.clear()
    return None if parts else cells


def _sheets(stream: IO[bytes]) -> Iterator[tuple[str, Rows]]:
    import openpyxl

    def rows(sheet: Any) -> Rows:
        # Some programs write a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        try:
            yield from enumerate(
                itertools.islice(sheet.iter_rows(values_only=True), _EXCEL_ROWS), 1
            )
        except Exception as error:
            raise _damaged(error) from None

    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except Exception as error:  # openpyxl raises whatever its XML parser or its own code meets
        raise _damaged(error) from None
    return ((sheet.title, rows(sheet)) for sheet in workbook.worksheets)


def _damaged(error: Exception) -> limits.Unreadable:
    return limits.Unreadable(f"a damaged workbook ({type(error).__name__}); save it again")
