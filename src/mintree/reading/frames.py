"""Takes arrays and DataFrames to a Dataset, or to the values that a tree asks for."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset, Feature, Label
from mintree.errors import InputError
from mintree.reading.column import Column, factorized
from mintree.reading.columns.choice import assign_roles
from mintree.reading.columns.classes import check_discrete
from mintree.reading.columns.doubts import possible_identifiers
from mintree.reading.columns.reader import ColumnReader, Typed
from mintree.reading.dataset.assemble import assemble
from mintree.reading.dataset.matching import match
from mintree.reading.options import DEFAULTS, Notify, ReadOptions, warn_only
from mintree.reading.table import Cells
from mintree.reading.typed.tables import (
    array_column,
    as_array,
    cells_of,
    is_numeric,
    objects_of,
    plain_matrix,
)


def to_dataset(
    X: Any, y: Any, options: ReadOptions = DEFAULTS, notify: Notify = warn_only, *, sample_weight: Any = None
) -> Dataset:
    """The classes are y's own values, sorted. An array's columns are called x0, x1 and so on."""
    picks_columns = options.drop or options.keep or options.categorical or options.weights
    if picks_columns or options.conflicts != "keep" or (plain := plain_matrix(X)) is None:
        return _from_cells(cells_of(X), y, options, notify, sample_weight)
    # Finite numbers need no reading. Only the columns that may deserve a remark go the long way.
    names, values = plain
    suspects = tuple(Column(names[n], values[:, n]) for n in sorted({0, *possible_identifiers(values)}))
    data = _from_cells(Cells(suspects, len(values)), y, options, notify, sample_weight)
    kept = values if data.origins is None else values[data.origins]
    return replace(data, values=kept, features=tuple(map(Feature, names)))


def _from_cells(table: Cells, y: Any, options: ReadOptions, notify: Notify, sample_weight: Any) -> Dataset:
    roles = assign_roles(table, options, notify, has_classes=False)
    rows = roles.features.row_count
    if sample_weight is not None:
        if roles.weights:
            raise InputError("give either a column of weights or sample_weight, not both")
        weights = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
        column = array_column("sample_weight", _one_for_each_row(weights, rows, "sample_weight", "weight"))
        roles = roles._replace(weights=column)
    return assemble(ColumnReader(roles.features, options, notify), roles, *_classes(y, rows))


def encode(
    X: Any,
    features: Sequence[Feature],
    notify: Notify = warn_only,
    needed: Collection[int] | None = None,
    by_name: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> NDArray[np.float64]:
    """Values for a tree's features, or the `needed` ones. Columns match by name if both sides have names."""
    table, names = cells_of(X), list(dict.fromkeys(feature.column for feature in features))
    labels = list(getattr(X, "columns", ()))
    has_words = any(isinstance(label, str) for label in labels)
    made_from_array = names == [f"x{place}" for place in range(len(names))]
    shares_names = bool(labels) and any(map(table.find, names))
    if by_name or shares_names or (has_words and not made_from_array):
        table = table.with_distinct_names(notify)
    elif len(table.columns) == len(names):
        table = replace(table, columns=tuple(replace(c, name=names[n]) for n, c in enumerate(table.columns)))
    else:
        raise InputError(f"X has {len(table.columns)} columns, but the tree was made from {len(names)}")
    wanted = range(len(features)) if needed is None else needed
    return match(table, features, wanted, DEFAULTS.for_tree(reading or {}), notify)[0]


def _one_for_each_row(given: Any, rows: int, name: str, noun: str) -> NDArray:
    array = as_array(objects_of(given) if hasattr(given, "iloc") and not is_numeric(given.dtypes) else given)
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{name} must hold one {noun} for each of X's {rows} rows, not shape {array.shape}")
    return array.ravel()


def _classes(y: Any, rows: int) -> tuple[Typed, tuple[Label, ...]]:
    if hasattr(y, "iloc") and y.ndim == 2 and y.shape[1] == 1:
        y = y.iloc[:, 0]
    array = _one_for_each_row(y, rows, "y", "class")
    name = str(getattr(y, "name", None) or "y")
    values, places = _factors(array)
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    present = [x for x in values if x is not None and (not isinstance(x, float) or math.isfinite(x))]
    if stray := [value for value in present if not isinstance(value, Label)]:
        raise InputError(f"classes must be text or numbers, not {stray[0]!r}")
    try:
        labels = sorted(set(present))
    except TypeError as error:
        raise InputError("y mixes text with numbers; make its classes one or the other") from error
    if any(isinstance(label, float) and not label.is_integer() for label in labels):
        check_discrete(name, list(map(float, labels)), rows)
    by_label = {label: position for position, label in enumerate(labels)}
    positions = np.array([by_label.get(value) for value in values], dtype=np.float64)[places]
    # Its cells serve only to name a missing or infinite class.
    cells = (
        Column.from_values(name, array.tolist()) if len(present) < len(values) else Column(name, positions)
    )
    return Typed(cells, "category", positions), tuple(labels)


def _factors(array: NDArray) -> tuple[list[Any], NDArray[np.integer]]:
    """Values, and each row's position among them, so that each class is looked at once where it can be."""
    if array.dtype.kind in "biufU":
        distinct, places = np.unique(array, return_inverse=True)
        return distinct.tolist(), places
    values = array.tolist()
    return (
        factorized(values) if set(map(type, values)) in ({str}, {int}) else (values, np.arange(len(values)))
    )
