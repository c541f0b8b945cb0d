"""Reads CSV and its kin, whatever the line ends and the delimiter."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from mintree.errors import InputError
from mintree.reading.cells.layout import Row, is_value, tabulate
from mintree.reading.limits import MAX_COLUMNS, check_shape
from mintree.reading.options import Notify, ReadOptions
from mintree.reading.table import SEPARATOR, Cells, fold
from mintree.wording import Keyword

_SAMPLE_LINES = 100


def read_delimited(text: str, options: ReadOptions, expected: Collection[str], notify: Notify) -> Cells:
    check_shape(text.rstrip("\r\n").count("\n") - _SAMPLE_LINES, 1)
    lines = _lines(text)
    sample = list(islice(lines, _SAMPLE_LINES + (options.header or 0)))
    if declared := sample and re.fullmatch(r'"?sep=(.)"?\n', sample[0]):  # Excel's hint
        sample[0] = "\n"
    named = options.delimiter or (declared and declared[1])
    delimiter = _named(named) if named else _delimiter(sample[(options.header or 1) - 1 :], expected)
    table = tabulate(_rows(chain(sample, lines), delimiter), options.header, expected, notify)
    return replace(table, delimiter=delimiter)


def _lines(text: str) -> Iterator[str]:
    for number, found in enumerate(re.finditer(".*\n|.+", text.replace("\r\n", "\n").replace("\r", "\n")), 1):
        if SEPARATOR in (line := found[0]):
            advice = "save the table as CSV, xlsx or Parquet, or give "
            raise InputError(f"line {number} is not text; {advice}", Keyword("encoding"))
        if len(line) > MAX_COLUMNS:  # before the line is split, with room for quotes
            check_shape(1, max(map(line.count, ",;\t|")) // 2)
        yield line.lstrip("\N{BYTE ORDER MARK}").removesuffix("\x1a")  # the second ends files from DOS


def _named(delimiter: str) -> str:
    names = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
    sign = names.get(delimiter, delimiter)
    if len(sign) != 1 or sign in '"\r\n':
        raise InputError(Keyword("delimiter"), f" must be one character, tab or space, not {delimiter!r}")
    return sign


def _delimiter(sample: list[str], expected: Collection[str]) -> str:
    """The sign that gives most lines the same number of cells; of equals, the one that frees most numbers."""
    filled = [line for line in sample if line.strip()]
    if filled and fold(filled[0].strip().strip('"')) in set(map(fold, expected)) - {"target"}:
        return "\t"  # a single column, whose cells may hold commas and spaces
    unquoted = [re.sub('"[^"]*"', "", line) for line in filled[len(filled) // 2 :]]
    signs = "\t;|,"
    # Spaces also occur inside cells, so they count only where nothing else can be the delimiter.
    if 2 * sum(bool(re.search(r"[;|]|(?<![0-9]),|,(?![0-9])", line)) for line in unquoted) < len(unquoted):
        signs += " "
    return max(signs, key=lambda sign: _score(filled, sign))


def _score(sample: list[str], delimiter: str) -> tuple[int, float]:
    rows: list[list[str]] = []
    with suppress(InputError):  # with the wrong delimiter, a cell may be overlong
        rows.extend(row.cells for row in _rows(sample, delimiter, check_quotes=False))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if 2 * widths.total() < len(rows[len(rows) // 2 :]) or not widths:
        return 0, 0
    width, count = widths.most_common(1)[0]
    last = [cell for cells in [cells for cells in rows if len(cells) == width][-5:] for cell in cells[:50]]
    if delimiter == "\t":  # which is hardly ever part of a cell
        return count, 1
    return count, sum(map(is_value, last)) / len(last)


def _rows(lines: Iterable[str], delimiter: str, check_quotes: bool = True) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    taken: list[str] = []  # the lines of the row at hand

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True):
            if check_quotes and len(taken) > 1:  # a stray quote would swallow rows without a word
                next(csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True))
                if delimiter == "\t" and all(line.count("\t") == len(cells) - 1 > 0 for line in taken):
                    raise csv.Error("the cell takes in the next row")  # as two ditto marks would
            yield Row(number, list(map(str.strip, cells)))
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        raise InputError(f"line {number} has a quote that is not closed, or an overlong cell") from error
