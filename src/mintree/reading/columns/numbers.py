"""A column of numbers, and its decimal mark."""

import operator
import re
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import EDGE
from mintree.errors import InputError
from mintree.reading.column import EXACT_INTEGERS, SEPARATOR, Column
from mintree.reading.columns.reader import ColumnReader, Typed, give
from mintree.reading.notation.numerals import SIGNS, is_number, parse_number, plain_numbers, proven_marks
from mintree.reading.notation.words import is_filler
from mintree.reading.options import AS_CATEGORIES, DECIMAL, LEAVE_OUT, DecimalMark
from mintree.wording import Message


def read_numbers(reader: ColumnReader, column: Column) -> Typed:
    if column.numbers is not None and (not column.is_spelled or _surely_has_points(reader, column)):
        return Typed(column, "number", column.numbers)
    if column.stored is not None:  # no decimal mark applies to these
        is_text = np.isnan(column.stored)
        texts = SEPARATOR.join(map(operator.mul, column.cells(), is_text.tolist()))
        written = read_numbers(reader, Column(column.name, texts)).values
        return Typed(column, "number", np.where(is_text, written, column.stored))
    text = column.content if isinstance(column.content, str) else SEPARATOR.join(column.cells())
    mark = "point" if column.declared == "number" else _decimal_mark(reader, column, text)
    values = plain_numbers(text, mark)
    if values is None or (np.abs(values) >= EXACT_INTEGERS).any():
        values = _written_numbers(reader, column, mark)
    return Typed(column, "number", values)


def _surely_has_points(reader: ColumnReader, column: Column) -> bool:
    """For bare numbers. It spares a long column the search through all of its text."""
    if reader.options.decimal:
        return reader.options.decimal == "point"
    if "point" in proven_marks(SEPARATOR.join(column.start)):
        return True
    if reader.table.delimiter == ",":
        return not reader.has_commas
    return not any("." in cell for cell in column.spellings)


def _decimal_mark(reader: ColumnReader, column: Column, text: str) -> DecimalMark:
    """By the flag, else by the column's own numbers, else by the other columns', else by the format."""
    if reader.options.decimal or ("." not in text and "," not in text):
        return reader.options.decimal or "point"
    if proven := proven_marks(text):
        cells = column.cells() if len(proven) > 1 else []
        return max(sorted(proven), key=lambda mark: sum(bool(parse_number(c, mark)) for c in cells))
    example = next((c for c in column.cells() if ("." in c or "," in c) and is_number(c)), None)
    if example is None:
        return "point"
    marks: set[DecimalMark | None] = {*reader.proven_marks} or {_usual_mark(text, reader.table.delimiter)}
    if len(marks) > 1 or (mark := next(iter(marks))) is None:
        point, comma = (getattr(parse_number(example, mark), "value", example) for mark in SIGNS)
        fault = f"could be {point} or {comma}; "
        reader.refuse(column, example, fault, give("decimal", *SIGNS), kind=InputError)
    if SIGNS[mark][1] in example:
        said = f"Column {column.name!r}: {example!r} is read with a thousands separator (see "
        reader.notify(Message(said, DECIMAL, ")."))
    return mark


def _usual_mark(text: str, delimiter: str | None) -> DecimalMark | None:
    """For numbers like 1.234 or 1,234. Next to a whole number, or among semicolons, either may be 1234."""
    in_doubt = delimiter == ";" or "," in text or re.search(r"(?:^|\0)-?[0-9]+(?:\0|$)", text)
    return None if in_doubt and delimiter != "," else "point"


def _written_numbers(reader: ColumnReader, column: Column, mark: DecimalMark) -> NDArray[np.float64]:
    by_cell = {}
    units: dict[str, str] = {}  # each with its first cell
    large: dict[float, tuple[Decimal, str]] = {}
    for cell in column.spellings:
        if is_filler(cell):
            continue
        if not (number := parse_number(cell, mark)):
            wanted = f"a number with a decimal {mark}" if is_number(cell) else "a number"
            reader.refuse_stray(column, cell, wanted, give("decimal") if is_number(cell) else None)
        by_cell[cell] = value = float(number.value)
        if number.value:
            units.setdefault(number.unit, cell)
        if EXACT_INTEGERS <= abs(value) <= EDGE and not re.search("[eE]", cell):
            exact, twin = large.setdefault(value, (number.value, cell))
            if exact != number.value:
                fault = f"has too many digits to be told from {twin!r}"
                reader.refuse(column, cell, f"{fault}; for codes, ", AS_CATEGORIES, ", or ", LEAVE_OUT)
    signs = [unit for unit in units if unit or "%" in units]
    if len(signs) > 1:
        reader.refuse(column, units[signs[1]], f"has another unit than {units[signs[0]]!r}; use just one")
    if signs == ["%"]:
        reader.notify(f"Column {column.name!r}: {units['%']!r} is read as {by_cell[units['%']]}.")
    return column.looked_up(by_cell)
