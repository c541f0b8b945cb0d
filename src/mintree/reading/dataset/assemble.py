"""Makes the Dataset: settles missing values and conflicts, expands categories."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.data import coded
from mintree.data.dataset import EDGE, Dataset, Feature, Label, Side
from mintree.data.limits import check_shape
from mintree.data.notation.numerals import is_number
from mintree.errors import InputError
from mintree.reading.column import Column
from mintree.reading.columns.categories import check_categories
from mintree.reading.columns.choice import Roles, assign_roles
from mintree.reading.columns.classes import read_classes
from mintree.reading.columns.identifiers import check_identifier
from mintree.reading.columns.kinds import prepared, read_as, read_column
from mintree.reading.columns.reader import ColumnReader, Typed
from mintree.reading.doubts import each
from mintree.reading.options import DROP_ROWS, KEPT, LEAVE_OUT, ReadOptions
from mintree.reading.table import Cells
from mintree.wording import Keyword, Message, Notice, Notify, count_of, listing


def from_cells(table: Cells, options: ReadOptions, notify: Notify) -> tuple[Dataset, str]:
    """The data of a table that holds its own class column, and the name of that column."""
    roles = assign_roles(table, options, notify)
    assert roles.target
    reader = ColumnReader(table.holding([*roles.features.columns, roles.target]), options, notify)
    return assemble(reader, roles, *read_classes(reader, roles.target)), roles.target.name


def assemble(reader: ColumnReader, roles: Roles, target: Typed, labels: tuple[Label, ...]) -> Dataset:
    columns = each(lambda column: _read_feature(reader, column, roles.features), roles.features.columns)
    rows = _usable_rows(reader, columns, target)
    weights = None if roles.weights is None else _weights(reader, roles.weights)[rows]
    used, positions = np.unique(target.values[rows].astype(int), return_inverse=True)
    classes = tuple(labels[position] for position in used)
    plan = [(typed, feature) for typed in columns for feature in _features(reader, typed, rows)]
    counts = Counter(feature.column for _, feature in plan if feature.kind == "category")
    to_code = coded.columns_to_code(len(rows), counts)
    width = len(plan) - sum(counts[name] - coded.FEW_CATEGORIES for name in to_code)
    advice = [f", as {name!r} has {count:,} categories; " for name, count in counts.most_common(1)]
    check_shape(len(rows), width, Message(*advice, LEAVE_OUT) if advice else "")
    values = matrix(reader, plan, to_code, rows)
    # Rows without lines are named by position, which must stay that of the user's table.
    lines = None if reader.table.lines is None else reader.table.lines[rows]
    origins = rows if lines is None and len(rows) < reader.table.row_count else None
    features = tuple(feature for _, feature in plan)
    kept = {name: value for name in (*KEPT, "rules") if (value := getattr(reader.options, name))}
    data = Dataset(values, positions.astype(np.int32), features, classes, lines, origins, weights, kept)
    if reader.options.conflicts != "majority":
        return data
    overruled = np.flatnonzero((majority := data.compact.table.majority_labels) != data.labels)
    where = f" by the majority of their equals: {data.name_rows(overruled)}" if len(overruled) else ""
    reader.notify(f"Overruled {count_of(len(overruled), 'row')}{where}.")
    return replace(data, labels=majority) if len(overruled) else data


def _read_feature(reader: ColumnReader, column: Column, features: Cells) -> Typed:
    options = reader.options
    is_open = options.is_current and not column.categorical
    if is_open and not (options.keep or features.is_chosen):
        check_identifier(column, features)
    typed = read_column(reader, prepared(reader, column))
    if is_open and typed.kind == "category" and not typed.column.categorical and column.declared != "nominal":
        check_categories(reader, typed)
    return typed


def _weights(reader: ColumnReader, column: Column) -> NDArray[np.float64]:
    """The Dataset refuses those that are missing or negative."""
    column = prepared(reader, column)
    for row, cell in enumerate(column.cells() if column.numbers is None else ()):
        if cell and not is_number(cell.strip()):
            raise InputError(f"{reader.table.place(row, column)}: the weight is {cell[:80]!r}, not a number")
    return read_as(reader, column, "number").values


def matrix(
    reader: ColumnReader,
    plan: Sequence[tuple[Typed | None, Feature]],
    to_code: Collection[str],
    rows: NDArray[np.intp],
) -> Any:
    """The features' values, or 0 for those without cells. CodedValues if any column is `to_code`."""
    kept = rows if len(rows) < reader.table.row_count else slice(None)
    if not to_code:
        values = np.zeros((len(rows), len(plan)), order="F")
        for place, (typed, feature) in enumerate(plan):
            if typed:
                values[:, place] = _feature_values(reader, typed, feature)[kept]
        return values
    held: dict[object, tuple[int, NDArray]] = {}
    sources, codes = np.empty(len(plan), np.intp), np.full(len(plan), np.nan)
    for place, (typed, feature) in enumerate(plan):
        key: object = typed and feature
        if typed and feature.column in to_code and feature.category is not None:
            key = feature.column
            codes[place] = typed.positions[feature.category] + 1 if feature.category else 0  # 0: missing
            if key not in held:
                held[key] = len(held), np.where(typed.missing, 0, typed.values + 1)[kept]
        elif key not in held:
            cells = _feature_values(reader, typed, feature)[kept] if typed else np.zeros(len(rows))
            held[key] = len(held), cells
        sources[place] = held[key][0]
    return coded.CodedValues(np.array([cells for _, cells in held.values()], np.float64).T, sources, codes)


