"""Columns that only name the rows. A tree that cuts on one learns nothing about new rows."""

import re
from collections.abc import Collection

import numpy as np

from mintree.data.notation.numerals import is_number
from mintree.errors import Doubt
from mintree.reading.column import Column
from mintree.reading.options import LEAVE_OUT, ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Notice, Notify

_SURE_NAME = re.compile(r"(?i:(?:^|[\W_])(?:id|idx|g?uu?id)\W*$|^id[\W_])|[a-z]I[dD]$|^Unnamed: 0")
_NUMBERING = r"(?:^|[\W_])(?:key|no|nr|num|number|serial|code|ref)\W*$|#$|^(?:row|index|level_0)$"
_LIKELY_NAME = re.compile(
    rf"{_NUMBERING}|(?:id|name|mail)$|^(?:record|case|obs|observation|sample|subject|patient|customer"
    r"|client|user|person|student|employee|member|respondent|participant|account|order|ticket|invoice|item)$",
    re.IGNORECASE,
)
# Real features that may well rise by one with each row.
_AXIS_NAME = re.compile(r"(?i)^[a-z]\d*$|year|month|week|day|hour|time|age|step|size|value|score|level")
_LONG = 20  # rows, among which a real feature hardly ever holds only different whole numbers


def may_be_identifier(name: str) -> bool:
    return bool(_SURE_NAME.search(name) or _LIKELY_NAME.search(name))


def is_identifier(column: Column) -> bool:
    """Both its name and its cells must say so."""
    if not may_be_identifier(column.name) or (counts := _counts(column)) is None:
        return False
    distinct, rows = counts
    if _SURE_NAME.search(column.name):
        return distinct >= max(3, 0.9 * rows)
    is_text = all(cell[:1].isalpha() for cell in column.start)
    return distinct >= max(4, 0.9 * rows) and (is_text or _counts_rows(column))


def check_identifier(column: Column, table: Cells) -> None:
    """Refuse a column for which only its name, or only its cells, say so."""
    name, is_first = column.name, column is table.columns[0] and len(table.columns) > 1
    if not (is_first or may_be_identifier(name)) or (counts := _counts(column)) is None:
        return
    distinct, rows = counts
    if _SURE_NAME.search(name):
        is_likely = distinct > min(_LONG, max(4, rows / 2))
    elif re.search(_NUMBERING, name, re.IGNORECASE):
        is_likely = distinct >= max(10, 0.9 * rows)
    else:
        is_from_r = name == "X" and not table.find("Y")  # R's name for a column of row numbers
        is_axis = table.has_header and _AXIS_NAME.search(name) and not is_from_r
        is_likely = is_first and not is_axis and rows >= 10 and _counts_rows(column)
    if is_likely and len(table.columns) > 1:
        fault = f"column {name!r} may be an identifier, which says nothing about new rows; "
        raise Doubt(fault, LEAVE_OUT, ", or list it among the features in ", Keyword("keep"), drop=(name,))


def without_index(table: Cells, needed: Collection[str], options: ReadOptions, notify: Notify) -> Cells:
    """With distinct names, and without a first column that a program added, unless it is `needed`."""
    columns = [column for column in table.columns if column.name or not column.is_empty]
    while len(columns) > 1 and not table.is_chosen and _is_index(columns[0], options):
        name = table.holding(columns).with_distinct_names(lambda remark: None).columns[0].name
        if name in needed and options.rules > 1 and (columns[0].name or columns[1].name):
            break
        called = repr(name) if columns[0].name else "without a name"
        notify(Notice(f"Dropped the index column {called}; to use it, name it in ", Keyword("keep"), "."))
        del columns[0]
    return table.holding(columns).with_distinct_names(notify)


def _is_index(column: Column, options: ReadOptions) -> bool:
    """An unnamed column that names or counts the rows. A long sample of a table keeps their old numbers."""
    if column.declared == "index" or not re.fullmatch(r"(Unnamed: 0(\.\d+)?)?", column.name):
        return column.declared == "index"
    if (numbers := _whole_numbers(column)) is None:
        return len(column.spellings) == len(column.factors[1]) and not any(map(is_number, column.spellings))
    if options.rules == 1:
        return True
    if (distinct := len(np.unique(numbers))) == len(numbers):
        return distinct >= _LONG or np.ptp(numbers) == distinct - 1
    return distinct > 2 and np.mean(np.diff(numbers) == 1) > 0.7  # tables that were joined


def _whole_numbers(column: Column) -> np.ndarray | None:
    if not all(cell.isascii() and cell.isdigit() for cell in column.start):
        return None
    if (numbers := column.numbers) is None:
        numbers = column.looked_up({cell: float(cell) for cell in column.spellings if cell.isdecimal()})
    return numbers if (numbers == np.floor(np.abs(numbers))).all() else None


def _counts(column: Column) -> tuple[int, int] | None:
    """The different cells and the rows. None for fractions, which are measurements."""
    if any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in column.start):
        return None
    cells = column.factors[1] if column.numbers is None else column.numbers
    return len(np.unique(cells)), len(cells)


def _counts_rows(column: Column) -> bool:
    """Whether it rises with each row, mostly by one, or holds a run of numbers in another order."""
    if (numbers := _whole_numbers(column)) is None:
        return False
    steps = np.diff(np.sort(numbers) if may_be_identifier(column.name) and len(numbers) >= 10 else numbers)
    return bool((steps > 0).all() and np.mean(steps == 1) > 0.7)
