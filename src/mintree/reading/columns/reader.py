"""What the readers of all kinds of column share: their result, their settings, and their way to refuse."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Kind
from mintree.errors import InputError
from mintree.reading.column import SEPARATOR, Column
from mintree.reading.notation.numerals import are_numbers, proven_marks
from mintree.reading.notation.words import is_filler
from mintree.reading.options import AS_CATEGORIES, DateOrder, DecimalMark, Notify, ReadOptions, TreeOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Message, Part


@dataclass(frozen=True, eq=False)
class Typed:
    column: Column
    kind: Kind
    values: NDArray[np.float64]  # NaN where missing; for any categories, positions in `categories`
    categories: tuple[str, ...] = ()
    date_order: DateOrder | None = None  # if the dates needed one
    origin: int | None = None  # as in Feature

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        return ~np.isfinite(self.values)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {category: position for position, category in enumerate(self.categories)}

    def by_spelling(self) -> dict[str, float]:
        spellings, positions = self.column.factors
        values = np.empty(len(spellings))
        values[positions] = self.values
        return dict(zip(spellings, values.tolist(), strict=True))

    def merged_spellings(self) -> list[tuple[str, str]]:
        """Pairs of different cells that were read as one value."""
        first: dict[float, str] = {}
        pairs = ((first.setdefault(value, cell), cell) for cell, value in self.by_spelling().items())
        return [(one, other) for one, other in pairs if one != other]


class Unfit(InputError):
    """The cells are not all of the kind that was tried, or would lose something as such."""


class ColumnReader:
    def __init__(self, table: Cells, options: ReadOptions, notify: Notify) -> None:
        self.table, self.options, self.notify = table, options, notify
        self.is_for_tree = isinstance(options, TreeOptions)  # then reading it as categories is no way out

    @cached_property
    def proven_marks(self) -> set[DecimalMark]:
        """The decimal marks that any column of written numbers proves."""
        written = [c for c in self.table.columns if c.is_written and c.stored is None and not c.categorical]
        numeric = [column for column in written if are_numbers(column.start, share=0.9)]
        return {mark for column in numeric for mark in proven_marks(SEPARATOR.join(column.cells()))}

    @cached_property
    def has_commas(self) -> bool:
        return any("," in "".join(c.spellings) for c in self.table.columns if c.numbers is None)

    def check(self, column: Column) -> None:
        if column.fault:
            raise InputError(f"column {column.name!r}: ", column.fault)

    def refuse(self, column: Column, cell: str, *fault: Part, kind: type[InputError] = Unfit) -> NoReturn:
        raise kind(f"{self.table.place(column.cells().index(cell), column)}: {cell[:80]!r} ", *fault)

    def refuse_stray(self, column: Column, cell: str, wanted: str, advice: Part | None = None) -> NoReturn:
        advice = advice or self._advice_on_line(column, cell)
        fixes = Message("correct the cell", *((", or ", advice) if advice else ()))
        if self.is_for_tree:
            self.refuse(column, cell, f"is not {wanted}, which the tree needs; ", fixes)
        fault = f"is not {wanted}, unlike the rest of the column; "
        self.refuse(column, cell, fault, fixes, ", or ", AS_CATEGORIES)

    def refuse_missing(self, typed: Typed, advice: Part) -> NoReturn:
        row, count = int(typed.missing.argmax()), int(typed.missing.sum())
        cell = typed.column.cell(row)
        infinite = np.isinf(typed.values[row]) or re.search("inf|∞", cell, re.IGNORECASE)
        fault = f"{cell!r} is infinite" if infinite else f"the value is missing{f' ({cell!r})' * bool(cell)}"
        if typed.kind == "category" and cell and not (typed.column.categorical or self.is_for_tree):
            advice = Message(advice, f"; if {cell!r} is a category, ", AS_CATEGORIES)
        if row == 0 and self._begins_with_gaps() and (on_line := self._advice_on_line(typed.column, cell)):
            advice = Message(advice, "; or ", on_line)
        more = f", as in {count - 1:,} more of its rows" if count > 1 else ""
        raise InputError(f"{self.table.place(row, typed.column)}: {fault}{more}; ", advice)

    def _begins_with_gaps(self) -> bool:
        """Whether the first row is mostly empty, as a line of units is."""
        return 2 * sum(is_filler(column.start[0]) for column in self.table.columns) > len(self.table.columns)

    def _advice_on_line(self, column: Column, cell: str) -> Part | None:
        """Perhaps the cell's whole line is no row."""
        if (lines := self.table.lines) is None or column.declared == "number":
            return None
        row = column.cells().index(cell)
        if self.table.delimiter and self.table.columns[0].cell(row).startswith(("#", "%", "//")):
            return Message("name the sign that begins comment lines in ", Keyword("comment"))
        if row:
            return None
        if not self.table.has_header:
            return Message("give ", Keyword("header", int(lines[0])), " if that line holds the names")
        rows = (self.options.header_rows or 1) + 1
        return Message(
            Message("give ", Keyword("header_rows", rows), " if that line belongs to the header"),
            Message(" (", Keyword("header", int(lines[0])), " if it holds the names)"),
        )


def give(name: str, *values: str) -> Message:
    ways = [part for value in values or [None] for part in (" or ", Keyword(name, value))]
    conversion = "with pandas.to_datetime" if name == "dates" else "to numbers"
    return Message("give ", *ways[1:], in_python=f"convert the column {conversion}")
