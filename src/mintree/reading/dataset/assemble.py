"""Makes the Dataset: settles missing values and conflicts, expands categories."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset, Feature, Label
from mintree.errors import InputError
from mintree.reading.columns.choice import chosen_columns
from mintree.reading.columns.classes import read_classes, warn_of_twins
from mintree.reading.columns.kinds import ColumnReader, Typed
from mintree.reading.limits import check_shape
from mintree.reading.options import DROP_ROWS, LEAVE_OUT, TARGET, Doubt, Notify, ReadOptions
from mintree.reading.table import Cells, count_of, listing
from mintree.wording import Keyword, Message

_AMOUNT = re.compile(r"\D{0,4}[0-9][0-9.,: ]*\D{0,8}")
_IDENTIFIER = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|index|key|no|nr|row)\W*$|^id[\W_])|[a-z]I[dD]$")


def from_cells(table: Cells, options: ReadOptions, notify: Notify) -> tuple[Dataset, str]:
    """The data of a table that holds its own class column, and the name of that column."""
    last_has_name = bool(next((c.name for c in reversed(table.columns) if not c.is_empty), True))
    table.find(options.target or "target")  # two columns of that name are refused before one is renamed
    table = chosen_columns(table, options, notify)
    target = table.require(options.target, "for the classes") if options.target else table.find("target")
    if target is None and not last_has_name:
        raise InputError("the last column has no name; say which column holds the classes with ", TARGET)
    is_guess, target = target is None, target or table.columns[-1]
    reader = ColumnReader(table, options, notify)
    if len(table.columns) == 1:
        raise InputError(
            f"{target.name[:80]!r} is the only column, and a tree needs classes and something to cut on; ",
            Message("if there are more, give ", Keyword("delimiter")),
        )
    _warn_of_totals(table, notify)
    columns = [reader.read(column) for column in table.columns if column is not target]
    data = assemble(reader, columns, *read_classes(reader, target))
    if is_guess and (len(data.classes) == 1 or len(data.classes) > max(10, len(data) / 2)):
        fault = f"{target.name!r}, has {count_of(len(data.classes), 'value')} in {count_of(len(data), 'row')}"
        notify(Doubt(f"the last column, {fault}; if another one holds the classes, give ", TARGET))
    return data, target.name


def assemble(reader: ColumnReader, columns: list[Typed], target: Typed, labels: tuple[Label, ...]) -> Dataset:
    rows = _usable_rows(reader, columns, target)
    used, positions = np.unique(target.values[rows].astype(int), return_inverse=True)
    classes = tuple(labels[position] for position in used)
    warn_of_twins(target.column.name, classes, reader.notify)
    for typed in columns:
        _warn_of_doubts(typed, reader.notify)
    plan = [(typed, feature) for typed in columns for feature in _features(typed, rows)]
    widest = max(columns, key=lambda typed: len(typed.categories))
    advice = Message(f", as {widest.column.name!r} has {len(widest.categories):,} categories; ", LEAVE_OUT)
    check_shape(len(rows), len(plan), advice if widest.categories else "")
    values = np.empty((len(rows), len(plan)))
    for place, (typed, feature) in enumerate(plan):
        values[:, place] = feature_values(reader, typed, feature)[rows]
    # Rows without lines are named by position, which must stay that of the user's table.
    lines = None if reader.table.lines is None else reader.table.lines[rows]
    origins = rows if lines is None and len(rows) < reader.table.row_count else None
    data = Dataset(values, positions.astype(np.int32), tuple(f for _, f in plan), classes, lines, origins)
    return settle_conflicts(data, reader.options, reader.notify)


def settle_conflicts(data: Dataset, options: ReadOptions, notify: Notify) -> Dataset:
    if options.conflicts != "majority":
        return data
    overruled = np.flatnonzero(data.table.majority_labels != data.labels)
    where = f" by the majority of their equals: {data.name_rows(overruled)}" if len(overruled) else ""
    notify(f"Overruled {count_of(len(overruled), 'row')}{where}.")
    return replace(data, labels=data.table.majority_labels) if len(overruled) else data


def feature_values(reader: ColumnReader, typed: Typed, feature: Feature) -> NDArray:
    if feature.category is None:
        return reader.beside_missing(typed, feature.missing) if feature.missing else typed.values
    if feature.category:
        return typed.values == typed.positions.get(feature.category, -1)
    return typed.missing


def _usable_rows(reader: ColumnReader, columns: list[Typed], target: Typed) -> NDArray[np.intp]:
    gapped = [typed for typed in (*columns, target) if typed.missing.any()]
    policy = reader.options.missing
    if gapped and policy == "error":
        first = min(gapped, key=lambda typed: typed.missing.argmax())
        as_value = Message(", or make missing a value of its own with ", Keyword("missing", "value"))
        advice = Message(DROP_ROWS, "" if first is target else as_value)
        if first.missing.all():
            advice = Message("the whole column is empty, so ", LEAVE_OUT)
        reader.refuse_missing(first, advice)
    lacking = np.any([typed.missing for typed in [target, *(gapped if policy == "drop" else [])]], axis=0)
    names = listing(repr(typed.column.name) for typed in (gapped if policy == "drop" else [target]))
    if lacking.all():
        raise InputError(f"no row is left, since each lacks a value in {names}; if one is empty, ", LEAVE_OUT)
    if lacking.any():
        reader.notify(f"Dropped {count_of(int(lacking.sum()), 'row')} with a missing value in {names}.")
    return np.flatnonzero(~lacking)


def _features(typed: Typed, rows: NDArray[np.intp]) -> Iterator[Feature]:
    name, gaps = typed.column.name, typed.missing[rows]
    if typed.kind == "category":
        present = np.unique(typed.values[rows][~gaps]).astype(int)
        categories = [typed.categories[position] for position in present] + [""] * bool(gaps.any())
        yield from (Feature(name, "category", category) for category in categories)
    elif gaps.any():
        yield Feature(name, typed.kind, missing="left")
        yield Feature(name, typed.kind, missing="right")
    else:
        yield Feature(name, typed.kind)


def _warn_of_totals(table: Cells, notify: Notify) -> None:
    first = table.columns[0]
    *cells, last = first.cells() if isinstance(first.content, str) else [""]
    if last not in cells and re.fullmatch("(grand )?totals?:?|sum:?", last, re.IGNORECASE):
        place = table.place(table.row_count - 1, first)
        notify(Doubt(f"{place}: {last!r} looks like a row of totals; if it is one, remove it"))


def _warn_of_doubts(typed: Typed, notify: Notify) -> None:
    name, categories = typed.column.name, typed.categories
    warn_of_twins(name, categories, notify)
    amounts = [cell for cell in categories if _AMOUNT.fullmatch(cell) and not cell[0].isalpha()]
    if len(amounts) > max(4, len(categories) / 2) and not typed.column.categorical:
        advice = f"if cells such as {amounts[0]!r} are amounts, write them as bare numbers"
        notify(Doubt(f"column {name!r} is read as categories, which have no order; {advice}"))
    elif _is_identifier(typed):
        fault = "looks like an identifier, which says nothing about new rows"
        notify(Doubt(f"column {name!r} {fault}; ", LEAVE_OUT))


def _is_identifier(typed: Typed) -> bool:
    values, is_named = typed.values, bool(_IDENTIFIER.search(typed.column.name))
    if typed.kind == "date" or len(values) < (3 if is_named else 10) or typed.missing.all():
        return False
    if typed.kind == "category":
        return len(typed.categories) >= 0.9 * len(values)
    if typed.missing.any() or (values != np.floor(values)).any() or len(np.unique(values)) < len(values):
        return False
    return is_named or values.max() / 2 - values.min() / 2 == (len(values) - 1) / 2
