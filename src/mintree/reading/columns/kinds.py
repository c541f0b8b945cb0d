"""Settles the kind of a column. What its source says holds; only text is judged by its looks."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mintree.data.dataset import Feature, Kind
from mintree.reading.column import SEPARATOR, Bulk, Column
from mintree.reading.columns.categories import read_categories, read_known
from mintree.reading.columns.moments import read_dates, read_times
from mintree.reading.columns.numbers import read_numbers
from mintree.reading.columns.reader import ColumnReader, Typed, Unfit
from mintree.reading.notation.dates import is_date
from mintree.reading.notation.numerals import are_numbers, is_number
from mintree.reading.notation.times import is_time
from mintree.reading.notation.words import is_filler
from mintree.reading.options import AS_CATEGORIES, Doubt, Notice
from mintree.wording import Message

_SHAPES: dict[Kind, Callable[[str], bool]] = {"number": is_number, "date": is_date, "time": is_time}
_READERS = {"number": read_numbers, "time": read_times, "category": read_categories}
_PADDED = re.compile("0[0-9]+")


def read_column(reader: ColumnReader, column: Column) -> Typed:
    reader.check(column)
    if reader.options.old_kinds:
        return _read_as_released(reader, column)
    if column.categorical or column.declared == "nominal" or column.is_empty:
        return read_categories(reader, column)
    if column.levels:
        return read_known(reader, column, column.levels, is_ordered=True)
    if column.declared == "text":
        return _read_text(reader, column)
    if column.declared in ("number", "time"):
        return read_as(reader, column, column.declared)
    typed = read_as(reader, column, _likely_kind(reader, column))
    return _unless_codes(reader, typed) if typed.kind == "number" and column.is_spelled else typed


def _read_as_released(reader: ColumnReader, column: Column) -> Typed:
    """Release 0.1.0 judged all text by its looks, and knew neither codes, times nor ordered categories."""
    is_categorical = column.categorical or bool(column.levels)
    bare = replace(_stripped(column), declared=None, categorical=is_categorical)
    kind = "category" if is_categorical or bare.is_empty else _likely_kind(reader, bare)
    return read_as(reader, bare, "category" if kind == "time" else kind)


def read_as(reader: ColumnReader, column: Column, kind: str, known: Feature | None = None) -> Typed:
    bare = _stripped(column) if kind != "category" else column
    typed = read_dates(reader, bare, known) if kind == "date" else _READERS[kind](reader, bare)
    return replace(typed, column=column)


def _stripped(column: Column) -> Column:
    if column.declared != "text":
        return column
    return replace(column, content=SEPARATOR.join(map(str.strip, column.cells())))


def _likely_kind(reader: ColumnReader, column: Column) -> Kind:
    if column.numbers is not None or are_numbers(column.start, share=1):
        return "number"
    counts = zip(column.spellings, np.bincount(column.factors[1]).tolist(), strict=True)
    filled = {cell: count for cell, count in counts if not is_filler(cell)}
    for kind, has_shape in _SHAPES.items():
        others = [cell for cell in filled if not has_shape(cell)]
        if len(others) == len(filled):
            continue
        if not others or (
            kind != "time" and 2 * sum(map(filled.__getitem__, others)) <= sum(filled.values())
        ):
            return kind
        example = next(cell for cell in filled if has_shape(cell))
        mix = f"words such as {others[0]!r} with {kind}s such as {example!r}"
        reader.notify(Doubt(f"column {column.name!r} mixes {mix}, and is read as categories"))
    return "category"


def _read_text(reader: ColumnReader, column: Column) -> Typed:
    """The strings of a typed source become numbers, dates or times only where that loses nothing."""
    kind = _likely_kind(reader, _stripped(column))
    try:
        typed = read_as(reader, column, kind)
    except Unfit as error:
        if column.stored is not None:  # real numbers, with a stray string among them
            raise
        reader.notify(Doubt(f"column {column.name!r} is read as categories, not {kind}s: ", error.message))
        return read_categories(reader, column)
    if kind == "category":
        return typed
    if pairs := typed.merged_spellings():
        return _kept_apart(reader, column, pairs[0])
    remark = Notice if kind == "number" else Message  # unlike numerals, dates are seldom codes
    reader.notify(remark(f"Column {column.name!r} holds text, read as {kind}s; to keep it, ", AS_CATEGORIES))
    return typed


def _unless_codes(reader: ColumnReader, typed: Typed) -> Typed:
    """Leading zeros mark codes. They stay numbers, as in the months 01 to 12, only if none of them merge."""
    column = typed.column
    has_fractions = (typed.values[:1000] > np.floor(typed.values[:1000])).any()
    if has_fractions and not any(map(_PADDED.fullmatch, column.start[:100])):
        return typed
    if isinstance(column.content, Bulk) and column.content.is_padded and not column.content.is_padded():
        return typed
    if not (padded := next(filter(_PADDED.fullmatch, column.spellings), None)):
        return typed
    if pairs := [pair for pair in typed.merged_spellings() if any(map(_PADDED.fullmatch, pair))]:
        return _kept_apart(reader, column, pairs[0])
    fault = f"column {column.name!r} is read as numbers, though {padded!r} has a leading zero"
    reader.notify(Doubt(f"{fault}; for codes, ", AS_CATEGORIES))
    return typed


def _kept_apart(reader: ColumnReader, column: Column, pair: tuple[str, str]) -> Typed:
    reader.notify(
        Notice(f"Column {column.name!r} is read as categories, to keep {pair[0]!r} from {pair[1]!r}.")
    )
    return read_categories(reader, column)
