"""Arrays and DataFrames, read by the same rules as files."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset, Feature, Label
from mintree.errors import InputError
from mintree.reading.assemble import assemble, chosen_columns
from mintree.reading.cells import EXACT_INTEGERS, Cells, Column
from mintree.reading.classes import check_discrete
from mintree.reading.keywords import without_flags
from mintree.reading.kinds import ColumnReader, Typed
from mintree.reading.limits import check_shape
from mintree.reading.matching import match
from mintree.reading.options import DEFAULTS, Notify, ReadOptions, warn_only


def to_dataset(X: Any, y: Any, options: ReadOptions = DEFAULTS, notify: Notify = warn_only) -> Dataset:
    """The classes are y's own values, sorted. An array's columns are called x0, x1 and so on."""
    with without_flags(notify) as remark:
        table = chosen_columns(_cells(X), options, remark)
        reader = ColumnReader(table, options, remark)
        return assemble(reader, list(map(reader.read, table.columns)), *_classes(y, table.row_count))


def encode(
    X: Any,
    features: Sequence[Feature],
    notify: Notify = warn_only,
    needed: Collection[int] | None = None,
    by_name: bool = False,
) -> NDArray[np.float64]:
    """Values for a tree's features, or the `needed` ones. Columns match by name if both sides have names."""
    table, names = _cells(X), list(dict.fromkeys(feature.column for feature in features))
    has_names = any(isinstance(name, str) for name in getattr(X, "columns", ()))
    made_from_array = names == [f"x{place}" for place in range(len(names))]
    if by_name or (has_names and (not made_from_array or any(map(table.find, names)))):
        table = table.with_distinct_names(notify)
    elif len(table.columns) == len(names):
        table = replace(
            table, columns=tuple(replace(c, name=n) for c, n in zip(table.columns, names, strict=True))
        )
    else:
        raise InputError(f"X has {len(table.columns)} columns, but the tree was made from {len(names)}")
    with without_flags(notify) as remark:
        return match(table, features, range(len(features)) if needed is None else needed, DEFAULTS, remark)[0]


def frame_cells(frame: Any) -> Cells:
    _check_matrix(frame.shape)
    return Cells(tuple(_series_column(str(name), series) for name, series in frame.items()), len(frame))


def _cells(X: Any) -> Cells:
    if hasattr(X, "iloc") and X.ndim == 2:
        return frame_cells(X)
    if hasattr(X, "to_pandas"):  # polars and pyarrow
        return _cells(X.to_pandas())
    if hasattr(X, "toarray"):
        raise InputError("X is sparse; pass X.toarray()")
    matrix = _as_array(X)
    _check_matrix(matrix.shape)
    return Cells(
        tuple(_array_column(f"x{place}", cells) for place, cells in enumerate(matrix.T)), len(matrix)
    )


def _as_array(values: Any) -> NDArray:
    """Lists keep their objects, which numpy would round to floats or turn into text."""
    if np.ma.isMaskedArray(values):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data)
    return np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)


def _check_matrix(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"a table needs rows of equal length and a column or more, but its shape is {shape}")
    check_shape(*shape)


def _array_column(name: str, values: NDArray) -> Column:
    if values.dtype.kind == "c":
        raise InputError(f"column {name!r} holds complex numbers, which have no order")
    if values.dtype.kind in "biuf":
        numbers = values.astype(np.float64)
        if values.dtype.kind == "f" or np.abs(numbers).max() < EXACT_INTEGERS:
            return Column(name, numbers)
    if values.dtype.kind == "m":
        return Column(name, values / np.timedelta64(1, "s"))
    return Column.from_values(name, (values.astype(str) if values.dtype.kind in "MS" else values).tolist())


def _series_column(name: str, series: Any) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iufcm":
        return _array_column(name, series.to_numpy())
    column = Column.from_values(name, _objects(series))
    return replace(column, categorical=series.dtype.name == "category")


def _objects(series: Any) -> list[Any]:
    return series.astype(object).where(series.notna(), None).tolist()


def _classes(y: Any, rows: int) -> tuple[Typed, tuple[Label, ...]]:
    if hasattr(y, "iloc") and y.ndim == 2 and y.shape[1] == 1:
        y = y.iloc[:, 0]
    array = _as_array(_objects(y) if hasattr(y, "iloc") and y.ndim == 1 else y)
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(f"y must hold one class for each of X's {rows} rows, but its shape is {array.shape}")
    values = [value.item() if isinstance(value, np.generic) else value for value in array.ravel().tolist()]
    present = [
        value
        for value in values
        if value is not None and (not isinstance(value, float) or np.isfinite(value))
    ]
    if stray := [value for value in present if not isinstance(value, Label)]:
        raise InputError(f"classes must be text or numbers, not {stray[0]!r}")
    try:
        labels = sorted(set(present))
    except TypeError as error:
        raise InputError("y mixes text with numbers; make its classes one or the other") from error
    name = str(getattr(y, "name", None) or "y")
    if any(isinstance(label, float) and not label.is_integer() for label in labels):
        check_discrete(name, list(map(float, labels)), rows)
    by_label = {label: position for position, label in enumerate(labels)}
    positions = np.array([by_label.get(value) for value in values], dtype=np.float64)
    return Typed(Column.from_values(name, values), "category", positions), tuple(labels)
