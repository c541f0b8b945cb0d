"""A table as it was found: named columns of cells, whose meaning is not settled yet."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import chain, count
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mintree.errors import InputError
from mintree.reading.options import Doubt, Notify

SEPARATOR = "\0"
EXACT_INTEGERS = 2**53  # from here on, float64 skips whole numbers
MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
# These may be categories, so they mean "missing" only among numbers and dates.
_FILLERS = {"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "nat", "n.a.", "\\n"}
_FILLERS |= {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "∞", "-∞"}
_FILLERS |= {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "nan")}
_FILLERS |= {word.lower() for word in MISSING}


def is_filler(cell: str) -> bool:
    """Whether the cell stands where a finite number or a date is lacking."""
    return cell.lower() in _FILLERS


def fold(name: str) -> str:
    """What is left of a name without its letter case and spaces, even those of no width."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in letters if not c.isspace() and unicodedata.category(c) != "Cf")


def cell_text(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value).replace(SEPARATOR, "").strip()


def listing(words: Iterable[str], most: int = 8) -> str:
    items = list(words)
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # Text cells are joined by SEPARATOR: as separate strings they would take four times the memory.
    content: str | NDArray[np.float64]
    categorical: bool = False  # declared so by the user, or by the column's type
    stored: NDArray[np.float64] | None = None  # for the text cells that the source held as numbers; else NaN

    @classmethod
    def from_values(cls, name: str, values: Sequence[object]) -> Self:
        """From typed cells, with None for an empty one."""
        numbers = [value if _is_exact_number(value) else None for value in values]
        stored = np.array(numbers, dtype=np.float64)
        if all(number is value for number, value in zip(numbers, values, strict=True)):
            return cls(name, stored)
        text = SEPARATOR.join(map(cell_text, values))
        return cls(name, text, stored=None if np.isnan(stored).all() else stored)

    def cells(self) -> list[str]:
        if isinstance(self.content, str):
            return self.content.split(SEPARATOR)
        return [cell_text(value) for value in self.content.tolist()]

    @property
    def is_empty(self) -> bool:
        if isinstance(self.content, str):
            return not self.content.strip(SEPARATOR)
        return bool(np.isnan(self.content).all())


def _is_exact_number(value: object) -> bool:
    if isinstance(value, Integral):
        return not isinstance(value, bool) and abs(int(value)) < EXACT_INTEGERS
    if isinstance(value, Decimal):  # as databases give them
        return value.is_finite() and abs(value) < EXACT_INTEGERS
    return isinstance(value, Real)


@dataclass(frozen=True, eq=False)
class Cells:
    columns: tuple[Column, ...]
    row_count: int
    lines: NDArray[np.int64] | None = None  # each row's line in its file
    delimiter: str | None = None  # a hint at the decimal mark, where the numbers give none
    has_header: bool = True  # else the names x0, x1 and so on only tell positions

    def place(self, row: int, column: Column) -> str:
        where = f"row {row}" if self.lines is None else f"line {self.lines[row]}"
        return f"{where}, column {column.name!r}"

    def find(self, name: str) -> Column | None:
        """The column of that name or, failing that, the only one that differs from it in case or spaces."""
        found = [column for column in self.columns if column.name == name]
        found = found or [column for column in self.columns if fold(column.name) == fold(name)]
        if len(found) > 1:
            raise InputError(f"{name!r} could be any of the columns {listing(repr(c.name) for c in found)}")
        return found[0] if found else None

    def require(self, name: str, purpose: str) -> Column:
        if column := self.find(name):
            return column
        names = listing((repr(column.name) for column in self.columns), most=20)
        raise InputError(f"there is no column {name!r} {purpose}; the columns are {names}")

    def holding(self, columns: Iterable[Column]) -> Self:
        if not (chosen := tuple(columns)):
            raise InputError("no column is left to cut on")
        return replace(self, columns=chosen)

    def with_distinct_names(self, notify: Notify) -> Self:
        """Call an unnamed column x and its position, and number the repeats of a name."""
        taken, uses, columns = {column.name for column in self.columns}, Counter[str](), []
        for position, column in enumerate(self.columns):
            name = stem = column.name or f"x{position}"
            if uses[stem] or not column.name:
                numbered = (f"{stem}.{number}" for number in count(max(uses[stem], 1)))
                name = next(free for free in chain([stem], numbered) if free not in taken)
                fault = f"repeats the name {stem!r}" if column.name else "has no name"
                notify(Doubt(f"column {position + 1} {fault}, and is called {name!r}"))
            taken.add(name)
            uses[stem] += 1
            columns.append(replace(column, name=name))
        return replace(self, columns=tuple(columns))
