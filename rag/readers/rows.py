"""The rows of separated text and of a workbook's sheets."""

import csv
import itertools
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from typing import IO, Any

from rag.readers import limits
from rag.readers.decoding import numbered_lines

Rows = Iterator[tuple[int, Sequence[Any] | None]]
"""Each row's number and cells; None for a row that cannot be split."""

_FEW_LINES = 50
_EXCEL_ROWS = 1_048_576


def separated_rows(text: IO[str], separator: str) -> Rows:
    lines = numbered_lines(text)
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    broken = width = 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, strict=True, skipinitialspace=True
            ):
                number, line = taken[0]
                # Web of Science never quotes, so there a quotation mark can open a cell as text.
                whole = separator == "\t" and 5 < width <= line.count("\t") + 1
                if whole and (len(taken) > 1 or len(cells) < width):
                    raise csv.Error
                width = width if width > 5 else len(cells)
                taken.clear()
                yield number, cells
            return
        except csv.Error:
            # An open quote would swallow the rows after it, so they are read again.
            (number, line), *rest = taken
            taken.clear()
            again.extendleft(reversed(rest))
            broken += len(rest) > _FEW_LINES
            if broken > limits.BROKEN_RECORDS:
                raise limits.Unreadable(
                    "too many quotes are never closed; export it again"
                ) from None
            yield number, _loosely_quoted(line.rstrip("\n"), separator)


def _loosely_quoted(line: str, separator: str) -> list[str] | None:
    """A row whose writer did not double the quotation marks within its cells."""
    if separator in "\t|":
        return line.split(separator)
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


def sheets(stream: IO[bytes]) -> Iterator[tuple[str, Rows]]:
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
