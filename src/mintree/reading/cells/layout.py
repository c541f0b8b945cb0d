"""Finds the table among a file's rows: title rows above it, notes below it, and a header or none."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from mintree.errors import InputError
from mintree.reading.limits import check_shape
from mintree.reading.notation.dates import is_date
from mintree.reading.notation.numerals import is_number
from mintree.reading.options import HEADER, Doubt, Notify
from mintree.reading.table import SEPARATOR, Cells, Column, count_of, fold, is_filler, listing
from mintree.wording import Keyword, Message

_SAMPLE_ROWS, _SAMPLE_COLUMNS, _BATCH_CELLS = 100, 100, 50_000
_MOST_NOTES = 20
_SEE_HEADER, _IF_DATA = Message(" (see ", HEADER, ")."), Message("if it is data, give ", Keyword("header", 0))


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the spaces around them

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def reach(self) -> int:
        """The number of cells, without the empty ones at the end."""
        return next((len(self.cells) - back for back, cell in enumerate(reversed(self.cells)) if cell), 0)


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def tabulate(rows: Iterable[Row], header: int | None, expected: Collection[str], notify: Notify) -> Cells:
    """`header` is as in ReadOptions. A row with one of the `expected` names is likely to be the header."""
    remaining = _without_notes((row for row in rows if any(row.cells) and row.line >= (header or 0)), notify)
    head = list(islice(remaining, _SAMPLE_ROWS))
    if header and (not head or head[0].line != header):
        raise InputError(Keyword("header", header), " names a line that is empty or not there")
    if not head:
        raise InputError("the file is empty")
    check_shape(1, max(row.reach for row in head))
    known = set(map(fold, expected))
    start, has_header = (0, header > 0) if header is not None else _find_start(head, known)
    if start:
        notify(Message(f"Skipped {count_of(start, 'title row')} above line {head[start].line}", _SEE_HEADER))
    first, body = head[start], chain(head[start + has_header :], remaining)
    if has_header:
        if header is None and _is_guess(first, head[start + 1 :], known):
            notify(Doubt(f"line {first.line} is taken for the column names; ", _IF_DATA))
        return _gather(_names(first, head[start + 1 :]), first, _without_repeats(body, first, notify))
    used = [
        any(place < len(row.cells) and row.cells[place] for row in head[start:])
        for place in range(len(first.cells))
    ]
    names = [f"x{count - 1}" if is_used else "" for is_used, count in zip(used, np.cumsum(used), strict=True)]
    notify(Message(f"Line {first.line} holds data, so the columns are called x0, x1 and so on", _SEE_HEADER))
    return replace(_gather(names, first, body), has_header=False)


def _without_notes(rows: Iterable[Row], notify: Notify) -> Iterator[Row]:
    """Notes are the last rows, if an empty one parts them from the table and each is one cell of text."""
    notes: list[Row] = []
    above = Row(0, [])
    for row in rows:
        is_apart = notes or (row.line > above.line + 1 and above.filled > 1)
        if is_apart and row.filled == 1 and not is_value("".join(row.cells)) and len(notes) < _MOST_NOTES:
            notes.append(row)
        else:
            yield from (*notes, row)
            notes.clear()
        above = row
    if notes:
        notify(f"Skipped {count_of(len(notes), 'note')} below the table, from line {notes[0].line} on.")


def _find_start(head: list[Row], expected: set[str]) -> tuple[int, bool]:
    """The position of the table's first row, and whether it is a header."""
    lower_half = head[len(head) // 2 :]
    filled, reach = _usual(row.filled for row in lower_half), _usual(row.reach for row in lower_half)
    fits = [row.reach >= reach and row.filled + (not row.cells[0]) >= filled for row in head]
    start = fits.index(True) if any(fits) else 0
    verdict = _is_header(head[start], head[start + 1 :], expected)
    # A header, or a first row of data, may have gaps. Only a lone word is surely a title.
    while not verdict and start and (head[start - 1].filled > 1 or any(map(is_value, head[start - 1].cells))):
        start -= 1
        verdict = _is_header(head[start], head[start + 1 :], expected)
    line = head[start].line
    if verdict is None:
        if_names = Message("if it is names, give ", Keyword("header", line))
        raise InputError(f"line {line} could be column names or data; ", if_names, ", and ", _IF_DATA)
    if not _names_any(head[start], [], expected):
        for position, row in enumerate(head[start + 1 : start + 3], start + 1):
            if _could_be_names(row, head[position + 1 :], expected):
                raise InputError(f"the names could be on line {line} or {row.line}; say which with ", HEADER)
    return start, verdict


def _usual(counts: Iterable[int]) -> int:
    return max(Counter(counts).items(), key=lambda item: item[::-1])[0]


def _cells_below(below: list[Row], place: int) -> list[str]:
    return [row.cells[place] for row in below if place < len(row.cells) and not is_filler(row.cells[place])]


def _names_any(row: Row, below: list[Row], expected: set[str]) -> bool:
    others = [other for other in below if other.cells != row.cells]
    return any(
        fold(cell) in expected and cell not in _cells_below(others, place)
        for place, cell in enumerate(row.cells)
    )


def _could_be_names(row: Row, below: list[Row], expected: set[str]) -> bool:
    """For a row under the likely header: it has an expected name, or is new to columns that all repeat."""
    if not below or any(map(is_value, row.cells)):
        return False
    columns = ((cell, _cells_below(below, place)) for place, cell in enumerate(row.cells))
    all_new = all(
        cell and cell not in cells and 0 < 2 * len(set(cells)) <= len(cells) for cell, cells in columns
    )
    return (all_new and len(row.cells) > 1) or _names_any(row, below, expected)


def _signs(row: Row, below: list[Row]) -> Counter[str]:
    """Compare each cell with those under it."""
    signs = Counter[str]()
    places = range(len(row.cells))
    for place in {*places[:_SAMPLE_COLUMNS], places[-1]}:
        cell, cells = row.cells[place], _cells_below(below, place)
        if is_filler(cell):
            continue
        if 2 * sum(map(is_value, cells[:20])) >= len(cells[:20]) and (cells or is_value(cell)):
            signs["value over values" if is_value(cell) else "word over values"] += 1
        elif cell in cells:
            signs["word that recurs"] += 1
        elif cells and 2 * len(set(cells)) <= len(cells):
            signs["word over other categories"] += 1
    return signs


def _is_guess(header: Row, below: list[Row], expected: set[str]) -> bool:
    """Whether the header could as well be one more row of a table of words."""
    signs = _signs(header, below)
    is_clear = signs["word over other categories"] and not signs["word that recurs"]
    return not (is_clear or signs["word over values"] or _names_any(header, below, expected))


def _is_header(row: Row, below: list[Row], expected: set[str]) -> bool | None:
    """None if the signs disagree."""
    if _names_any(row, below, expected):
        return True
    signs, places = _signs(row, below), range(len(row.cells))
    for_names = signs["word over values"] + signs["word over other categories"]
    if signs["word over values"] > signs["value over values"] and for_names > signs["word that recurs"]:
        return True
    if not signs["value over values"] and for_names >= 3 * signs["word that recurs"]:
        return True
    is_numbered = len(row.cells) > 2 and row.cells == [str(place) for place in places]  # as pandas does
    has_index_corner = not row.cells[0] and row.cells[1:] == [str(place) for place in places[:-1]]
    return None if for_names or is_numbered or has_index_corner else False


def _names(header: Row, below: list[Row]) -> list[str]:
    names = [re.sub(r"\s*\n\s*", " ", unicodedata.normalize("NFC", cell)) for cell in header.cells]
    # R leaves out the name above its row numbers. The other reading is decimal commas without quotes.
    numbered = (row.reach == len(names) + 1 and row.cells[0] == str(n) for n, row in enumerate(below, 1))
    return ["", *names] if len(below) > 9 and all(numbered) else names


def _without_repeats(body: Iterable[Row], header: Row, notify: Notify) -> Iterator[Row]:
    repeats = []
    for row in body:
        if row.cells == header.cells and not all(map(is_value, row.cells)):
            repeats.append(str(row.line))
        else:
            yield row
    if repeats:
        notify(f"Skipped the repeats of the header, on line {listing(repeats)}.")


def _gather(names: list[str], first: Row, body: Iterable[Row]) -> Cells:
    width, rows = len(names), iter(body)
    needed = Row(first.line, names).reach
    pieces: list[list[str]] = [[] for _ in names]
    lines: list[int] = []
    while batch := list(islice(rows, _BATCH_CELLS // width + 1)):
        for row in batch:
            if len(row.cells) != width:
                _fit(row, first, needed, width)
        lines += [row.line for row in batch]
        check_shape(len(lines), needed)
        for piece, cells in zip(pieces, zip(*(row.cells for row in batch), strict=True), strict=True):
            piece.append(SEPARATOR.join(cells))
    if not lines:
        raise InputError(f"there are no rows below the header on line {first.line}")
    columns = [Column(name, SEPARATOR.join(pieces.pop())) for name in reversed(names)]
    return Cells(tuple(reversed(columns)), len(lines), np.array(lines))


def _fit(row: Row, first: Row, needed: int, width: int) -> None:
    """Pad or trim the empty cells at the end of a row."""
    if len(row.cells) < needed or row.reach > width:
        raise InputError(
            f"line {row.line} has {count_of(len(row.cells), 'cell')}, but line {first.line} has {needed}; "
            "correct or remove the line, put quotes around cells that hold the delimiter, or give ",
            Message(Keyword("delimiter"), " or ", HEADER),
        )
    row.cells[:] = (row.cells + [""] * width)[:width]
