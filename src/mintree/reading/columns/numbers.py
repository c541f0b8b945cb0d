"""A column of numbers, with its decimal mark and its unit."""

import re
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import EDGE, DecimalMark, Notation
from mintree.data.notation.numerals import (
    EXACT_INTEGERS,
    SIGNS,
    is_number,
    looks_grouped,
    parse_number,
    plain_numbers,
    proven_marks,
)
from mintree.data.notation.words import is_filler
from mintree.errors import Doubt, InputError
from mintree.reading.column import SEPARATOR, Column
from mintree.reading.columns.reader import ColumnReader, Typed, give
from mintree.reading.options import DECIMAL, LEAVE_OUT
from mintree.wording import Message


def read_numbers(reader: ColumnReader, column: Column) -> Typed:
    (values, notation), trained = _values(reader, column), reader.notation.unit
    if column.declared == "time":
        raise InputError(f"column {column.name!r} holds durations, but the tree needs numbers")
    if not column.is_written:  # a frame holds a percentage as a fraction
        is_share = trained == "%" and reader.table.lines is None and not (np.abs(values) > 1).any()
        notation = Notation(unit="%" if is_share else column.unit)
    differ = len(units := {trained, notation.unit}) > 1 and ("%" in units or "" not in units)
    if differ and reader.is_for_tree and reader.options.is_current and (sizes := np.nan_to_num(values)).any():
        place = reader.place(column, column.cell(int(np.abs(sizes).argmax())))
        raise InputError(f"{place} has another unit than in training ({trained or 'none'}); use that one")
    return Typed(column, "number", values, notation=notation)


def _values(reader: ColumnReader, column: Column) -> tuple[NDArray[np.float64], Notation]:
    if column.numbers is not None and not column.is_spelled:
        return column.numbers, Notation()
    if column.numbers is not None and _surely_has_points(reader, column):
        has_point = "." in "".join(column.start) or (column.numbers > np.floor(column.numbers)).any()
        return column.numbers, Notation(decimal="point" if has_point else None)
    if column.stored is not None:  # no decimal mark applies to these
        is_text = np.isnan(column.stored)
        whole = "0" if reader.options.is_current else ""  # beside which 1.234 is in doubt
        texts = SEPARATOR.join(np.where(is_text, np.array(column.cells(), object), whole))
        written, notation = _values(reader, Column(column.name, texts))
        return np.where(is_text, written, column.stored), notation
    text = column.content if isinstance(column.content, str) else SEPARATOR.join(column.cells())
    mark = "point" if column.declared == "number" else _decimal_mark(reader, column, text)
    values, unit = plain_numbers(text, mark or "point"), ""
    if values is None or (np.abs(values) >= EXACT_INTEGERS).any():
        values, unit = _written_numbers(reader, column, mark or "point")
    return values, Notation(decimal=mark, unit=unit)


def _surely_has_points(reader: ColumnReader, column: Column) -> bool:
    """For bare numbers. It spares a long column the search through all of its text."""
    if given := reader.options.decimal or reader.notation.decimal:
        return given == "point"
    if "point" in proven_marks(SEPARATOR.join(column.start)):
        return True
    if reader.table.delimiter == ",":
        return not (reader.has_commas or looks_grouped(SEPARATOR.join(column.start)))
    return not any("." in cell for cell in column.spellings)


def _decimal_mark(reader: ColumnReader, column: Column, text: str) -> DecimalMark | None:
    """By the flag, the training, the column's own numbers, the other columns', or else the format."""
    if reader.options.decimal or ("." not in text and "," not in text):
        return reader.options.decimal
    trained, marks = reader.notation.decimal, proven_marks(text)
    if len(marks) > 1:
        return max(sorted(marks), key=lambda mark: sum(bool(parse_number(c, mark)) for c in column.spellings))
    if marks and trained in (None, *marks):
        return marks.pop()
    marked = (cell for cell in column.spellings if ("." in cell or "," in cell) and is_number(cell))
    if (example := next((cell for cell in marked if not proven_marks(cell)), None)) is None:
        return next(iter(marks), None)  # each cell has only one reading
    marks = (marks or reader.proven_marks) | ({trained} if trained else set())
    if len(marks := marks or _usual_marks(text, reader)) > 1:
        point, comma = (getattr(parse_number(example, mark), "value", example) for mark in SIGNS)
        likelier = trained or ("comma" if reader.table.delimiter == ";" else "point")
        fault = (reader.place(column, example), f" could be {point} or {comma}; ", give("decimal", *SIGNS))
        raise Doubt(*fault, decimal=likelier)
    if SIGNS[mark := next(iter(marks))][1] in example:
        said = f"Column {column.name!r}: {example!r} is read with a thousands separator (see "
        reader.notify(Message(said, DECIMAL, ")."))
    return mark


def _usual_marks(text: str, reader: ColumnReader) -> set[DecimalMark]:
    """For numbers like 1.234 or 1,234. Next to a whole number, or among semicolons, either may be 1234."""
    if reader.table.delimiter == ",":
        return {*SIGNS} if reader.options.is_current and looks_grouped(text) else {"point"}
    in_doubt = reader.table.delimiter == ";" or "," in text or re.search(r"(?:^|\0)-?[0-9]+(?:\0|$)", text)
    return {*SIGNS} if in_doubt else {"point"}


def _written_numbers(reader: ColumnReader, column: Column, mark: DecimalMark) -> tuple[NDArray, str]:
    numbers = {cell: parse_number(cell, mark) for cell in column.spellings if not is_filler(cell)}
    if strays := [cell for cell, number in numbers.items() if not number]:
        wanted = (f"a number with a decimal {mark}", give("decimal"))
        reader.refuse_stray(column, strays, *(wanted if is_number(strays[0]) else ("a number",)))
    by_cell = {}
    units: dict[str, str] = {}  # each with its first cell
    large: dict[float, tuple[Decimal, str]] = {}
    for cell, number in numbers.items():
        assert number
        by_cell[cell] = value = float(number.value)
        if number.value:
            units.setdefault(number.unit, cell)
        if EXACT_INTEGERS <= abs(value) <= EDGE and not re.search("[eE]", cell):
            exact, twin = large.setdefault(value, (number.value, cell))
            if exact != number.value:
                fault = f"has too many digits to be told from {twin!r}; "
                reader.refuse_unfit(column, cell, fault, LEAVE_OUT)
    signs = [unit for unit in units if unit or "%" in units]
    if len(signs) > 1:
        reader.refuse_unfit(column, units[signs[1]], f"has another unit than {units[signs[0]]!r}; use one")
    if signs == ["%"]:
        reader.notify(f"Column {column.name!r}: {units['%']!r} is read as {by_cell[units['%']]}.")
    return column.looked_up(by_cell), "".join(signs)
