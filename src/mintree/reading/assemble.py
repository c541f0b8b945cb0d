"""Turns cells into a Dataset: picks columns, settles missing values and conflicts, expands categories."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset, Feature, Label
from mintree.errors import InputError
from mintree.reading.cells import Cells, Column, count_of, listing
from mintree.reading.classes import read_classes, warn_of_twins
from mintree.reading.kinds import ColumnReader, Typed
from mintree.reading.limits import check_shape
from mintree.reading.numerals import is_number
from mintree.reading.options import WARNING, Notify, ReadOptions

_IDENTIFIER = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|index|key|no|nr|row)\W*$|^id[\W_])|[a-z]I[dD]$")


def from_cells(table: Cells, options: ReadOptions, notify: Notify) -> tuple[Dataset, str]:
    """The data of a table that holds its own class column, and the name of that column."""
    last_has_name = bool(next((c.name for c in reversed(table.columns) if not c.is_empty), True))
    table.find(options.target or "target")  # two columns of that name are refused before one is renamed
    table = chosen_columns(table, options, notify)
    target = table.find("target") if options.target is None else table.require(options.target, "for --target")
    if target is None and not last_has_name:
        raise InputError("the last column has no name; say which column holds the classes with --target")
    is_guess, target = target is None, target or table.columns[-1]
    reader = ColumnReader(table, options, notify)
    if len(table.columns) == 1:
        raise InputError(
            f"{target.name[:80]!r} is the only column, and a tree needs classes and something to cut on; "
            "if there are more, give --delimiter"
        )
    _warn_of_totals(table, notify)
    columns = [reader.read(column) for column in table.columns if column is not target]
    data = assemble(reader, columns, *read_classes(reader, target))
    if is_guess and (len(data.classes) == 1 or len(data.classes) > max(10, len(data) / 2)):
        notify(
            f"{WARNING}the last column, {target.name!r}, has {count_of(len(data.classes), 'value')} in "
            f"{count_of(len(data), 'row')}; if another one holds the classes, give --target"
        )
    return data, target.name


def chosen_columns(table: Cells, options: ReadOptions, notify: Notify) -> Cells:
    """The table with distinct names, without its index and dropped columns, and with categories marked."""
    table = tidy(table, notify)
    dropped, coded = (
        _named(table, options.drop, "to drop"),
        _named(table, options.categorical, "to read as categories"),
    )
    kept = [replace(c, categorical=True) if c in coded else c for c in table.columns if c not in dropped]
    if not kept:
        raise InputError("no column is left to read")
    return replace(table, columns=tuple(kept))


def tidy(table: Cells, notify: Notify) -> Cells:
    columns = [column for column in table.columns if column.name or not column.is_empty]
    while len(columns) > 1 and _is_index(columns[0]):
        notify("Dropped the unnamed index column.")
        del columns[0]
    return replace(table, columns=tuple(columns)).with_distinct_names(notify)


def _is_index(column: Column) -> bool:
    if not re.fullmatch(r"(Unnamed: 0(\.\d+)?)?", column.name):
        return False
    cells = column.cells()
    return all(map(str.isdigit, cells)) or (len(set(cells)) == len(cells) and not any(map(is_number, cells)))


def _named(table: Cells, entries: Iterable[str], purpose: str) -> list[Column]:
    names = [name for entry in entries for name in ([entry] if table.find(entry) else entry.split(","))]
    return [table.require(name, purpose) for name in names]


def assemble(reader: ColumnReader, columns: list[Typed], target: Typed, labels: tuple[Label, ...]) -> Dataset:
    rows = _usable_rows(reader, columns, target)
    used, positions = np.unique(target.values[rows].astype(int), return_inverse=True)
    classes = tuple(labels[position] for position in used)
    warn_of_twins(target.column.name, classes, reader.notify)
    for typed in columns:
        _warn_of_doubts(typed, reader.notify)
    plan = [(typed, feature) for typed in columns for feature in _features(typed, rows)]
    widest = max(columns, key=lambda typed: len(typed.categories))
    advice = (
        f", as {widest.column.name!r} has {len(widest.categories):,} categories; leave it out with --drop"
    )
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
        advice = "--missing drop leaves out such rows"
        if first is not target:
            advice += ", and --missing value treats missing as a value of its own"
        if first.missing.all():
            advice = "the whole column is empty, so leave it out with --drop"
        reader.refuse_missing(first, advice)
    lacking = np.any([typed.missing for typed in [target, *(gapped if policy == "drop" else [])]], axis=0)
    names = listing(repr(typed.column.name) for typed in (gapped if policy == "drop" else [target]))
    if lacking.all():
        raise InputError(f"no row is left, since each lacks a value in {names}; see --drop and --missing")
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
        notify(f"{WARNING}{place}: {last!r} looks like a row of totals; if it is one, remove it")


def _warn_of_doubts(typed: Typed, notify: Notify) -> None:
    name, categories = typed.column.name, typed.categories
    warn_of_twins(name, categories, notify)
    measures = [
        cell
        for cell in categories
        if re.fullmatch(r"\D{0,4}[0-9][0-9.,: ]*\D{0,8}", cell) and not cell[0].isalpha()
    ]
    if len(measures) > max(4, len(categories) / 2) and not typed.column.categorical:
        notify(
            f"{WARNING}column {name!r} is read as categories, which have no order; "
            f"if cells such as {measures[0]!r} are amounts, write them as bare numbers"
        )
    elif _is_identifier(typed):
        notify(
            f"{WARNING}column {name!r} looks like an identifier, which says nothing about new rows; "
            "leave it out with --drop"
        )


def _is_identifier(typed: Typed) -> bool:
    values, is_named = typed.values, bool(_IDENTIFIER.search(typed.column.name))
    if typed.kind == "date" or len(values) < (3 if is_named else 10) or typed.missing.all():
        return False
    if typed.kind == "category":
        return len(typed.categories) >= 0.9 * len(values)
    if typed.missing.any() or (values != np.floor(values)).any() or len(np.unique(values)) < len(values):
        return False
    return is_named or values.max() / 2 - values.min() / 2 == (len(values) - 1) / 2
