"""The columns of arrays, DataFrames, Parquet files and the sets that scikit-learn ships."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.errors import InputError
from mintree.reading import limits
from mintree.reading.options import Notify
from mintree.reading.table import EXACT_INTEGERS, Cells, Column

BUNDLED = ("iris", "wine", "breast_cancer", "digits")


def read_bundled(name: str) -> Cells:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    target = Column.from_values("target", bunch.target_names[bunch.target].tolist())
    return Cells((*map(Column, map(str, bunch.feature_names), bunch.data.T), target), len(bunch.data))


def read_parquet(content: bytes, notify: Notify) -> Cells:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        facts = file.metadata
        limits.check_shape(facts.num_rows, facts.num_columns)
        limits.check_bytes(sum(facts.row_group(n).total_byte_size for n in range(facts.num_row_groups)))
        frame = file.read().to_pandas(integer_object_nulls=True)  # as floats, long integers would be rounded
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"the Parquet file is damaged or cut off ({error})") from error
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif "__index_level_0__" in file.schema_arrow.names:
        notify("Dropped the unnamed index column.")
    return cells_of(frame)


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
        return Column(name, values / np.timedelta64(1, "s"))
    return Column.from_values(name, (values.astype(str) if values.dtype.kind in "MS" else values).tolist())


def _series_column(name: str, series: Any) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iufcm":
        return array_column(name, series.to_numpy())
    column = Column.from_values(name, objects_of(series))
    return replace(column, categorical=series.dtype.name == "category")


def objects_of(series: Any) -> list[Any]:
    return series.astype(object).where(series.notna(), None).to_numpy().tolist()
