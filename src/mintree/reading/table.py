"""A table as it was found: its columns, and where each row came from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mintree.data.notation.words import fold
from mintree.errors import InputError
from mintree.reading.column import Column
from mintree.wording import Notice, Notify, listing


@dataclass(frozen=True, eq=False)
class Cells:
    columns: tuple[Column, ...]
    row_count: int
    lines: NDArray[np.int64] | None = None  # each row's line in its file
    delimiter: str | None = None  # a hint at the decimal mark, where the numbers give none
    has_header: bool = True  # else the names x0, x1 and so on only tell positions
    target: str | None = None  # the class column, if the source names it
    weights: str | None = None
    is_chosen: bool = False  # someone chose its columns as features, so none is left out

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

    def take(self, rows: NDArray[np.intp]) -> Self:
        lines = None if self.lines is None else self.lines[rows]
        return replace(self.holding(c.take(rows) for c in self.columns), row_count=len(rows), lines=lines)

    def with_distinct_names(self, notify: Notify) -> Self:
        """Call an unnamed column x and its position, and number the repeats of a name."""
        taken, uses, columns = {column.name for column in self.columns}, Counter[str](), []
        for position, column in enumerate(self.columns):
            name = stem = column.name or f"x{position}"
            if uses[stem] or not column.name:
                numbered = (f"{stem}.{number}" for number in count(max(uses[stem], 1)))
                name = next(free for free in chain([stem], numbered) if free not in taken)
                fault = f"repeats the name {stem!r}" if column.name else "has no name"
                notify(Notice(f"Column {position + 1} {fault}, and is called {name!r}."))
            taken.add(name)
            uses[stem] += 1
            columns.append(replace(column, name=name))
        return replace(self, columns=tuple(columns))
