"""Leaves out a table's rows of totals, or refuses them if they are in doubt."""

import numpy as np
from numpy.typing import NDArray

from mintree.data.notation.numerals import SIGNS, are_numbers, parse_number, plain_numbers, proven_marks
from mintree.data.notation.totals import STATISTIC, TOTAL, ends_in_mean, sum_rows
from mintree.errors import Doubt
from mintree.reading.column import Column
from mintree.reading.options import ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Notice, Notify, listing

_COLUMNS, _FOOTER_ROWS = 100, 6  # the most that are added up; the last rows, which may hold statistics


@np.errstate(all="ignore")
def without_totals(table: Cells, options: ReadOptions, notify: Notify) -> Cells:
    """A row with both a label and the sums is left out. One with only one of them is in doubt."""
    if options.totals == "keep" or not options.is_current or (rows := table.row_count) < 3:
        return table
    columns = [column for column in table.columns if not column.is_empty][:_COLUMNS]
    numeric = [column for column in columns if are_numbers(column.start[:20], share=0.5)]
    texts = [column for column in columns[:3] if column is columns[0] or column not in numeric]
    values = np.array([_numbers(c, c.start) for c in numeric]).reshape(-1, len(columns[0].start)).T
    labelled = np.zeros(rows, bool)
    for column in (column for column in texts if TOTAL.search("\0".join(column.start + column.end))):
        labelled |= column.looked_up({cell: 1 for cell in column.spellings if TOTAL.search(cell)}) == 1
    # Most long tables show at both ends that they have no sums, which spares reading all of their numbers.
    ends = [np.nansum(np.abs(_numbers(column, column.end))) for column in numeric]
    is_suspect = (np.fmax(ends, np.abs(values[0])) > np.nansum(np.abs(values[1:]), axis=0) / 2).any()
    if rows > len(values) and (is_suspect or sum_rows(values, labelled)):
        values = np.array([_numbers(column) for column in numeric]).T
    found = sum_rows(values, labelled)
    footer = [row for column in texts for row in _statistics(column, values, rows)]
    footer += [row + 1 for row in found[-1:] if row >= rows - _FOOTER_ROWS and row]
    sure = {row for row in found if labelled[row]}
    unsure = sorted({*found, *range(min(footer, default=rows), rows)} - sure)
    assert table.lines is not None
    if unsure and options.totals is None:
        fault = f"line {table.lines[unsure[0]]} looks like a row of totals; leave it out with "
        raise Doubt(fault, Keyword("totals", "drop"), ", or give ", Keyword("totals", "keep"), totals="drop")
    if not (gone := sorted([*sure, *unsure])):
        return table
    notify(Notice(f"Left out the totals on line {listing(map(str, table.lines[gone]))}."))
    return table.take(np.delete(np.arange(rows), gone))


def _numbers(column: Column, cells: list[str] | None = None) -> NDArray[np.float64]:
    if column.numbers is not None:
        return column.numbers[: len(cells)] if cells is column.start else column.numbers[-len(cells or ()) :]
    part = Column("", "\0".join(cells)) if cells else column
    mark = max(proven_marks(joined := "\0".join(part.spellings)) or SIGNS)
    if (plain := plain_numbers(joined, mark)) is not None:
        return plain[part.factors[1]]
    return part.looked_up({x: float(n.value) for x in part.spellings if (n := parse_number(x, mark))})


def _statistics(column: Column, values: NDArray, rows: int) -> list[int]:
    """The last rows that are called `Total` or the like, as no other is. A lone `Average` must be one."""
    named = {rows - n: x for n, x in enumerate(column.end[::-1], 1) if STATISTIC.fullmatch(x)}
    named = {row: cell for row, cell in named.items() if column.cells().count(cell) == 1}
    is_mean = rows - 1 in named and ends_in_mean(values)
    return list(named) if is_mean or any(map(TOTAL.search, named.values())) else []
