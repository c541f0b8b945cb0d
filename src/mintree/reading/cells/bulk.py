"""The quick way through a long file: where each line is one plain row, Arrow parts them all at once."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mintree.reading.column import EXACT_INTEGERS, SEPARATOR, Bulk
from mintree.reading.limits import check_shape
from mintree.reading.table import Cells

LONG_TEXT = 1_000_000  # characters; a shorter text is read before Arrow would be imported


@dataclass(frozen=True)
class Tail:
    """The rows from `line` on, none of them empty."""

    line: int
    cells: list[Any]  # an Arrow array for each column
    numbers: list[Any]  # likewise, or None

    def continues(self, first: list[str]) -> bool:
        """Whether the rows are as wide as the table's first, and do not repeat it."""
        return len(first) == len(self.cells) and any(map(_lacks, self.cells, first))

    def below(self, table: Cells) -> Cells:
        import pyarrow

        assert table.lines is not None
        lines = np.concatenate([table.lines, self.line + np.arange(len(self.cells[0]))])
        check_shape(len(lines), sum(bool(column.name) for column in table.columns))
        columns = []
        for column, cells, numbers in zip(table.columns, self.cells, self.numbers, strict=True):
            upper, values = pyarrow.array(column.cells(), pyarrow.string()), None
            if numbers is not None and (first := _numbers(upper)) is not None:
                values = pyarrow.chunked_array([first, *numbers.chunks]).to_numpy()
                is_exact = np.count_nonzero(np.abs(values) < EXACT_INTEGERS)
                values = values if is_exact + first.null_count + numbers.null_count == len(values) else None
            columns.append(
                replace(column, content=Bulk(pyarrow.chunked_array([upper, *cells.chunks]), values))
            )
        return Cells(tuple(columns), len(lines), lines)


def read_tail(utf8: bytes, line: int, width: int, delimiter: str, quote: str | None) -> Tail | None:
    """None if the lines from `line` on hold anything that the reader of single rows might take otherwise."""
    import pyarrow
    from pyarrow import compute, csv

    names = list(map(str, range(width)))
    end = len(utf8) - len(utf8[-100:]) + len(utf8[-100:].rstrip(b"\r\n"))
    batches, rows = [], 0
    try:
        for batch in csv.open_csv(
            pyarrow.BufferReader(memoryview(utf8)[:end]),
            csv.ReadOptions(column_names=names, skip_rows=line - 1, use_threads=False),
            csv.ParseOptions(delimiter=delimiter, quote_char=quote or False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.string()), check_utf8=False),
        ):
            check_shape(rows := rows + len(batch), 1)
            batches.append(batch)
    except pyarrow.ArrowInvalid:
        return None
    tail = Tail(line, [], [])
    odd = "\r\n\N{BYTE ORDER MARK}" + (quote or "") + "\t" * (delimiter == " ")
    for cells in pyarrow.Table.from_batches(batches).columns if rows else []:
        if (numbers := _numbers(cells)) is None:
            if any(map(SEPARATOR.join(cells.unique().to_pylist()).__contains__, odd)):
                return None
            numbers = _numbers(cells := compute.utf8_trim_whitespace(cells))
        tail.cells.append(cells)
        tail.numbers.append(numbers)
    are_full = (_lacks(cells, "") for cells in tail.cells)
    return tail if rows and (all if delimiter == " " else any)(are_full) else None


def _lacks(cells: Any, cell: str) -> bool:
    from pyarrow import compute

    return compute.index(cells, cell).as_py() < 0


def _numbers(cells: Any) -> Any:
    """None unless each cell is a bare number or empty."""
    import pyarrow
    from pyarrow import compute

    for has_gaps in (False, True):
        try:
            filled = compute.if_else(compute.equal(cells, ""), None, cells) if has_gaps else cells
            return filled.cast(pyarrow.float64())
        except pyarrow.ArrowInvalid:
            continue
    return None
