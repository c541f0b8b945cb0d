"""Tells the header from titles and from data, by comparing a row with those below it."""

from collections import Counter
from itertools import filterfalse, islice, pairwise
from statistics import multimode
from typing import NamedTuple

from mintree.data.notation.dates import is_date
from mintree.data.notation.numerals import is_number
from mintree.data.notation.times import is_time
from mintree.data.notation.words import fold, is_filler
from mintree.errors import Doubt
from mintree.reading.options import HEADER, ReadOptions
from mintree.wording import Keyword, Message

_SAMPLE_COLUMNS = 100
_MOST_FILES = 5  # that begin within the first rows
_REPEATED_NAMES = 0.6  # the share of a header's names that a repeat of it has
IF_DATA = Message("if it is data, give ", Keyword("header", 0))


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the spaces around them

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def filled_as_header(self) -> int:
        """A header may leave its first cell empty, above the names of the rows."""
        return self.filled if self.cells[0] else self.filled + 1

    @property
    def reach(self) -> int:
        """The number of cells, without the empty ones at the end."""
        return next((len(self.cells) - back for back, cell in enumerate(reversed(self.cells)) if cell), 0)


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell) or is_time(cell)


def _first_full(head: list[Row]) -> int:
    """The position of the first row that is as wide and as full as most of the lower rows are."""
    lower_half = head[len(head) // 2 :]
    filled, reach = max(multimode(x.filled for x in lower_half)), max(multimode(x.reach for x in lower_half))
    fits = [row.reach >= reach and row.filled_as_header >= filled for row in head]
    return fits.index(True) if any(fits) else 0


def first_wide(head: list[Row], rows: int) -> int:
    """Where a header of that many rows begins. Its upper lines may have gaps, or be a single word."""
    start = full = _first_full(head)
    while start and head[start - 1].line == head[start].line - 1:
        ends_in_data = any(any(map(is_value, row.cells)) for row in head[start + rows - 1 : start + rows])
        if not ends_in_data and (head[start - 1].filled == 1 or start + rows - 1 == full):
            break
        start -= 1
    return start


def find_start(head: list[Row], expected: set[str], options: ReadOptions) -> tuple[int, bool]:
    """The position of the table's first row, and whether it is a header."""
    start = _first_full(head)
    below = _surely_rows(head[start + 1 :])
    others = [row for row in below if not repeats(row, head[start])]
    # Files that were joined repeat their header now and then. A row of data that recurs does so more often.
    is_joined = options.is_current and len(below) - len(others) < min(_MOST_FILES, len(head) / 3 - 1)
    verdict = _is_header(head[start], others if is_joined else below, expected)
    # A header, or a first row of data, may have gaps. Only a lone word is surely a title.
    while not verdict and start and (head[start - 1].filled > 1 or any(map(is_value, head[start - 1].cells))):
        start -= 1
        verdict = _is_header(head[start], head[start + 1 :], expected)
    line = head[start].line
    if verdict is None:
        raise _names_or_data(line)
    if not (options.header_rows or _names_any(head[start], [], expected)):
        for position, row in enumerate(head[start + 1 : start + 3], start + 1):
            if _could_be_names(row, head[start + 1 : position] + head[position + 1 :], expected):
                fault = f"the column names could be on line {line} or {row.line}; say which with "
                skip = Message(", or skip the lower one with ", Keyword("header_rows", 2))
                raise Doubt(fault, HEADER, skip, header=row.line)
    return start, verdict


def repeats(row: Row, header: Row) -> bool:
    """Whether most of the row's cells are the header's names, in any order."""
    if row.cells[0].lower() != header.cells[0].lower() and row.cells[-1] not in header.cells:
        return False  # the quick test
    cells, names = ([*map(str.lower, one.cells)] for one in (row, header))
    shared = sum(not is_value(cell) for cell in {*cells} & {*names} - {""})
    return cells == names or shared >= max(2, _REPEATED_NAMES * header.filled)


def _names_or_data(line: int) -> Doubt:
    if_names = Message("if it is names, give ", Keyword("header", line))
    return Doubt(f"line {line} could be column names or data; ", if_names, ", and ", IF_DATA, header=line)


def _surely_rows(below: list[Row]) -> list[Row]:
    """Without those after a rare empty line: they may head a second table, and repeat some of the names."""
    joined = below[:1] + [row for above, row in pairwise(below) if row.line == above.line + 1]
    return joined if 3 * len(joined) >= 2 * len(below) else below


def _cells_below(below: list[Row], place: int, most: int | None = None) -> list[str]:
    cells = (row.cells[place] for row in below if place < len(row.cells))
    return list(islice(filterfalse(is_filler, cells), most))


def _names_any(row: Row, below: list[Row], expected: set[str]) -> bool:
    others = [other for other in below if other.cells != row.cells]
    return any(fold(x) in expected and x not in _cells_below(others, n) for n, x in enumerate(row.cells))


def _could_be_names(row: Row, below: list[Row], expected: set[str]) -> bool:
    """For a row under the likely header: it has an expected name, or is new to columns that all repeat."""
    if not below or any(map(is_value, row.cells)):
        return False
    columns = ((cell, _cells_below(below, place)) for place, cell in enumerate(row.cells))
    all_new = all(x and x not in cells and 0 < 2 * len(set(cells)) <= len(cells) for x, cells in columns)
    return (all_new and len(row.cells) > 1) or _names_any(row, below, expected)


def _signs(row: Row, below: list[Row]) -> Counter[str]:
    """Compare each cell with those under it."""
    signs = Counter[str]()
    places = range(len(row.cells))
    for place in {*places[:_SAMPLE_COLUMNS], places[-1]}:
        cell, first = row.cells[place], _cells_below(below, place, most=20)
        if is_filler(cell):
            continue
        if 2 * sum(map(is_value, first)) >= len(first) and (first or is_value(cell)):
            signs["value over values" if is_value(cell) else "word over values"] += 1
        elif cell in (cells := _cells_below(below, place)):
            signs["word that recurs"] += 1
        elif cells and 2 * len(set(cells)) <= len(cells):
            signs["word over other categories"] += 1
    return signs


def check_header(header: Row, below: list[Row], expected: set[str], options: ReadOptions) -> bool:
    """Above words alone, a header could as well be one more row of them. True if it surely is not."""
    below = [row for row in below if not repeats(row, header)]
    signs = _signs(header, below)
    if not below or signs["word over values"] or _names_any(header, below, expected):
        return True
    if options.is_current and (signs["word that recurs"] or not signs["word over other categories"]):
        raise _names_or_data(header.line)
    return False


def looks_like_data(row: Row, below: list[Row]) -> bool:
    return any(map(is_value, row.cells)) or bool(_signs(row, below)["word that recurs"])


def lacks_corner(header: Row, below: list[Row], delimiter: str | None) -> bool:
    """R writes no name above its row names. Among commas, a comma in an unquoted cell would look the same."""
    if len(header.cells) < 2 or not below or any(map(is_value, header.cells)):
        return False
    names = [row.cells[0] for row in below]
    if len(set(names)) < len(names) or any(len(row.cells) != len(header.cells) + 1 for row in below):
        return False
    if not any(row.cells[-1] for row in below):
        return False  # each row just ends in a delimiter
    if all(map(str.isdigit, names)):
        return delimiter != "," or (len(names) > 9 and names == [str(n + 1) for n in range(len(names))])
    if delimiter == ",":
        return False
    signs = _signs(below[0], below[1:])  # or else this is a title, and the header comes next
    is_data = signs["value over values"] or signs["word that recurs"]
    return bool(is_data) and not signs["word over values"] and not any(map(is_value, names))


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