def _feature_values(reader: ColumnReader, typed: Typed, feature: Feature) -> NDArray:
    if feature.category is None:
        return _beside_missing(reader, typed, feature.missing) if feature.missing else typed.values
    if feature.category:
        return typed.values == typed.positions.get(feature.category, -1)
    return typed.missing


def _beside_missing(reader: ColumnReader, typed: Typed, side: str) -> NDArray[np.float64]:
    """The values, with the missing ones beyond all others on that side."""
    if (clashes := np.abs(typed.values) == EDGE).any():
        place = reader.table.place(int(clashes.argmax()), typed.column)
        raise InputError(f"{place}: the largest possible number leaves no room for missing values")
    return np.where(typed.missing, -EDGE if side == "left" else EDGE, typed.values)


def _usable_rows(reader: ColumnReader, columns: list[Typed], target: Typed) -> NDArray[np.intp]:
    gapped = [typed for typed in (*columns, target) if typed.missing.any()]
    policy = reader.options.missing
    if reader.options.numeric_target and target.missing.any() and policy != "drop":
        _refuse_gaps(reader, target, True, "drop")  # such a gap may well hide the largest values
    if gapped and policy == "error":
        way = "drop" if gapped == [target] else "value"
        each(lambda typed: _refuse_gaps(reader, typed, typed is target, way), gapped)
    lacking = np.any([typed.missing for typed in [target, *(gapped if policy == "drop" else [])]], axis=0)
    names = listing(repr(typed.column.name) for typed in (gapped if policy == "drop" else [target]))
    if lacking.all():
        raise InputError(f"no row is left, since each lacks a value in {names}; if one is empty, ", LEAVE_OUT)
    if lacking.any():
        rows = count_of(int(lacking.sum()), "row")
        reader.notify(Notice(f"Dropped {rows} with a missing value in {names}."))
    return np.flatnonzero(~lacking)


def _refuse_gaps(reader: ColumnReader, typed: Typed, is_target: bool, way: str) -> None:
    if typed.missing.all() and not is_target:
        advice = Message("the whole column is empty, so ", LEAVE_OUT)
        raise reader.missing_doubt(typed, advice, drop=(typed.column.name,))
    as_value = Message(Keyword("missing", "value"), " makes missing a value of its own, and ")
    raise reader.missing_doubt(typed, Message("" if is_target else as_value, DROP_ROWS), missing=way)


def _features(reader: ColumnReader, typed: Typed, rows: NDArray[np.intp]) -> Iterator[Feature]:
    name, notation = typed.column.name, replace(typed.notation, missing=reader.na_values)
    gaps = typed.missing if len(rows) == len(typed.values) else typed.missing[rows]
    if typed.kind == "category":
        present = np.unique(typed.values[rows][~gaps]).astype(int)
        categories = [typed.categories[position] for position in present]
        if gaps.any():
            categories.append("")
        yield from (Feature(name, "category", category, notation=notation) for category in categories)
    else:
        sides: tuple[Side | None, ...] = ("left", "right") if gaps.any() else (None,)
        for side in sides:
            yield Feature(name, typed.kind, None, side, typed.categories, typed.origin, notation)
