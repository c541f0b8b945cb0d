"""The columns of arrays, DataFrames and the sets that scikit-learn ships."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.errors import InputError
from mintree.reading import limits
from mintree.reading.column import EXACT_INTEGERS, Column, exact_text
from mintree.reading.table import Cells

BUNDLED = ("iris", "wine", "breast_cancer", "digits")


def read_bundled(name: str) -> Cells:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    target = Column.from_values("target", bunch.target_names[bunch.target].tolist())
    return Cells((*map(Column, map(str, bunch.feature_names), bunch.data.T), target), len(bunch.data))


def cells_of(X: Any) -> Cells:
    if hasattr(X, "iloc") and X.ndim == 2:
        _check_matrix(X.shape)
        return Cells(tuple(_series_column(str(name), series) for name, series in X.items()), len(X))
    if hasattr(X, "to_pandas"):  # polars and pyarrow
        return cells_of(X.to_pandas())
    if hasattr(X, "toarray"):
        _check_matrix(X.shape)  # before the zeros take memory
        X = X.toarray()
    matrix = as_array(X)
    _check_matrix(matrix.shape)
    return Cells(tuple(array_column(f"x{n}", cells) for n, cells in enumerate(matrix.T)), len(matrix))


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
    if len(set(names)) < len(names) or not all(names) or names[0].startswith("Unnamed"):
        return None
    values = np.array(X, dtype=np.float64, order="F")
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
        fault = "some of its durations are too close to be told apart; round them" * are_merged
        return Column(name, seconds, declared="time", fault=fault)
    if values.dtype.kind == "M":
        return Column.from_values(name, values.astype(str).tolist())
    return Column.from_values(
        name, (values.astype(str) if values.dtype.kind == "S" else values).tolist(), True
    )


def _series_column(name: str, series: Any) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iufcm":
        return array_column(name, series.to_numpy())
    if (
        getattr(getattr(series.dtype, "pyarrow_dtype", None), "ordered", None) is not None
    ):  # Arrow's categories
        series = series.array.__arrow_array__().to_pandas()
    column = Column.from_values(name, objects_of(series), is_typed=True)
    if series.dtype.name != "category":
        return column
    if series.dtype.ordered:
        return replace(column, levels=tuple(map(exact_text, series.dtype.categories)))
    return replace(column, categorical=True)


def objects_of(series: Any) -> list[Any]:
    return series.astype(object).where(series.notna(), None).to_numpy().tolist()
