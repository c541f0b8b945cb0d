"""What the readers of all kinds of column share: their result, their settings, and their way to refuse."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import DecimalMark, Kind, Notation
from mintree.data.notation.numerals import are_numbers, is_number, proven_marks
from mintree.data.notation.words import ERRORS, MISSING, OLD_MISSING, is_filler
from mintree.errors import Doubt, InputError
from mintree.reading.column import SEPARATOR, Column
from mintree.reading.options import AS_CATEGORIES, ReadOptions, TreeOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Message, Notify, Part

_FEW_STRAYS = 3  # different words among numbers, which may all mean "missing"
_FEW_CODES = 10  # different numbers, which may be codes for categories


@dataclass(frozen=True, eq=False)
class Typed:
    column: Column
    kind: Kind
    values: NDArray[np.float64]  # NaN where missing; for any categories, positions in `categories`
    categories: tuple[str, ...] = ()
    notation: Notation = field(default_factory=Notation)
    origin: int | None = None  # as in Feature

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        return ~np.isfinite(self.values)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {category: position for position, category in enumerate(self.categories)}

    def merged_spellings(self) -> list[tuple[str, str]]:
        """Pairs of different cells that were read as one value."""
        spellings, positions = self.column.factors
        values = np.empty(len(spellings))
        values[positions] = self.values
        first: dict[float, str] = {}
        pairs = zip(map(first.setdefault, values.tolist(), spellings), spellings, strict=True)
        return [(one, other) for one, other in pairs if one != other]


class Unfit(Doubt):
    """The cells are not all of the kind that was tried, or would lose something as such."""


class ColumnReader:
    def __init__(self, table: Cells, options: ReadOptions, notify: Notify) -> None:
        self.table, self.options, self.notify = table, options, notify
        self.is_for_tree = isinstance(options, TreeOptions)  # then reading it as categories is no way out
        self.notation = Notation()  # for a tree: that of the column at hand, in training
        self.numeric_target: str | None = None  # that column's name, as it cannot be categories either
        self.missing_words = MISSING if options.is_current else OLD_MISSING

    @property
    def na_values(self) -> tuple[str, ...]:
        """The cells that the user calls missing."""
        given = (cell.strip() for entry in self.options.na_values for cell in entry.split(","))
        return tuple(dict.fromkeys((*self.notation.missing, *given)))

    @cached_property
    def proven_marks(self) -> set[DecimalMark]:
        """The decimal marks that any column of written numbers proves."""
        written = [c for c in self.table.columns if c.is_written and c.stored is None and not c.categorical]
        numeric = [column for column in written if are_numbers(column.start, share=0.9)]
        return {mark for column in numeric for mark in proven_marks(SEPARATOR.join(column.cells()))}

    @cached_property
    def has_commas(self) -> bool:
        return any("," in "".join(c.spellings) for c in self.table.columns if c.numbers is None)

    def place(self, column: Column, cell: str) -> str:
        return f"{self.table.place(column.cells().index(cell), column)}: {cell[:80]!r}"

    def _must_fit(self, column: Column) -> bool:
        return self.is_for_tree or column.name == self.numeric_target

    def refuse_unfit(self, column: Column, cell: str, *fault: Part) -> NoReturn:
        if self._must_fit(column):
            raise InputError(self.place(column, cell), " ", *fault)
        way = "drop" if len(column.spellings) > max(_FEW_CODES, self.table.row_count / 2) else "categorical"
        raise Unfit(self.place(column, cell), " ", *fault, ", or ", AS_CATEGORIES, **{way: (column.name,)})

    def refuse_stray(self, column: Column, strays: list[str], wanted: str, advice: Part = "") -> NoReturn:
        whose = "which the tree needs" if self._must_fit(column) else "unlike the rest of the column"
        fault = f"is not {wanted}, {whose}; correct the cell"
        if column.name == self.numeric_target and not any(map(is_number, column.spellings)):
            raise InputError(
                self.place(column, strays[0]), " is text, but the loss needs a number to predict"
            )
        on_line = self._advice_on_line(column, strays[0])
        if on_line and ("comment" in on_line[1] or "header" in on_line[1] or self._begins_with_words()):
            raise Unfit(self.place(column, strays[0]), f" {fault}, or ", on_line[0], **on_line[1])
        if len(strays) <= _FEW_STRAYS and "," not in "".join(strays):
            ways = [" ", fault, ", or make it a missing value with ", Keyword("na_values")]
            ways += [] if self._must_fit(column) else [", or ", AS_CATEGORIES]
            is_code = len(column.spellings) <= _FEW_CODES and not self._must_fit(column)  # as 2, 4, more
            way = {"categorical": (column.name,)} if is_code else {"na_values": tuple(strays)}
            raise Unfit(self.place(column, strays[0]), *ways, **way)
        self.refuse_unfit(column, strays[0], fault, Message(", or ", advice) if advice else "")

    def missing_doubt(self, typed: Typed, advice: Part, **settings: Any) -> Doubt:
        row, count = int(typed.missing.argmax()), int(typed.missing.sum())
        cell = typed.column.cell(row)
        infinite = np.isinf(typed.values[row]) or re.search("inf|∞", cell, re.IGNORECASE)
        shown = f" ({cell!r})" if cell else ""
        fault = f"{cell!r} is infinite" if infinite else f"the value is missing{shown}"
        is_word = cell in MISSING - ERRORS and cell and not (typed.column.categorical or self.is_for_tree)
        if typed.kind == "category" and is_word:
            advice = Message(advice, f"; if {cell!r} is a category, ", AS_CATEGORIES)
        if row == 0 and self._begins_with_words() and (on_line := self._advice_on_line(typed.column, cell)):
            advice, settings = Message(on_line[0], "; or else ", advice), on_line[1]
        more = f", as in {count - 1:,} more of its rows" if count > 1 else ""
        return Doubt(f"{self.table.place(row, typed.column)}: {fault}{more}; ", advice, **settings)

    def _begins_with_words(self) -> bool:
        """Whether the first row has no number, or is mostly empty, as a line of units is."""
        cells = [column.start[0] for column in self.table.columns]
        has_numbers = any(are_numbers(column.start, share=0.5) for column in self.table.columns)
        if any(c.start[0] and c.start[0] in c.start[1:] for c in self.table.columns):
            return False
        return 2 * sum(map(is_filler, cells)) > len(cells) or (has_numbers and not are_numbers(cells, 1e-9))

    def _advice_on_line(self, column: Column, cell: str) -> tuple[Part, dict[str, Any]] | None:
        """Perhaps the cell's whole line is no row. The advice comes in words, and as settings."""
        if (lines := self.table.lines) is None or column.declared == "number":
            return None
        row = column.cells().index(cell)
        if self.table.delimiter and (sign := re.match("#(?![A-Z])|%|//", self.table.columns[0].cell(row))):
            return Message("skip comment lines with ", Keyword("comment", sign[0])), {"comment": sign[0]}
        if row:
            return None
        as_names = Message(Keyword("header", int(lines[0])), " if that line holds the names")
        if not self.table.has_header:
            return Message("give ", as_names), {"header": int(lines[0])}
        rows = (self.options.header_rows or 1) + 1
        in_header = Message("give ", Keyword("header_rows", rows), " if that line belongs to the header")
        return Message(in_header, " (", as_names, ")"), {"header_rows": rows}


def give(name: str, *values: object) -> Message:
    ways = [part for value in values or [None] for part in (" or ", Keyword(name, value))]
    how = {"decimal": "to numbers", "times": "with pandas.to_timedelta"}.get(name, "with pandas.to_datetime")
    return Message("give ", *ways[1:], in_python=f"convert the column {how}")
