"""Finds rows of totals, by their sums and by their labels."""

import re
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mintree.data.notation.numerals import SIGNS, are_numbers, parse_number, proven_marks
from mintree.errors import Doubt
from mintree.reading.column import Column
from mintree.reading.options import ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Notice, Notify, listing

_LABEL = re.compile(r"(?i)\b(?:sub-?)?(?:totals?|sum|overall|average|mean)\b")
_COLUMNS = 100  # that are added up
_LABEL_COLUMNS = 3  # the first ones, which are searched for a label
_ROUNDING = 1e-3  # fractions are saved as they are shown, so their sum is a little off


@np.errstate(all="ignore")
def without_totals(table: Cells, options: ReadOptions, notify: Notify) -> Cells:
    """A row with both the label and the sums is left out. One with only one of them is in doubt."""
    if options.totals == "keep" or not options.is_current or table.row_count < 3:
        return table
    columns = [column for column in table.columns if not column.is_empty]
    numeric = [column for column in columns[:_COLUMNS] if are_numbers(column.start[:20], share=0.5)]
    texts = [column for column in columns[1:_LABEL_COLUMNS] if column not in numeric]
    labelled, last = _labelled(columns[:1] + texts), table.row_count - 1
    if not labelled and not any(map(_ends_in_large_value, numeric)):
        return table
    values = np.array([_numbers(column) for column in numeric]).reshape(-1, table.row_count).T
    plain = np.where(np.isin(np.arange(len(values)), labelled)[:, None], 0, np.nan_to_num(values))
    whole = plain.sum(axis=0)
    parts = (plain[top + 1 : row].sum(axis=0) for top, row in pairwise([-1, *labelled]))
    sums = [row for row, part in zip(labelled, parts, strict=True) if _equal(values[row], part, whole).any()]
    sure = set(sums if 2 * len(sums) >= len(labelled) else ())  # or else `total` is just a category
    unsure = [row for row in labelled if row > last - 3 and row not in sure and len(labelled) - len(sure) < 3]
    unsure += [row for row in {0, last} - {*labelled} if _is_sum(values[row], np.delete(plain, row, 0))]
    assert table.lines is not None
    if unsure and options.totals is None:
        fault = f"line {table.lines[unsure[0]]} looks like a row of totals; leave it out with "
        raise Doubt(fault, Keyword("totals", "drop"), ", or give ", Keyword("totals", "keep"), totals="drop")
    if not (rows := sorted([*sure, *unsure])):
        return table
    notify(Notice(f"Left out the totals on line {listing(map(str, table.lines[rows]))}."))
    return table.take(np.delete(np.arange(table.row_count), rows))


def _labelled(columns: list[Column]) -> list[int]:
    """The rows with a word such as `total`, where that is rare."""
    rows: set[int] = set()
    for column in (column for column in columns if column.numbers is None):
        if _LABEL.search(column.content if isinstance(column.content, str) else "\0".join(column.spellings)):
            is_label = column.looked_up({cell: 1 for cell in column.spellings if _LABEL.search(cell)}) == 1
            rows.update(np.flatnonzero(is_label).tolist() if is_label.mean() < 0.5 else ())
    return sorted(rows)


def _ends_in_large_value(column: Column) -> bool:
    """A quick test, which a sum in the first or last row passes."""
    if column.numbers is None:
        column = Column(column.name, "\0".join([*column.start[:-1][:20], column.last]))
    sizes = np.abs(np.nan_to_num(_numbers(column)))
    return max(sizes[0], sizes[-1]) * (1 + _ROUNDING) >= sizes[1:-1].sum() > 0


def _numbers(column: Column) -> NDArray[np.float64]:
    if column.numbers is not None:
        return column.numbers
    mark = max(proven_marks("\0".join(column.spellings)) or SIGNS)
    return column.looked_up({x: float(n.value) for x in column.spellings if (n := parse_number(x, mark))})


def _equal(row: NDArray, *sums: NDArray) -> NDArray[np.bool_]:
    slack = np.where(row == np.floor(row), 1e-12, _ROUNDING) * np.abs(row)
    return (np.abs(np.array(sums) - row) <= slack).any(axis=0) & (row != 0) & np.isfinite(row)


def _is_sum(row: NDArray, others: NDArray) -> bool:
    """Without a label, the sums must be too many, or too long, to be chance."""
    terms = np.count_nonzero(others, axis=0) * ((others >= 0).all(axis=0) | (others <= 0).all(axis=0))
    is_sum = _equal(row, others.sum(axis=0)) & (terms >= 3)
    is_sum &= np.abs(row) > np.abs(others).max(axis=0) * (1 + 10 * _ROUNDING)  # not just one large term again
    return terms[is_sum].sum() >= 4 and 3 * is_sum.sum() >= np.count_nonzero((terms >= 3) & ~np.isnan(row))
