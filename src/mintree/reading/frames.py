"""Takes arrays and DataFrames to a Dataset, or to the values that a tree asks for."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset, Feature, Label
from mintree.data.notation.names import sign_of_identifier
from mintree.data.notation.numerals import is_number
from mintree.data.notation.words import fold_category
from mintree.errors import InputError
from mintree.reading.column import Column, factorized
from mintree.reading.columns.categories import read_categories
from mintree.reading.columns.choice import assign_roles
from mintree.reading.columns.classes import check_discrete
from mintree.reading.columns.reader import ColumnReader, Typed
from mintree.reading.dataset.assemble import assemble
from mintree.reading.dataset.matching import match
from mintree.reading.doubts import without_doubts
from mintree.reading.options import DEFAULTS, EstimatorOptions, ReadOptions
from mintree.reading.table import Cells
from mintree.reading.typed import tables
from mintree.wording import Notify, warn_only


def to_dataset(
    X: Any, y: Any, options: ReadOptions = DEFAULTS, notify: Notify = warn_only, *, sample_weight: Any = None
) -> Dataset:
    """The classes are y's own values, sorted. An array's columns are called x0, x1 and so on."""
    X, read = tables.as_pandas(X), partial(_from_cells, y, sample_weight)
    has_settings = options.drop or options.keep or options.categorical or options.weights or options.na_values
    if has_settings or options.conflicts != "keep" or (plain := tables.plain_matrix(X)) is None:
        return without_doubts(partial(read, tables.cells_of(X)), options, notify)
    # Finite numbers need no reading. Only the columns that may deserve a remark go the long way.
    names, values = plain
    some = tuple(Column(x, values[:, n]) for n, x in enumerate(names) if not n or sign_of_identifier(x))
    data = without_doubts(partial(read, Cells(some, len(values), is_chosen=True)), options, notify)
    kept = values if data.origins is None else values[data.origins]
    return replace(data, values=kept, features=tuple(map(Feature, names)))


def _from_cells(y: Any, sample_weight: Any, table: Cells, options: ReadOptions, notify: Notify) -> Dataset:
    roles = assign_roles(table, options, notify, has_classes=False)
    rows = roles.features.row_count
    if sample_weight is not None:
        if roles.weights:
            raise InputError("give either a column of weights or sample_weight, not both")
        weights = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
        weights = _one_for_each_row(weights, rows, "sample_weight", "weight")
        roles = roles._replace(weights=tables.array_column("sample_weight", weights))
    y_options = replace(options, case="keep", na_values=()) if type(options) is EstimatorOptions else options
    classes = _classes(ColumnReader(roles.features, y_options, notify), tables.as_pandas(y), rows)
    return assemble(ColumnReader(roles.features, options, notify), roles, *classes)


def encode(
    X: Any,
    features: Sequence[Feature],
    notify: Notify = warn_only,
    needed: Collection[int] | None = None,
    by_name: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> NDArray[np.float64]:
    """Values for a tree's features, or the `needed` ones. Columns match by name if both sides have names."""
    table = tables.cells_of(X := tables.as_pandas(X))
    names = list(dict.fromkeys(feature.column for feature in features))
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
    options = DEFAULTS.for_tree(reading or {})
    return without_doubts(partial(match, table, features, wanted), options, notify)[0]


def _one_for_each_row(given: Any, rows: int, name: str, noun: str) -> NDArray:
    holds_objects = hasattr(given, "iloc") and not tables.is_numeric(given.dtypes)
    array = tables.as_array(tables.objects_of(given) if holds_objects else given)
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{name} must hold one {noun} for each of X's {rows} rows, not shape {array.shape}")
    return array.ravel()


def _classes(reader: ColumnReader, y: Any, rows: int) -> tuple[Typed, tuple[Label, ...]]:
    if hasattr(y, "iloc") and y.ndim == 2 and y.shape[1] == 1:
        y = y.iloc[:, 0]
    array = _one_for_each_row(y, rows, "y", "class")
    name = str(getattr(y, "name", None) or "y")
    values, places = _factors(array)
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if reader.na_values:
        kept = Column.from_values(name, values, is_typed=True).without(reader.na_values).cells()
        values = [value if cell else None for value, cell in zip(values, kept, strict=True)]
    present = [x for x in values if x is not None and (not isinstance(x, float) or math.isfinite(x))]
    if stray := [value for value in present if not isinstance(value, Label)]:
        raise InputError(f"classes must be text or numbers, not {stray[0]!r}")
    if reader.options.numeric_target and any(isinstance(value, str) for value in present):
        texts = [(row, values[at]) for row, at in enumerate(places) if isinstance(values[at], str)]
        row, text = next((one for one in texts if not is_number(one[1])), texts[0])
        raise InputError(f"row {row}: the target is the text {text[:80]!r}, but must be a number")
    if reader.options.numeric_target and len(set(map(float, present))) < len(set(present)):
        raise InputError("some targets have too many digits to be told apart; subtract a constant from them")
    try:
        labels = sorted(set(present))
    except TypeError as error:
        raise InputError("y mixes text with numbers; make its classes one or the other") from error
    if not reader.options.numeric_target and any(isinstance(x, float) and x % 1 for x in labels):
        check_discrete(name, list(map(float, labels)), rows)
    by_label = {label: position for position, label in enumerate(labels)}
    positions = np.array([by_label.get(value) for value in values], dtype=np.float64)[places]
    # Its cells serve only to name a missing or infinite class.
    cells = Column.from_values(name, array.tolist() if len(present) < len(values) else [])
    if reader.options.case == "keep" or len({fold_category(str(label)) for label in labels}) == len(labels):
        return Typed(cells, "category", positions), tuple(labels)
    typed = read_categories(reader, Column.from_values(name, [values[at] for at in places], is_typed=True))
    return typed, typed.categories  # with the spellings of one word as one class


def _factors(array: NDArray) -> tuple[list[Any], NDArray[np.integer]]:
    """Values, and each row's position among them, so that each class is looked at once where it can be."""
    if array.dtype.kind in "biufU":
        distinct, places = np.unique(array, return_inverse=True)
        return distinct.tolist(), places
    values = array.tolist()
    is_hashable = set(map(type, values)) in ({str}, {int})
    return factorized(values) if is_hashable else (values, np.arange(len(values)))
