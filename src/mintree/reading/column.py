"""A column as it was found: a name, and cells whose meaning is not settled yet."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import count, islice
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mintree.data.notation.numerals import EXACT_INTEGERS, SEPARATOR
from mintree.wording import Part

_START_CELLS, END_CELLS = 200, 6  # in the samples from the two ends of a column
_BATCH_CELLS = 50_000


def cell_text(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value).replace(SEPARATOR, "").strip()


def exact_text(value: object) -> str:
    return value.replace(SEPARATOR, "\N{SYMBOL FOR NULL}") if isinstance(value, str) else cell_text(value)


class Bulk(NamedTuple):
    """The text cells of a long column, which become Python's strings only where that is needed."""

    start: list[str]
    cells: Callable[[], Any]  # gives an Arrow array
    numbers: NDArray[np.float64] | None  # read with a decimal point, if each cell is a bare number or empty
    is_padded: Callable[[], bool] | None  # a quick test, which gives False if surely no cell is like 007
    is_whole: bool  # True if surely each number is written in the one plain way, like 7


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # Text cells are joined by SEPARATOR: as separate strings they would take four times the memory.
    content: str | Bulk | NDArray[np.float64]
    categorical: bool = False  # declared so by the user, or by the column's type
    stored: NDArray[np.float64] | None = None  # for the text cells that the source held as numbers; else NaN
    # What the source says that it holds. "aside" is no feature, and "nominal" has the usual missing words.
    declared: Literal["text", "number", "time", "nominal", "index", "aside"] | None = None
    levels: tuple[str, ...] = ()  # the categories from least to greatest, if they have an order
    unit: str = ""  # % if a workbook shows its numbers so
    fault: Part = ""  # why it cannot be read

    @classmethod
    def from_values(cls, name: str, values: Sequence[object], is_typed: bool = False) -> Self:
        """None is an empty cell. Strings of a typed source stay exactly as they are."""
        numbers = [x if not isinstance(x, str) and _is_exact_number(x) else None for x in values]
        stored = np.array(numbers, dtype=np.float64)
        if all(number is value for number, value in zip(numbers, values, strict=True)):
            return cls(name, stored)
        is_text = is_typed and any(isinstance(value, str) for value in values)
        content = SEPARATOR.join(map(exact_text if is_text else cell_text, values))
        column = cls(name, content, declared="text" if is_text else None)
        return column if np.isnan(stored).all() else replace(column, stored=stored)

    @property
    def is_written(self) -> bool:
        return not isinstance(self.content, np.ndarray)

    @property
    def is_spelled(self) -> bool:
        """Whether its cells may tell more than their values do."""
        return self.is_written and not (isinstance(self.content, Bulk) and self.content.is_whole)

    @property
    def numbers(self) -> NDArray[np.float64] | None:
        """The cells as numbers, if they are at hand as such."""
        if isinstance(self.content, str):
            return None
        return self.content.numbers if isinstance(self.content, Bulk) else self.content

    @property
    def is_empty(self) -> bool:
        if isinstance(self.content, np.ndarray):
            return bool(np.isnan(self.content).all())
        return not any(self.start) and self.spellings == [""]

    def cells(self) -> list[str]:
        if isinstance(self.content, str):
            return self.content.split(SEPARATOR)
        if isinstance(self.content, Bulk):
            return self.content.cells().to_pylist()
        return [cell_text(value) for value in self.content.tolist()]

    @cached_property
    def start(self) -> list[str]:
        """The first cells, as a sample."""
        if isinstance(self.content, str):
            return self.content.split(SEPARATOR, _START_CELLS)[:_START_CELLS]
        if isinstance(self.content, Bulk):
            return self.content.start
        return list(map(cell_text, self.content[:_START_CELLS].tolist()))

    @cached_property
    def factors(self) -> tuple[list[str], NDArray[np.integer]]:
        """The different cells in the order in which they come, and each row's position among them."""
        if isinstance(self.content, Bulk):
            coded = self.content.cells().dictionary_encode().combine_chunks()
            return coded.dictionary.to_pylist(), coded.indices.to_numpy()
        return factorized(self.cells())

    @property
    def spellings(self) -> list[str]:
        return self.factors[0]

    def cell(self, row: int) -> str:
        return self.spellings[self.factors[1][row]]

    @cached_property
    def end(self) -> list[str]:
        """The last cells, as a sample."""
        if isinstance(self.content, Bulk) and self.numbers is None:
            return self.content.cells()[-END_CELLS:].to_pylist()
        if isinstance(self.content, str):
            return self.content.rsplit(SEPARATOR, END_CELLS)[-END_CELLS:]
        return list(map(cell_text, np.asarray(self.numbers)[-END_CELLS:].tolist()))

    def take(self, rows: NDArray[np.intp]) -> Self:
        if isinstance(self.content, np.ndarray):
            return replace(self, content=self.content[rows])
        cells, stored = self.cells(), None if self.stored is None else self.stored[rows]
        return replace(self, content=SEPARATOR.join(cells[row] for row in rows.tolist()), stored=stored)

    def without(self, values: Collection[str]) -> Self:
        """With these cells made empty, in any letter case. A number is matched by its value."""
        keys = set(map(_value_key, values))
        if self.numbers is not None:
            is_gone = np.isin(self.numbers, [key for key in keys if isinstance(key, float)])
            if not is_gone.any():
                return self
            if not self.is_written:
                return replace(self, content=np.where(is_gone, np.nan, self.numbers))
        is_gone = np.array([_value_key(cell) in keys for cell in self.spellings])[self.factors[1]]
        cells = ("" if gone else cell for cell, gone in zip(self.cells(), is_gone.tolist(), strict=True))
        stored = None if self.stored is None else np.where(is_gone, np.nan, self.stored)
        return replace(self, content=SEPARATOR.join(cells), stored=stored)

    def looked_up(self, values: Mapping[str, float | None]) -> NDArray[np.float64]:
        """Each row's value, or NaN if its cell has none."""
        return np.array([values.get(cell) for cell in self.spellings], dtype=np.float64)[self.factors[1]]


def _value_key(cell: str) -> str | float:
    is_number = re.fullmatch(r"-?[0-9]+(?:\.[0-9]+|,[0-9]{1,2})?", cell := cell.strip())
    return float(cell.replace(",", ".")) if is_number else cell.casefold()


def factorized(cells: list[Any]) -> tuple[list[Any], NDArray[np.integer]]:
    positions = dict(zip(dict.fromkeys(cells), count()))
    return list(positions), np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells))


def _is_exact_number(value: object) -> bool:
    if isinstance(value, Integral):
        return not isinstance(value, bool) and abs(int(value)) < EXACT_INTEGERS
    if isinstance(value, Decimal):  # as databases give them
        return value.is_finite() and abs(value) < EXACT_INTEGERS
    return isinstance(value, Real)


def joined_columns(rows: Iterable[Sequence[str]], width: int) -> list[str]:
    """The content of each column. Only a batch of the rows is held as separate strings at a time."""
    pieces: list[list[str]] = [[] for _ in range(width)]
    waiting = iter(rows)
    while batch := list(islice(waiting, _BATCH_CELLS // width + 1)):
        for piece, cells in zip(pieces, zip(*batch, strict=True), strict=True):
            piece.append(SEPARATOR.join(cells))
    return [SEPARATOR.join(pieces.pop()) for _ in range(width)][::-1]
