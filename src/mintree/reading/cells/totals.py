"""Leaves out a table's rows of totals, or refuses them if they are in doubt."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mintree.data.notation.numerals import (
    SEPARATOR,
    SIGNS,
    are_numbers,
    parse_number,
    plain_numbers,
    proven_marks,
)
from mintree.data.notation.totals import STATISTIC, TOTAL, ends_in_mean, sum_rows
from mintree.errors import Doubt
from mintree.reading.column import END_CELLS, Column
from mintree.reading.options import ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Notice, Notify, listing

_LEAST_TERMS = 2  # the rows that a total or another statistic is taken of
_MOST_COLUMNS = 100  # that are added up
_LABEL_COLUMNS = 3  # a label such as "Total" stands in one of the first columns
_SAMPLE_CELLS = 20  # a column holds numbers if half of its first cells do


def without_totals(table: Cells, options: ReadOptions, notify: Notify) -> Cells:
    """A row with both a label and the sums is left out. One with only one of them is in doubt."""
    if options.totals == "keep" or not options.is_current or table.row_count <= _LEAST_TERMS:
        return table
    sure, unsure = _rows_of_totals(table)
    assert table.lines is not None
    if unsure and options.totals is None:
        fault = f"line {table.lines[min(unsure)]} looks like a row of totals; leave it out with "
        raise Doubt(fault, Keyword("totals", "drop"), ", or give ", Keyword("totals", "keep"), totals="drop")
    if not (gone := sorted(sure | unsure)):
        return table
    notify(Notice(f"Left out the totals on line {listing(map(str, table.lines[gone]))}."))
    return table.take(np.delete(np.arange(table.row_count), gone))


@np.errstate(all="ignore")
def _rows_of_totals(table: Cells) -> tuple[set[int], set[int]]:
    """The rows that surely are totals, and those that may be."""
    rows, columns = (
        table.row_count,
        [column for column in table.columns if not column.is_empty][:_MOST_COLUMNS],
    )
    numeric = [column for column in columns if are_numbers(column.start[:_SAMPLE_CELLS], share=0.5)]
    labels = columns[:1] + [column for column in columns[1:_LABEL_COLUMNS] if column not in numeric]
    is_labelled = np.zeros(rows, bool)
    for column in labels:
        if TOTAL.search(SEPARATOR.join(column.start + column.end)):
            is_labelled |= column.looked_up({cell: 1 for cell in column.spellings if TOTAL.search(cell)}) == 1

    # Most long tables show at both ends that they have no sums, which spares reading all of their numbers.
    values = np.array([_numbers(column, "start") for column in numeric]).reshape(-1, len(columns[0].start)).T
    if rows > len(values) and (_has_large_end(numeric, values) or sum_rows(values, is_labelled)):
        values = np.array([_numbers(column, "all") for column in numeric]).T
    sums = sum_rows(values, is_labelled)

    # A footer reaches to the end. It begins with a named statistic, or below a sum among the last rows.
    footer_starts = [row for column in labels for row in _statistics(column, values, rows)]
    if sums and sums[-1] >= max(rows - END_CELLS, 1):
        footer_starts.append(sums[-1] + 1)
    sure = {row for row in sums if is_labelled[row]}
    return sure, {*sums, *range(min(footer_starts, default=rows), rows)} - sure


def _has_large_end(columns: list[Column], first_rows: NDArray[np.float64]) -> bool:
    """Whether a column's first number, or its last few together, exceed half the sum of `first_rows`."""
    last = [np.nansum(np.abs(_numbers(column, "end"))) for column in columns]
    return bool((np.fmax(last, np.abs(first_rows[0])) > np.nansum(np.abs(first_rows[1:]), axis=0) / 2).any())


def _numbers(column: Column, part: Literal["start", "end", "all"]) -> NDArray[np.float64]:
    """The numbers in that part of the column, with NaN for its other cells."""
    if (numbers := column.numbers) is not None:
        return {"start": numbers[: len(column.start)], "end": numbers[-END_CELLS:], "all": numbers}[part]
    if part != "all":
        column = Column("", SEPARATOR.join(column.start if part == "start" else column.end))
    mark = max(proven_marks(joined := SEPARATOR.join(column.spellings)) or SIGNS)
    if (plain := plain_numbers(joined, mark)) is not None:
        return plain[column.factors[1]]
    return column.looked_up({x: float(n.value) for x in column.spellings if (n := parse_number(x, mark))})


def _statistics(column: Column, values: NDArray, rows: int) -> list[int]:
    """The last rows that are called `Total` or the like, as no other is. A lone `Average` must be one."""
    named = {rows - n: x for n, x in enumerate(column.end[::-1], 1) if STATISTIC.fullmatch(x)}
    named = {row: x for row, x in named.items() if row >= _LEAST_TERMS and column.cells().count(x) == 1}
    is_mean = rows - 1 in named and ends_in_mean(values)
    return list(named) if is_mean or any(map(TOTAL.search, named.values())) else []
