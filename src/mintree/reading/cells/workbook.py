"""Reads a sheet of an xlsx workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from mintree.data.limits import check_bytes, check_shape
from mintree.data.notation.words import fold
from mintree.errors import Doubt, InputError
from mintree.reading.cells.headers import Row
from mintree.reading.cells.layout import tabulate
from mintree.reading.column import Column, cell_text
from mintree.reading.options import ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Message, Notify, listing

# Strict OOXML differs from the usual kind in these names, and openpyxl knows only the usual ones.
_STRICT, _USUAL = b"http://purl.oclc.org/ooxml/", b"http://schemas.openxmlformats.org/"
_NAMESPACES = {
    b"spreadsheetml/main": b"spreadsheetml/2006/main",
    b"officeDocument/relationships": b"officeDocument/2006/relationships",
}
_NOT_COMPUTED = "its formulas were never computed; open the workbook in a spreadsheet, and save it again"


def read_workbook(content: bytes, options: ReadOptions, expected: Collection[str], notify: Notify) -> Cells:
    with _opened(content, data_only=True) as book:
        sheet = _sheet(book.worksheets, options.sheet)
        if len(book.worksheets) > 1:
            notify(Message(f"Reading the sheet {sheet.title!r} (see ", Keyword("sheet"), ")."))
        values = _filled_rows(sheet)
        merged = _merged_ranges(sheet) if options.is_current else []
    width = max(map(len, values.values()), default=0)
    check_shape(len(values), width)
    for row in values.values():
        if options.is_current:  # a workbook spells a control character like _x000D_
            row[:] = [unescape(x).replace("\r\n", "\n") if type(x) is str and "_x00" in x else x for x in row]
        row += [None] * (width - len(row))
    for left, top, _, bottom in merged:  # downwards now, as gaps would mislead the search for the header
        for line in range(top + 1, min(bottom, top + len(values)) + 1):
            if top in values and line in values and left < width:
                values[line][left] = values[top][left]
    rows = (Row(line, list(map(cell_text, row))) for line, row in values.items())
    table = tabulate(rows, replace(options, delimiter=None), expected, notify)
    assert table.lines is not None
    body = {line: values[line] for line in table.lines.tolist()}
    named = [place for place, column in enumerate(table.columns) if column.name]
    for left, top, right, bottom in merged:
        places = [place for place in named if left <= place <= right]
        lines = (line for line in range(top, min(bottom, top + len(values)) + 1) if line in body)
        for line, place in product(lines, places if places != named else ()):  # a heading spans all columns
            body[line][place] = body[line][left]
    first = next(sheet.iter_rows(min(body), max_col=width))
    columns = []
    for place, column in enumerate(table.columns):
        typed = Column.from_values(column.name, [row[place] for row in body.values()])
        unit = "%" if "%" in (first[place].number_format or "") else ""
        columns.append(replace(column, content=typed.content, stored=typed.stored, unit=unit))
    if any(column.name and column.is_empty for column in columns):
        with _opened(content, data_only=False) as book:
            formulas = next(book[sheet.title].iter_rows(max(body), max_col=width, values_only=True))
        for place, column in enumerate(columns):
            if column.is_empty and str(formulas[place] or "").strip():
                columns[place] = replace(column, fault=_NOT_COMPUTED)
    return table.holding(columns)


def _merged_ranges(sheet: Any) -> list[tuple[int, int, int, int]]:
    """First column, first line, last column and last line. A sheet that is streamed does not list them."""
    with sheet._get_source() as source:
        found = re.findall(rb"""[<:]mergeCell ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)""", source.read())
    ranges = (range_boundaries(cells.decode()) for cells in found)
    return [(left - 1, top, right - 1, bottom) for left, top, right, bottom in ranges]


@contextmanager
def _opened(content: bytes, data_only: bool) -> Iterator[Any]:
    try:
        with warnings.catch_warnings(action="ignore"):  # they concern styles and extensions
            book = openpyxl.load_workbook(_as_usual(content), read_only=True, data_only=data_only)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs store a wrong size, which would cut rows off
            yield book
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"the file is damaged, or not an xlsx workbook ({error})") from error


def _as_usual(content: bytes) -> io.BytesIO:
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_bytes(sum(member.file_size for member in archive.infolist()))
    if _STRICT not in archive.read("_rels/.rels"):
        return io.BytesIO(content)
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as usual:
        for name in archive.namelist():
            part = archive.read(name)
            for old, new in _NAMESPACES.items():
                part = part.replace(_STRICT + old, _USUAL + new)
            usual.writestr(name, part)
    return copy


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
        fault = f"the sheets {names} hold tables; pick one with "
        raise Doubt(fault, Keyword("sheet"), sheet=tables[0].title)
    return (tables or visible)[0]


def _holds_table(sheet: Any) -> bool:
    return sum(len(row) - row.count(None) > 1 for row in _filled_rows(sheet, last=100).values()) > 1
