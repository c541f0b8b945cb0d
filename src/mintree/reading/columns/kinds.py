"""Settles what a column holds: numbers, dates or categories. Where that is in doubt, it asks."""

import operator
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import EDGE, Kind
from mintree.errors import InputError
from mintree.reading.notation.dates import is_date, likely_orders, parse_date
from mintree.reading.notation.numerals import (
    SIGNS,
    is_number,
    is_plain,
    parse_number,
    plain_numbers,
    proven_marks,
)
from mintree.reading.options import AS_CATEGORIES, DECIMAL, LEAVE_OUT, DecimalMark, Doubt, Notify, ReadOptions
from mintree.reading.table import EXACT_INTEGERS, MISSING, SEPARATOR, Cells, Column, is_filler
from mintree.wording import Keyword, Message, Part

_SAMPLE_CHARACTERS = 2000
_SHAPES: dict[Kind, Callable[[str], bool]] = {"number": is_number, "date": is_date}


@dataclass(frozen=True, eq=False)
class Typed:
    column: Column
    kind: Kind
    values: NDArray[np.float64]  # NaN where missing; for categories, positions in `categories`
    categories: tuple[str, ...] = ()

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        return ~np.isfinite(self.values)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {category: position for position, category in enumerate(self.categories)}


def code(cell: str) -> str:
    """The one spelling of a code that programs write as 3 or as 3.0."""
    return re.sub(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", cell)


def _category(cell: str) -> str:
    """Spellings that no reader could tell apart are one category."""
    return unicodedata.normalize("NFC", cell).replace("\N{NO-BREAK SPACE}", " ")


class ColumnReader:
    def __init__(self, table: Cells, options: ReadOptions, notify: Notify, for_tree: bool = False) -> None:
        self.table, self.options, self.notify = table, options, notify
        self._for_tree = for_tree  # then the kinds are settled, and --categorical is no way out

    def read(self, column: Column) -> Typed:
        if column.categorical or column.is_empty:
            return self.categories(column)
        if not isinstance(column.content, str) or _starts_with_numbers(column.content, share=1):
            return self.numbers(column)
        counts = Counter(column.cells())
        filled = {cell: count for cell, count in counts.items() if not is_filler(cell)}
        for kind, has_shape in _SHAPES.items():
            others = [cell for cell in filled if not has_shape(cell)]
            strays = sum(filled[cell] for cell in others)
            if len(others) < len(filled) and 2 * strays <= sum(filled.values()):
                return self.numbers(column) if kind == "number" else self.dates(column)
            if len(others) < len(filled):
                example = next(cell for cell in filled if has_shape(cell))
                mix = f"words such as {others[0]!r} with {kind}s such as {example!r}"
                self.notify(Doubt(f"column {column.name!r} mixes {mix}, and is read as categories"))
        return self.categories(column)

    def categories(self, column: Column, literal: Iterable[str] = ()) -> Typed:
        """`literal` holds words such as NA that are known to be categories here."""
        cells = column.cells()
        distinct = set(cells)
        is_coded = all(is_number(cell) or cell in MISSING for cell in distinct)
        absent = {""} if column.categorical and not is_coded else MISSING - set(literal) | {""}
        if not isinstance(column.content, str):
            absent = absent | {"inf", "-inf"}
        names = {cell: code(cell) if is_coded else _category(cell) for cell in distinct - absent}
        categories = sorted(set(names.values()))
        positions = {name: position for position, name in enumerate(categories)}
        by_cell = {cell: positions[name] for cell, name in names.items()}
        return Typed(column, "category", _looked_up(cells, by_cell), tuple(categories))

    def numbers(self, column: Column) -> Typed:
        if not isinstance(column.content, str):
            return Typed(column, "number", column.content)
        if column.stored is not None:  # no decimal mark applies to these
            is_text = np.isnan(column.stored)
            texts = SEPARATOR.join(map(operator.mul, column.cells(), is_text.tolist()))
            written = self.numbers(Column(column.name, texts)).values
            return Typed(column, "number", np.where(is_text, written, column.stored))
        mark = self._decimal_mark(column, column.content)
        values = plain_numbers(column.content, mark)
        if values is None or (np.abs(values) >= EXACT_INTEGERS).any():
            values = self._written_numbers(column, mark)
        return Typed(column, "number", values)

    def dates(self, column: Column) -> Typed:
        cells = column.cells()
        filled = [cell for cell in dict.fromkeys(cells) if not is_filler(cell)]
        orders = {order for cell in filled for order in likely_orders(cell)}
        tried = [self.options.dates] if self.options.dates else sorted(orders) or ["dmy"]
        readings = [{cell: parse_date(cell, order) for cell in filled} for order in tried]
        whole = [reading for reading in readings if None not in reading.values()]
        if not whole:
            best = min(readings, key=lambda reading: list(reading.values()).count(None))
            stray = next(cell for cell in filled if best[cell] is None)
            self._refuse_stray(column, stray, "a date", _give("dates") if is_date(stray) else None)
        if unclear := next((cell for cell in filled if len({reading[cell] for reading in whole}) > 1), None):
            self._refuse(column, unclear, "does not show which part is the day; ", _give("dates", *tried))
        if len(set(whole[0].values())) < len(filled) and (fine := _first(filled, r"\.[0-9]{6}0*[1-9]")):
            self._refuse(column, fine, "is finer than a microsecond; round the times, or ", LEAVE_OUT)
        return Typed(column, "date", _looked_up(cells, whole[0]))

    def refuse_missing(self, typed: Typed, advice: Part) -> NoReturn:
        row, count = int(typed.missing.argmax()), int(typed.missing.sum())
        cell = typed.column.cells()[row]
        infinite = np.isinf(typed.values[row]) or re.search("inf|∞", cell, re.IGNORECASE)
        fault = f"{cell!r} is infinite" if infinite else f"the value is missing{f' ({cell!r})' * bool(cell)}"
        if typed.kind == "category" and cell and not (typed.column.categorical or self._for_tree):
            advice = Message(advice, f"; if {cell!r} is a category, ", AS_CATEGORIES)
        more = f", as in {count - 1:,} more of its rows" if count > 1 else ""
        raise InputError(f"{self.table.place(row, typed.column)}: {fault}{more}; ", advice)

    def beside_missing(self, typed: Typed, side: str) -> NDArray[np.float64]:
        """The values, with the missing ones beyond all others on that side."""
        if (clashes := np.abs(typed.values) == EDGE).any():
            place = self.table.place(int(clashes.argmax()), typed.column)
            raise InputError(f"{place}: the largest possible number leaves no room for missing values")
        return np.where(typed.missing, -EDGE if side == "left" else EDGE, typed.values)

    def _decimal_mark(self, column: Column, text: str) -> DecimalMark:
        """By the flag, else by the column's own numbers, else by the other columns', else by the format."""
        if self.options.decimal or ("." not in text and "," not in text):
            return self.options.decimal or "point"
        if proven := _proven_in(text):
            cells = column.cells() if len(proven) > 1 else []
            return max(sorted(proven), key=lambda mark: sum(bool(parse_number(c, mark)) for c in cells))
        example = next((c for c in column.cells() if ("." in c or "," in c) and is_number(c)), None)
        if example is None:
            return "point"
        marks: set[DecimalMark | None] = {*self._proven_in_table} or {_usual_mark(text, self.table.delimiter)}
        if len(marks) > 1 or (mark := next(iter(marks))) is None:
            point, comma = (getattr(parse_number(example, mark), "value", example) for mark in SIGNS)
            self._refuse(column, example, f"could be {point} or {comma}; ", _give("decimal", *SIGNS))
        if SIGNS[mark][1] in example:
            said = f"Column {column.name!r}: {example!r} is read with a thousands separator (see "
            self.notify(Message(said, DECIMAL, ")."))
        return mark

    @cached_property
    def _proven_in_table(self) -> set[DecimalMark]:
        written = [c for c in self.table.columns if c.stored is None and not c.categorical]
        texts = [column.content for column in written if isinstance(column.content, str)]
        return {mark for text in texts if _starts_with_numbers(text, 0.9) for mark in _proven_in(text)}

    def _written_numbers(self, column: Column, mark: DecimalMark) -> NDArray[np.float64]:
        cells, by_cell = column.cells(), {}
        units: dict[str, str] = {}  # each with its first cell
        large: dict[float, tuple[Decimal, str]] = {}
        for cell in dict.fromkeys(cells):
            if is_filler(cell):
                continue
            if not (number := parse_number(cell, mark)):
                wanted = f"a number with a decimal {mark}" if is_number(cell) else "a number"
                self._refuse_stray(column, cell, wanted, _give("decimal") if is_number(cell) else None)
            by_cell[cell] = value = float(number.value)
            if number.value:
                units.setdefault(number.unit, cell)
            if EXACT_INTEGERS <= abs(value) <= EDGE and not re.search("[eE]", cell):
                exact, twin = large.setdefault(value, (number.value, cell))
                if exact != number.value:
                    fault = f"has too many digits to be told from {twin!r}"
                    self._refuse(column, cell, f"{fault}; for codes, ", AS_CATEGORIES, ", or ", LEAVE_OUT)
        signs = [unit for unit in units if unit or "%" in units]
        if len(signs) > 1:
            self._refuse(column, units[signs[1]], f"has another unit than {units[signs[0]]!r}; use just one")
        if signs == ["%"]:
            self.notify(f"Column {column.name!r}: {units['%']!r} is read as {by_cell[units['%']]}.")
        return _looked_up(cells, by_cell)

    def _refuse_stray(self, column: Column, cell: str, wanted: str, advice: Part | None) -> NoReturn:
        if self.table.lines is not None and not (advice or self._for_tree) and column.cells()[0] == cell:
            advice = Message("give ", Keyword("header", self.table.lines[0]), " if that line holds the names")
        fixes = Message("correct the cell", *((", or ", advice) if advice else ()))
        if self._for_tree:
            self._refuse(column, cell, f"is not {wanted}, which the tree needs; ", fixes)
        fault = f"is not {wanted}, unlike the rest of the column; "
        self._refuse(column, cell, fault, fixes, ", or ", AS_CATEGORIES)

    def _refuse(self, column: Column, cell: str, *fault: Part) -> NoReturn:
        raise InputError(f"{self.table.place(column.cells().index(cell), column)}: {cell[:80]!r} ", *fault)


def _give(name: str, *values: str) -> Message:
    ways = [part for value in values or [None] for part in (" or ", Keyword(name, value))]
    conversion = "with pandas.to_datetime" if name == "dates" else "to numbers"
    return Message("give ", *ways[1:], in_python=f"convert the column {conversion}")


def _starts_with_numbers(text: str, share: float) -> bool:
    """Whether that share of the first filled cells are numbers."""
    cells = text[:_SAMPLE_CHARACTERS].split(SEPARATOR)
    if len(text) > _SAMPLE_CHARACTERS:
        cells.pop()
    filled = [cell for cell in cells if not is_filler(cell)]
    return bool(filled) and sum(map(is_number, filled)) >= share * len(filled)


def _usual_mark(text: str, delimiter: str | None) -> DecimalMark | None:
    """For numbers like 1.234 or 1,234. Next to a whole number, or among semicolons, either may be 1234."""
    in_doubt = delimiter == ";" or "," in text or re.search(r"(?:^|\0)-?[0-9]+(?:\0|$)", text)
    return None if in_doubt and delimiter != "," else "point"


def _proven_in(text: str) -> set[DecimalMark]:
    if not is_plain(text) or "\0.\0" in f"\0{text}\0":
        text = SEPARATOR.join(filter(is_number, set(text.split(SEPARATOR))))  # "n.a." proves nothing
    return proven_marks(text)


def _first(cells: Iterable[str], pattern: str) -> str | None:
    return next((cell for cell in cells if re.search(pattern, cell)), None)


def _looked_up(cells: list[str], values: dict) -> NDArray[np.float64]:
    return np.array([values.get(cell) for cell in cells], dtype=np.float64)
