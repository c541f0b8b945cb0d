"""Reads CSV and its kin: delimiters, quotes and comment lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from mintree.data.limits import MAX_COLUMNS, check_shape
from mintree.data.notation.words import fold
from mintree.errors import Doubt, InputError
from mintree.reading.cells import bulk
from mintree.reading.cells.headers import Row, is_value
from mintree.reading.cells.layout import tabulate
from mintree.reading.options import ReadOptions
from mintree.reading.table import Cells
from mintree.reading.text import lines_of
from mintree.wording import Keyword, Notify

_SAMPLE_LINES, _HEAD_LINES = 100, 150
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_NAMED |= {"single": "'", "double": '"'}
_COMMENT = re.compile(r"(?:#+|%|//) ")


def read_delimited(utf8: bytes, options: ReadOptions, expected: Collection[str], notify: Notify) -> Cells:
    lines = _lines(utf8, options)
    head = list(islice(lines, _HEAD_LINES + (options.header or 0)))
    if declared := head and re.fullmatch(r'"?sep=(.)"?\n', head[0]):  # Excel's hint
        head[0] = "\n"
    quote = None if options.quote == "none" else _sign("quote", options.quote or '"', "\r\n ")
    sample = [line for line in head[(options.header or 1) - 1 :] if not _is_comment(line, options)]
    del sample[_SAMPLE_LINES:]
    named = options.delimiter or (declared and declared[1])
    delimiter = _sign("delimiter", named or _delimiter(sample, quote, expected), f"\r\n{quote or ''}")
    rows = _rows(chain(head, lines), delimiter, quote, options)
    tail = _tail(utf8, head, delimiter, quote, options)
    if not tail:
        check_shape(utf8.rstrip(b"\r\n").count(b"\n") - _SAMPLE_LINES, 1)
    if options.quote is None and _has_single_quotes(sample, delimiter):
        fault = "some cells are in single quotes; if the quote character is ', give "
        ways = (Keyword("quote", "single"), ", or else ", Keyword("quote", "double"))
        options.doubt(fault, *ways, quote="single")
    # R quotes its row names, which tells them from the whole part of a number with a decimal comma.
    is_quoted = bool(sample) and sample[-1].startswith('"')
    hinted = replace(options, delimiter=None if is_quoted else delimiter)
    try:
        table = tabulate(rows, hinted, expected, notify, tail)
    except InputError as error:
        if options.comment is not None or not (signs := [x[0] for x in sample if x.startswith(("#", "%"))]):
            raise
        hint = f"; if lines that begin with {signs[0]} are comments, name that sign in "
        raise Doubt(error.message, hint, Keyword("comment"), comment=signs[0]) from error
    if options.comment is None:
        _refuse_comments(table)
    return replace(table, delimiter=delimiter)


def _lines(utf8: bytes, options: ReadOptions) -> Iterator[str]:
    for number, line in enumerate(lines_of(utf8), 1):
        if len(line) > MAX_COLUMNS:  # before the line is split, with room for quotes
            check_shape(1, max(map(line.count, ",;\t|")) // 2)
        is_named = number == options.header and _is_comment(line, options)  # as numpy writes its header
        yield line.lstrip().removeprefix(options.comment or "") if is_named else line


def _sign(setting: str, given: str, taken: str) -> str:
    if len(sign := _NAMED.get(given, given)) != 1 or sign in taken:
        names = "single, double or none" if setting == "quote" else "tab or space"
        raise InputError(Keyword(setting), f" must be one character, {names}, not {given!r}")
    return sign


def _is_comment(line: str, options: ReadOptions) -> bool:
    return options.comment not in (None, "", "none") and line.lstrip().startswith(str(options.comment))


def _tail(
    utf8: bytes, head: list[str], delimiter: str, quote: str | None, options: ReadOptions
) -> bulk.Tail | None:
    """The rows below the head, if they are many and can be parted at once."""
    start = sum(map(len, head))
    is_long = len(utf8) - start > bulk.LONG_TEXT
    if not (is_long and delimiter in head[-1] and f"{delimiter}{quote}".isascii()):
        return None
    is_in_cell = quote and "".join(head).count(quote) % 2
    if is_in_cell or (options.comment and utf8.find(options.comment.encode(errors="replace"), start) >= 0):
        return None
    rows = [row.cells for line in head[-20:] for row in _rows([line], delimiter, quote)]
    tail = bulk.Tail(utf8, len(head) + 1, delimiter, quote)
    return tail if tail.read([cells for cells in rows if len(cells) == len(rows[-1])]) else None


def _has_single_quotes(sample: list[str], delimiter: str) -> bool:
    edge = re.escape(delimiter)
    return any(re.search(rf"(?:^|{edge}) *'[^']*' *(?:{edge}|$)", line) for line in sample if '"' not in line)


def _refuse_comments(table: Cells) -> None:
    """A comment with the right number of delimiters would pass for a row."""
    first = table.columns[0]
    if first.numbers is None and (found := [cell for cell in first.spellings if _COMMENT.match(cell)]):
        cells = first.cells()
        if 2 * sum(map(bool, map(_COMMENT.match, cells))) > len(cells):
            return
        place = table.place(cells.index(found[0]), first)
        fault = f"{place}: {found[0][:80]!r} looks like a comment; name the sign that begins such lines in "
        ways = (Keyword("comment"), " or, if it is data, give ", Keyword("comment", "none"))
        raise Doubt(fault, *ways, comment=found[0].split()[0][: 2 if found[0][0] == "/" else 1])


def _delimiter(sample: list[str], quote: str | None, expected: Collection[str]) -> str:
    """The sign that gives most lines the same number of cells; of equals, the one that frees most numbers."""
    filled = [line for line in sample if line.strip()]
    if filled and fold(filled[0].strip().strip('"')) in set(map(fold, expected)) - {"target"}:
        return "\t"  # a single column, whose cells may hold commas and spaces
    unquoted = ["".join(line.split(quote or "\0")[::2]) for line in filled[len(filled) // 2 :]]
    signs = "\t;|,"
    # Spaces also occur inside cells, so they count only where nothing else can be the delimiter.
    if 2 * sum(bool(re.search(r"[;|]|(?<![0-9]),|,(?![0-9])", line)) for line in unquoted) < len(unquoted):
        signs += " "
    return max(signs, key=lambda sign: _score(filled, sign, quote))


def _score(sample: list[str], delimiter: str, quote: str | None) -> tuple[int, float]:
    rows: list[list[str]] = []
    with suppress(InputError):  # with the wrong delimiter, a cell may be overlong
        rows.extend(row.cells for row in _rows(sample, delimiter, quote))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if 2 * widths.total() < len(rows[len(rows) // 2 :]) or not widths:
        return 0, 0
    width, count = widths.most_common(1)[0]
    last = [cell for cells in [cells for cells in rows if len(cells) == width][-5:] for cell in cells[:50]]
    if delimiter == "\t":  # which is hardly ever part of a cell
        return count, 1
    return count, sum(map(is_value, last)) / len(last)


def _rows(
    lines: Iterable[str], delimiter: str, quote: str | None, options: ReadOptions | None = None
) -> Iterator[Row]:
    """Without `options` the lines are a sample, which may end inside a cell."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    taken: list[str] = []  # the lines of the row at hand

    def remembered() -> Iterator[str]:
        for line in lines:
            is_comment = options and options.comment and not taken and _is_comment(line, options)
            taken.append("\n" if is_comment else line)
            yield taken[-1]

    parted = partial(csv.reader, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    number = 1
    try:
        for cells in parted(remembered()):
            if options and len(taken) > 1:  # a stray quote would swallow rows without a word
                next(parted(taken, strict=True))
                if delimiter == "\t" and all(line.count("\t") == len(cells) - 1 > 0 for line in taken):
                    raise csv.Error("the cell takes in the next row")  # as two ditto marks would
            yield Row(number, list(map(str.strip, cells)))
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        fault = f"line {number} has a quote that is not closed, or an overlong cell"
        way = "; if quotes are plain text here, give "
        raise Doubt(fault, way, Keyword("quote", "none"), quote="none") from error
