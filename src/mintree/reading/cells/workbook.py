"""Reads a sheet of an xlsx workbook."""

import io
import warnings
import zipfile
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from mintree.errors import InputError
from mintree.reading.cells.layout import Row, tabulate
from mintree.reading.limits import check_bytes, check_shape
from mintree.reading.options import Notify, ReadOptions
from mintree.reading.table import Cells, Column, cell_text, fold, listing
from mintree.wording import Keyword, Message


def read_workbook(content: bytes, options: ReadOptions, expected: Collection[str], notify: Notify) -> Cells:
    values = _values(content, options.sheet, notify)
    width = max(map(len, values.values()), default=0)
    check_shape(len(values), width)
    for row in values.values():
        row += [None] * (width - len(row))
    rows = (Row(line, list(map(cell_text, row))) for line, row in values.items())
    table = tabulate(rows, options.header, expected, notify)
    assert table.lines is not None
    body = [values[line] for line in table.lines.tolist()]
    columns = (
        Column.from_values(c.name, [row[place] for row in body]) for place, c in enumerate(table.columns)
    )
    return replace(table, columns=tuple(columns))


def _values(content: bytes, wanted: str | None, notify: Notify) -> dict[int, list[object]]:
    """The rows that are not empty, by their number."""
    import openpyxl

    try:
        check_bytes(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()))
        with warnings.catch_warnings(action="ignore"):  # they concern styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs store a wrong size, which would cut rows off
            sheet = _sheet(book.worksheets, wanted)
            if len(book.worksheets) > 1:
                notify(Message(f"Reading the sheet {sheet.title!r} (see ", Keyword("sheet"), ")."))
            return _filled_rows(sheet)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"the file is damaged, or not an xlsx workbook ({error})") from error


def _filled_rows(sheet: Any, last: int | None = None) -> dict[int, list[object]]:
    rows, width = {}, 0
    for line, cells in enumerate(sheet.iter_rows(max_row=last, values_only=True), 1):
        row = list(cells)
        while row and row[-1] is None:
            row.pop()
        if row:
            rows[line], width = row, max(width, len(row))
            check_shape(len(rows), width)
    return rows


def _sheet(sheets: list[Any], wanted: str | None) -> Any:
    if wanted is not None:
        if found := [sheet for sheet in sheets if fold(sheet.title) == fold(wanted)]:
            return found[0]
        names = listing(repr(sheet.title) for sheet in sheets)
        raise InputError(f"there is no sheet {wanted!r}; the sheets are {names}")
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    tables = [sheet for sheet in visible if len(visible) > 1 and _holds_table(sheet)]
    if len(tables) > 1:
        names = listing(repr(sheet.title) for sheet in tables)
        raise InputError(f"the sheets {names} hold tables; pick one with ", Keyword("sheet"))
    return (tables or visible)[0]


def _holds_table(sheet: Any) -> bool:
    return sum(len(row) - row.count(None) > 1 for row in _filled_rows(sheet, last=100).values()) > 1
