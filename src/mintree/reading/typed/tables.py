"""The columns of arrays, and of the frames of any library."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.data import limits
from mintree.data.notation.numerals import EXACT_INTEGERS
from mintree.data.ranks import by_columns
from mintree.errors import InputError
from mintree.reading.column import Column, exact_text
from mintree.reading.table import Cells


def as_pandas(X: Any) -> Any:
    """The frame of any library as pandas', with its types. Anything else stays as it is."""
    if isinstance(X, np.ndarray | list | tuple) or hasattr(X, "iloc"):
        return X
    import narwhals

    frame: Any = narwhals.from_native(X, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame | narwhals.LazyFrame):
        return X
    frame = frame.lazy().collect()
    _check_matrix(frame.shape)
    table = frame.to_arrow().to_pandas(integer_object_nulls=True)  # as floats, long integers would be rounded
    for name, kind in frame.schema.items():
        if kind == narwhals.Enum:
            table[name] = table[name].cat.set_categories(kind.categories, ordered=True)
    return table


def cells_of(X: Any) -> Cells:
    if hasattr(X := as_pandas(X), "iloc") and X.ndim == 2:
        _check_matrix(X.shape)
        return Cells(tuple(_series_column(str(name), x) for name, x in X.items()), len(X), is_chosen=True)
    if hasattr(X, "toarray"):
        _check_matrix(X.shape)  # before the zeros take memory
        X = X.toarray()
    matrix = as_array(X)
    _check_matrix(matrix.shape)
    columns = tuple(array_column(f"x{n}", cells) for n, cells in enumerate(matrix.T))
    return Cells(columns, len(matrix), is_chosen=True)


def is_numeric(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def plain_matrix(X: Any) -> tuple[list[str], NDArray[np.float64]] | None:
    """The names and a copy of the values, if all are finite numbers under names that need no remark."""
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "biuf":
        names = [f"x{n}" for n in range(X.shape[1])]
    elif hasattr(X, "iloc") and X.ndim == 2 and all(map(is_numeric, X.dtypes)):
        names = list(map(str, X.columns))
    else:
        return None
    _check_matrix(X.shape)
    if len(set(names)) < len(names) or not all(names):
        return None
    values = by_columns(X, np.float64) if type(X) is np.ndarray else np.array(X, dtype=np.float64, order="F")
    return (names, values) if values.min() > -EXACT_INTEGERS and values.max() < EXACT_INTEGERS else None


def as_array(values: Any) -> NDArray:
    """Lists keep their objects, which numpy would round to floats or turn into text."""
    if np.ma.isMaskedArray(values):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data)
    return np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)


def _check_matrix(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"a table needs rows of equal length and a column or more, but its shape is {shape}")
    limits.check_shape(*shape)


def array_column(name: str, values: NDArray) -> Column:
    if values.dtype.kind == "c":
        raise InputError(f"column {name!r} holds complex numbers, which have no order")
    if values.dtype.kind in "biuf":
        numbers = values.astype(np.float64)
        if values.dtype.kind == "f" or np.abs(numbers).max() < EXACT_INTEGERS:
            return Column(name, numbers)
    if values.dtype.kind == "m":
        seconds = values / np.timedelta64(1, "s")
        are_merged = len(np.unique(seconds)) < len(np.unique(values))
        fault = "some of its durations are too close to be told apart; round them" if are_merged else ""
        return Column(name, seconds, declared="time", fault=fault)
    if values.dtype.kind == "M":
        return Column.from_values(name, values.astype(str).tolist())
    cells = values.astype(str) if values.dtype.kind == "S" else values
    return Column.from_values(name, cells.tolist(), is_typed=True)


def _series_column(name: str, series: Any) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iufcm":
        return array_column(name, series.to_numpy())
    if hasattr(getattr(series.dtype, "pyarrow_dtype", None), "ordered"):  # Arrow's categories
        series = series.array.__arrow_array__().to_pandas()
    column = Column.from_values(name, objects_of(series), is_typed=True)
    if series.dtype.name != "category":
        return column
    if series.dtype.ordered:
        return replace(column, levels=tuple(map(exact_text, series.dtype.categories)))
    return replace(column, categorical=True)


def objects_of(series: Any) -> list[Any]:
    return series.astype(object).where(series.notna(), None).to_numpy().tolist()
