"""The quick way through a long file: where each line is one plain row, Arrow parts them all at once."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.data.limits import check_shape
from mintree.data.notation.numerals import EXACT_INTEGERS, is_plain
from mintree.data.notation.words import is_filler
from mintree.reading.cells.headers import is_value
from mintree.reading.column import SEPARATOR, Bulk
from mintree.reading.table import Cells

LONG_TEXT = 1_000_000  # bytes; a shorter text is read before Arrow would be imported
_BLOCK = 2**17  # bytes, which stay in the cache


class Tail:
    """The rows from `line` on. Bare numbers are parsed at once, and read as text only on demand."""

    def __init__(self, utf8: bytes, line: int, delimiter: str, quote: str | None) -> None:
        end = len(utf8) - len(utf8[-100:]) + len(utf8[-100:].rstrip(b"\r\n"))
        self._utf8, self.line, self._delimiter, self._quote = memoryview(utf8)[:end], line, delimiter, quote
        self._is_padded = cache(partial(_is_padded, self._utf8, delimiter))
        self.columns: list[Any] = []  # Arrow arrays

    def read(self, sample: Sequence[Sequence[str]]) -> bool:
        """False if the lines hold anything that the reader of single rows might take otherwise."""
        from pyarrow import compute

        types = list(map(_likely_type, zip(*sample, strict=True)))
        # Keeping the text of an index is quicker than to search the file for padding.
        if "int32" not in types[1:-1] or self._is_padded():
            types = ["string" if kind == "int32" else kind for kind in types]
        types[-1] = "string"  # the spelling of classes matters
        self.columns = self._parsed(types)
        if not self.columns and set(types) != {"string"}:
            self.columns = self._parsed(["string"] * len(types))
        odd = "\r\n\N{BYTE ORDER MARK}" + (self._quote or "") + ("\t" if self._delimiter == " " else "")
        for place, cells in enumerate(self.columns):
            # Arrow keeps the text of a chunk's cells in one buffer.
            chunks = cells.chunks if cells.type == "string" else []
            text = b"".join(chunk.buffers()[2] for chunk in chunks).decode()
            if any(map(text.__contains__, odd)):
                return False
            if not is_plain(text):
                self.columns[place] = compute.utf8_trim_whitespace(cells)
        if not self.columns:
            return False
        # One full column rules out empty lines. Between spaces, any empty cell is only a run of spaces.
        are_full = (_lacks(cells, "") for cells in self.columns)
        return all(are_full) if self._delimiter == " " else any(are_full)

    def continues(self, first: list[str]) -> bool:
        """Whether the rows are as wide as the table's first, and do not repeat it as a header."""
        is_absent = (_lacks(cells, name.lower()) for cells, name in zip(self.columns, first, strict=False))
        return len(first) == len(self.columns) and (all(map(is_value, first)) or any(is_absent))

    def below(self, table: Cells) -> Cells:
        import pyarrow

        assert table.lines is not None
        lines = np.concatenate([table.lines, self.line + np.arange(len(self.columns[0]))])
        check_shape(len(lines), sum(bool(column.name) for column in table.columns))
        columns, room = [], np.empty((len(self.columns), len(lines)))  # one block is far quicker to get
        for place, (column, cells) in enumerate(zip(table.columns, self.columns, strict=True)):
            start = column.cells()
            upper, values = pyarrow.array(start, pyarrow.string()), None
            is_whole = cells.type == "int32" and _likely_type(start) == "int32"
            if (first := _numbers(upper)) is not None and (rest := _numbers(cells)) is not None:
                parts = [part.to_numpy(zero_copy_only=False) for part in (first, *rest.chunks)]
                values, gaps = np.concatenate(parts, out=room[place]), first.null_count + rest.null_count
                values = values if is_whole or _are_exact(values, gaps) else None
            is_at_hand = cells.type == "string" and place in (0, len(self.columns) - 1)
            is_padded = None if is_at_hand else self._is_padded
            content = Bulk(start, partial(self._text, place, upper), values, is_padded, is_whole)
            columns.append(replace(column, content=content))
        return Cells(tuple(columns), len(lines), lines)

    def _text(self, place: int, upper: Any) -> Any:
        from pyarrow import chunked_array, compute

        if (cells := self.columns[place]).type != "string":
            cells = compute.utf8_trim_whitespace(self._as_text[place])
        return chunked_array([upper, *cells.chunks])

    @cached_property
    def _as_text(self) -> list[Any]:
        return self._parsed(["string"] * len(self.columns))

    def _parsed(self, types: list[str]) -> list[Any]:
        """The columns, or none if a row has other types or another width."""
        import pyarrow
        from pyarrow import csv

        named = {str(place): kind for place, kind in enumerate(types)}
        batches, rows = [], 0
        try:
            for batch in csv.open_csv(
                pyarrow.BufferReader(self._utf8),
                csv.ReadOptions(column_names=list(named), skip_rows=self.line - 1, use_threads=False),
                csv.ParseOptions(
                    delimiter=self._delimiter, quote_char=self._quote or False, ignore_empty_lines=False
                ),
                csv.ConvertOptions(column_types=named, null_values=[""], check_utf8=False),
            ):
                check_shape(rows := rows + len(batch), 1)
                batches.append(batch)
        except pyarrow.ArrowInvalid:
            return []
        return pyarrow.Table.from_batches(batches).columns if rows else []


def _is_padded(utf8: memoryview, delimiter: str) -> bool:
    """Whether a cell may begin like 007, or like 0x7, which Arrow would take for a whole number too."""
    for start in range(0, len(utf8), _BLOCK):
        signs = np.frombuffer(utf8[start : start + _BLOCK + 2], np.uint8)
        before, after = signs[:-2] < ord("-"), signs[2:] >= ord("0")  # line ends, spaces and quotes too
        if delimiter >= "-":
            before, after = before | (signs[:-2] == ord(delimiter)), after & (signs[2:] != ord(delimiter))
        if (before & after & (signs[1:-1] == ord("0"))).any():
            return True
    return bool(re.match(rb"0[0-9]", utf8))


def _likely_type(cells: Sequence[str]) -> str:
    joined = SEPARATOR.join(cells) + SEPARATOR
    if not any(cells) or not re.fullmatch(r"(?:(?:-?[0-9.]++(?:[eE][-+]?[0-9]++)?)?+\0)*+", joined):
        return "string"
    return "float64" if re.search("[.eE]|[0-9]{9}", joined) else "int32"


def _are_exact(values: NDArray[np.float64], gaps: int) -> bool:
    """Not if a cell, but for the `gaps`, says nan or inf, or has more digits than a float."""
    if not gaps:
        return bool(values.min() > -EXACT_INTEGERS and values.max() < EXACT_INTEGERS)
    return np.count_nonzero(np.abs(values) < EXACT_INTEGERS) + gaps == len(values)


def _lacks(cells: Any, cell: str) -> bool:
    from pyarrow import compute

    if cells.type != "string":
        return not (is_value(cell) or is_filler(cell)) if cell else not cells.null_count
    return compute.index(compute.utf8_lower(cells) if cell else cells, cell).as_py() < 0


def _numbers(cells: Any) -> Any:
    """None unless each cell is a bare number or empty."""
    import pyarrow
    from pyarrow import compute

    if cells.type != "string":
        return cells
    for has_gaps in (False, True):
        try:
            filled = compute.if_else(compute.equal(cells, ""), None, cells) if has_gaps else cells
            return filled.cast(pyarrow.float64())
        except pyarrow.ArrowInvalid:
            continue
    return None
