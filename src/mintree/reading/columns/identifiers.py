"""Columns that only name the rows. A tree that cuts on one learns nothing about new rows."""

import re
from collections.abc import Collection

import numpy as np

from mintree.data.notation.names import is_axis, sign_of_identifier
from mintree.data.notation.numerals import is_number
from mintree.errors import Doubt
from mintree.reading.column import Column
from mintree.reading.options import LEAVE_OUT, ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Notice, Notify

_LONG = 20  # rows, among which a real feature hardly ever holds only different whole numbers
_COUNTING_ROWS = 10  # fewer may count upwards, or all differ, by chance
_FEW_VALUES = 4  # a feature may have so many, even in a tiny table
_NEARLY_ALL = 0.9  # of the rows; an identifier may have a few repeats
_MOST_STEPS = 0.7  # the share of its steps that a count of the rows makes by one, as some rows may be gone


def is_identifier(column: Column) -> bool:
    """Both its name and its cells must say so."""
    if not (sign := sign_of_identifier(column.name)):
        return False
    distinct, rows = _counts(column)
    if distinct < max(3, _NEARLY_ALL * rows):
        return False
    is_text = all(cell[:1].isalpha() for cell in column.start)
    return sign == "strong" or is_text or _counts_rows(column, in_any_order=rows >= _COUNTING_ROWS)


def check_identifier(column: Column, table: Cells) -> None:
    """Refuse a column for which only its name, or only its cells, say so."""
    if _may_be_identifier(column, table) and len(table.columns) > 1:
        fault = f"column {column.name!r} may be an identifier, which says nothing about new rows; "
        ways = LEAVE_OUT, ", or list it among the features in ", Keyword("keep")
        raise Doubt(fault, *ways, drop=(column.name,))


def _may_be_identifier(column: Column, table: Cells) -> bool:
    """The less its name suggests one, the more its cells must."""
    if not (sign := sign_of_identifier(column.name)):
        return _numbers_the_rows(column, table)
    distinct, rows = _counts(column)
    if sign == "strong":
        return distinct > min(_LONG, max(_FEW_VALUES, rows / 2))
    return distinct >= _COUNTING_ROWS and distinct > _NEARLY_ALL * rows


def _numbers_the_rows(column: Column, table: Cells) -> bool:
    """Whether it is a first column that counts from a start such as 0, 1 or 1001, and is no real axis."""
    if column is not table.columns[0] or table.row_count < _COUNTING_ROWS:
        return False
    is_from_r = column.name == "X" and not table.find("Y")  # R's name for a column of row numbers
    if table.has_header and is_axis(column.name) and not is_from_r:
        return False
    return bool(re.fullmatch("1?0*[01]", column.start[0])) and _counts_rows(column, in_any_order=False)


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
    return distinct > 2 and np.mean(np.diff(numbers) == 1) > _MOST_STEPS  # tables that were joined


def _whole_numbers(column: Column) -> np.ndarray | None:
    if not all(cell.isascii() and cell.isdigit() for cell in column.start):
        return None
    if (numbers := column.numbers) is None:
        numbers = column.looked_up({cell: float(cell) for cell in column.spellings if cell.isdecimal()})
    return numbers if (numbers == np.floor(np.abs(numbers))).all() else None


def _counts(column: Column) -> tuple[int, int]:
    """The different cells and the rows. Fractions are measurements, and count as none."""
    if any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in column.start):
        return 0, 0
    cells = column.factors[1] if column.numbers is None else column.numbers
    return len(np.unique(cells)), len(cells)


def _counts_rows(column: Column, in_any_order: bool) -> bool:
    """Whether it rises with each row, and mostly by one."""
    if (numbers := _whole_numbers(column)) is None:
        return False
    steps = np.diff(np.sort(numbers) if in_any_order else numbers)
    return bool((steps > 0).all() and np.mean(steps == 1) > _MOST_STEPS)
