"""Rows that are equal but differ in class: what made them so, and their majority."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import EDGE, Dataset
from mintree.reading.columns.reader import Typed
from mintree.reading.options import Notify, ReadOptions
from mintree.reading.table import count_of

_MOST_PAIRS = 1000


def merged_cells(data: Dataset, columns: list[Typed], rows: NDArray[np.intp]) -> str:
    """Names two different cells, if reading them as one value made rows conflict. `rows` are those kept."""
    written = [typed for typed in columns if typed.column.is_spelled and typed.kind != "category"]
    pairs = _conflicts(data.compact) if written else np.empty((0, 2), np.intp)
    for typed in written if len(pairs) else []:
        positions = typed.column.factors[1][rows[pairs]]
        differ = (positions[:, 0] != positions[:, 1]) & ~typed.missing[rows[pairs[:, 0]]]
        if differ.any():
            one, other = (repr(typed.column.spellings[position]) for position in positions[differ.argmax()])
            return f"{one} and {other} in column {typed.column.name!r} were read as one {typed.kind}"
    return ""


def _conflicts(data: Dataset) -> NDArray[np.intp]:
    """Some pairs of them. Sorting by one sum for each row is far quicker than ranking each column."""
    sums, factors = np.zeros(len(data)), np.random.default_rng(0).random(len(data.features))
    with np.errstate(all="ignore"):
        for feature, factor, values in zip(data.features, factors, data.values.T, strict=True):
            sums += factor * (np.where(np.abs(values) == EDGE, np.pi, values) if feature.missing else values)
    if len(np.unique(sums)) == len(sums):
        return np.empty((0, 2), np.intp)
    order = np.argsort(sums)
    pairs = np.column_stack([order[:-1], order[1:]])
    pairs = pairs[(np.diff(data.labels[order]) != 0) & (sums[order[:-1]] == sums[order[1:]])][:_MOST_PAIRS]
    return pairs[(data.values[pairs[:, 0]] == data.values[pairs[:, 1]]).all(axis=1)]


def settle_conflicts(data: Dataset, options: ReadOptions, notify: Notify) -> Dataset:
    if options.conflicts != "majority":
        return data
    overruled = np.flatnonzero(data.compact.table.majority_labels != data.labels)
    where = f" by the majority of their equals: {data.name_rows(overruled)}" if len(overruled) else ""
    notify(f"Overruled {count_of(len(overruled), 'row')}{where}.")
    return replace(data, labels=data.compact.table.majority_labels) if len(overruled) else data
