"""Settles the kind of a column. What its source says holds; only text is judged by its looks."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mintree.data.dataset import Feature, Kind
from mintree.data.notation.dates import is_date
from mintree.data.notation.numerals import are_numbers, is_number, may_be_months
from mintree.data.notation.times import is_time
from mintree.data.notation.words import is_filler
from mintree.errors import InputError
from mintree.reading.column import SEPARATOR, Bulk, Column
from mintree.reading.columns.categories import read_categories, read_known
from mintree.reading.columns.moments import read_dates, read_times
from mintree.reading.columns.numbers import read_numbers
from mintree.reading.columns.reader import ColumnReader, Typed, Unfit, give
from mintree.reading.options import AS_CATEGORIES
from mintree.wording import Message, Notice

_SHAPES: dict[Kind, Callable[[str], bool]] = {"number": is_number, "date": is_date, "time": is_time}
_READERS = {"number": read_numbers, "time": read_times, "category": read_categories}
_PADDED = re.compile("0[0-9]+")
_TENTH_SECTION = re.compile(r"[0-9]+[.,][12]0")


def prepared(reader: ColumnReader, column: Column) -> Column:
    """With empty cells for those that the user calls missing."""
    if column.fault:
        raise InputError(f"column {column.name!r}: ", column.fault)
    return column.without(missing) if (missing := reader.na_values) else column


def read_column(reader: ColumnReader, column: Column) -> Typed:
    if reader.options.rules == 1:  # all text went by its looks, and there were no codes, times or orders
        is_categorical = column.categorical or bool(column.levels)
        column = replace(_stripped(column), declared=None, categorical=is_categorical)
        kind = "category" if column.categorical or column.is_empty else _likely_kind(column)
        return read_as(reader, column, "category" if kind == "time" else kind)
    if column.categorical or column.declared == "nominal" or column.is_empty:
        return read_categories(reader, column)
    if column.levels:
        return read_known(reader, column, column.levels, is_ordered=True)
    if column.declared == "text":
        return _read_text(reader, column)
    if column.declared in ("number", "time"):
        return read_as(reader, column, column.declared)
    typed = read_as(reader, column, _likely_kind(column))
    return _unless_codes(reader, typed) if typed.kind == "number" and column.is_spelled else typed


def read_as(reader: ColumnReader, column: Column, kind: str, known: Feature | None = None) -> Typed:
    bare = _stripped(column) if kind != "category" else column
    typed = read_dates(reader, bare, known) if kind == "date" else _READERS[kind](reader, bare)
    return replace(typed, column=column)


def _stripped(column: Column) -> Column:
    if column.declared != "text":
        return column
    return replace(column, content=SEPARATOR.join(map(str.strip, column.cells())))


def _likely_kind(column: Column) -> Kind:
    if column.numbers is not None or are_numbers(column.start, share=1):
        return "number"
    counts = zip(column.spellings, np.bincount(column.factors[1]).tolist(), strict=True)
    filled = {cell: count for cell, count in counts if not is_filler(cell)}
    for kind, has_shape in _SHAPES.items():
        others = sum(count for cell, count in filled.items() if not has_shape(cell))
        if filled and (not others or (kind != "time" and 2 * others <= sum(filled.values()))):
            return kind
    return "category"


def _read_text(reader: ColumnReader, column: Column) -> Typed:
    """The strings of a typed source become numbers, dates or times only where that loses nothing."""
    kind = _likely_kind(_stripped(column))
    try:
        typed = read_as(reader, column, kind)
    except Unfit:
        if column.stored is not None:  # real numbers, with a stray string among them
            raise
        return read_categories(reader, column)
    if kind == "category":
        return typed
    if pairs := typed.merged_spellings():
        return _kept_apart(reader, column, pairs[0])
    remark = Notice if kind == "number" else Message  # unlike numerals, dates are seldom codes
    reader.notify(remark(f"Column {column.name!r} holds text, read as {kind}s; to keep it, ", AS_CATEGORIES))
    return typed


def _unless_codes(reader: ColumnReader, typed: Typed) -> Typed:
    """Numerals are codes if reading them as numbers would merge 07 with 7, and may be if 1.10 with 1.1."""
    column = typed.column
    if not reader.options.decimal and may_be_months(column.start):
        fault = f"column {column.name!r} may hold months; write them like 2024-06 or, if they are numbers, "
        reader.options.doubt(fault, give("decimal", "point"), decimal="point")
    has_one_decimal = any(re.search(r"[.,].$", cell) for cell in column.start)
    if has_one_decimal and not reader.options.decimal and any(map(_TENTH_SECTION.fullmatch, column.start)):
        shortened = {cell[:-1] for cell in column.spellings if _TENTH_SECTION.fullmatch(cell)}
        if twins := shortened.intersection(column.spellings):
            cell, mark = min(twins), "point" if "." in min(twins) else "comma"
            fault = f"column {column.name!r} holds {cell!r} and {cell + '0'!r}; if they are one number, "
            ways = (give("decimal", mark), "; if they are codes, ", AS_CATEGORIES)
            reader.options.doubt(fault, *ways, decimal=mark)
    has_fractions = (typed.values[:1000] > np.floor(typed.values[:1000])).any()
    if has_fractions and not any(map(_PADDED.fullmatch, column.start[:100])):
        return typed
    if isinstance(column.content, Bulk) and column.content.is_padded and not column.content.is_padded():
        return typed
    if not (padded := next(filter(_PADDED.fullmatch, column.spellings), None)):
        return typed
    if pairs := [pair for pair in typed.merged_spellings() if any(map(_PADDED.fullmatch, pair))]:
        return _kept_apart(reader, column, pairs[0])
    said = f"Column {column.name!r} is read as numbers, as the leading zero of {padded!r} merges no two cells"
    reader.notify(Notice(f"{said}; for codes, ", AS_CATEGORIES, "."))
    return typed


def _kept_apart(reader: ColumnReader, column: Column, pair: tuple[str, str]) -> Typed:
    said = f"Column {column.name!r} is read as categories, to keep {pair[0]!r} from {pair[1]!r}."
    reader.notify(Notice(said))
    return replace(read_categories(reader, column), column=replace(column, categorical=True))
