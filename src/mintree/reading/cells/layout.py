"""Finds the table among a file's rows: title rows above it, notes below it, and a header or none."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

import numpy as np

from mintree.data.limits import check_shape
from mintree.data.notation.words import fold, is_filler
from mintree.errors import InputError
from mintree.reading.cells import bulk, headers, orange
from mintree.reading.cells.headers import Row, is_value
from mintree.reading.column import Column, joined_columns
from mintree.reading.options import HEADER, HEADER_ROWS, ReadOptions, TreeOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Message, Notify, count_of, listing

_SAMPLE_ROWS, _MOST_NOTES = 100, 20
_SEE_HEADER = Message(" (see ", HEADER, ").")


def tabulate(
    rows: Iterable[Row],
    options: ReadOptions,
    expected: Collection[str],
    notify: Notify,
    tail: bulk.Tail | None = None,
) -> Cells:
    """A row with one of the `expected` names is likely to be the header. `tail` repeats the last rows."""
    header, known = 0 if options.header_rows == 0 else options.header, set(map(fold, expected))
    remaining = _without_notes((row for row in rows if any(row.cells) and row.line >= (header or 0)), notify)
    head = list(islice(remaining, _SAMPLE_ROWS))
    if header and (not head or head[0].line != header):
        raise InputError(Keyword("header", header), " names a line that is empty or not there")
    if not head:
        raise InputError("the file is empty")
    check_shape(1, max(row.reach for row in head))
    facts = orange.facts_in(head) if header != 0 else []
    has_row_names = header != 0 and headers.lacks_corner(head[0], head[1:], options.delimiter)
    if has_row_names:
        head[0].cells.insert(0, "")
    if header is not None or facts or has_row_names:
        start, has_header = 0, header != 0
    elif options.header_rows and not isinstance(options, TreeOptions):
        start, has_header = headers.first_wide(head, options.header_rows), True
    else:
        start, has_header = headers.find_start(head, known, options)
    if start:
        notify(Message(f"Skipped {count_of(start, 'title row')} above line {head[start].line}", _SEE_HEADER))
    first, below = head[start], head[start + 1 if has_header else start :]
    if has_header:
        first, below = (first, below[len(facts) :]) if facts else _parted(first, below, options, notify)
        is_guess = header is None and not (facts or has_row_names or options.header_rows)
        if is_guess and not headers.check_header(first, below, known, options):
            notify(Message(f"line {first.line} is taken for the column names; ", headers.IF_DATA))
    names = _names(first) if has_header else _positions(below, notify)
    body: Iterable[Row] = chain(below, remaining)
    if tail and not (head[-1].line < tail.line and tail.continues(first.cells)):
        tail = None
    if tail:
        body = takewhile(lambda row: row.line < tail.line, body)
    table = _gather(names, first, _without_repeats(body, first, notify) if has_header else body)
    table = replace(tail.below(table) if tail else table, has_header=has_header)
    if has_row_names:
        table = table.holding([replace(table.columns[0], declared="index"), *table.columns[1:]])
    _refuse_second_table(table)
    return orange.applied(table, facts, options, notify) if has_header else table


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


def _parted(top: Row, below: list[Row], options: ReadOptions, notify: Notify) -> tuple[Row, list[Row]]:
    """The line of names, which is the fullest of the header, and the rows below the header."""
    more = (options.header_rows or 1) - 1
    lower = [row for row in below[:more] if row.line < below[0].line + more]
    if isinstance(options, TreeOptions):  # this table may lack the line of units that the tree's own had
        lower = list(takewhile(lambda row: not headers.looks_like_data(row, below[more:]), lower))
    names = top if options.header else max([top, *lower], key=lambda row: row.filled_as_header)
    if skipped := [row for row in (top, *lower) if row is not names]:
        lines = listing(str(row.line) for row in skipped)
        notify(Message(f"line {lines} is skipped as part of the header (see ", HEADER_ROWS, ")"))
    return names, below[len(lower) :]


def _names(header: Row) -> list[str]:
    return [re.sub(r"\s*\n\s*", " ", unicodedata.normalize("NFC", cell)) for cell in header.cells]


def _positions(rows: list[Row], notify: Notify) -> list[str]:
    used = [any(n < len(row.cells) and row.cells[n] for row in rows) for n in range(len(rows[0].cells))]
    notify(Message(f"Line {rows[0].line} holds data, so the columns are x0, x1 and so on", _SEE_HEADER))
    return [f"x{count - 1}" if is_used else "" for is_used, count in zip(used, np.cumsum(used), strict=True)]


def _without_repeats(body: Iterable[Row], header: Row, notify: Notify) -> Iterator[Row]:
    repeats = []
    for row in body:
        if not headers.repeats(row, header) or all(map(is_value, row.cells)):
            yield row
        elif [*map(fold, row.cells)] == [*map(fold, header.cells)]:
            repeats.append(str(row.line))
        else:
            raise InputError(
                f"line {row.line} begins a second table, with other names than line {header.line}"
            )
    if repeats:
        notify(f"Skipped the repeats of the header, on line {listing(repeats)}.")


def _gather(names: list[str], first: Row, body: Iterable[Row]) -> Cells:
    width, needed = len(names), Row(first.line, names).reach
    lines: list[int] = []

    def fitted() -> Iterator[list[str]]:
        for row in body:
            if len(row.cells) != width:
                _fit(row, first, needed, width)
            lines.append(row.line)
            if len(lines) % 1000 == 0:
                check_shape(len(lines), needed)
            yield row.cells

    columns = tuple(map(Column, names, joined_columns(fitted(), width)))
    if not lines:
        raise InputError(f"there are no rows below the header on line {first.line}")
    check_shape(len(lines), needed)
    return Cells(columns, len(lines), np.array(lines))


def _fit(row: Row, first: Row, needed: int, width: int) -> None:
    """Pad or trim the empty cells at the end of a row."""
    if len(row.cells) < needed or row.reach > width:
        raise InputError(
            f"line {row.line} has {count_of(len(row.cells), 'cell')}, but line {first.line} has {needed}; "
            "correct or remove the line, put quotes around cells that hold the delimiter, or give ",
            Message(Keyword("delimiter"), " or ", HEADER),
        )
    row.cells[:] = (row.cells + [""] * width)[:width]


def _refuse_second_table(table: Cells) -> None:
    """Its header would follow an empty line, with a word in each column that comes nowhere else in it."""
    assert table.lines is not None
    gaps = np.flatnonzero(np.diff(table.lines[:-1]) > 1) + 1
    rows = gaps[gaps > 1]
    columns = [column for column in table.columns if column.name]
    if len(gaps) > table.row_count / 3 or len(columns) < 2:  # the lines are just spaced out
        return
    if len(rows):  # a lone cell is its title
        rows = rows + np.all([c.looked_up({"": 0})[rows] == 0 for c in columns[1:]], axis=0)
    for column in columns:
        if not len(rows):
            return
        spellings, positions = column.factors
        rows = rows[np.bincount(positions)[positions[rows]] == 1]
        rows = rows[[not (is_value(cell := spellings[n]) or is_filler(cell)) for n in positions[rows]]]
    # Cells are numbered as they come, so the new one of this row is numbered lower if any above it recurs.
    for row in rows:
        signs = (c.factors[1][row] < row or is_value(c.cell(0)) or c.cell(row) == c.name for c in columns)
        if row not in gaps or any(signs):
            raise InputError(
                f"line {table.lines[row]} seems to begin a second table; give each table a file of its own "
                "or, if that line is data, remove the empty line above it"
            )
