"""A table with each value replaced by its rank in its column.

A cut depends on order alone. Solvers see only ranks, so none of them can round two values together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

_BLOCK_CELLS = 2**15  # fit the processor's cache


@dataclass(frozen=True, eq=False)
class RankedTable:
    ranks: NDArray[np.int32]  # rows x columns; each column uses every rank from 0 to its highest
    labels: NDArray[np.int32]  # a class may have no row
    units: NDArray[np.int64] | None = None  # each row's weight, if it has one, as a whole number of `unit`
    unit: Fraction | int = 1

    @classmethod
    def from_values(cls, values: NDArray, labels: NDArray, check_time: Callable[[], object] = bool) -> Self:
        # Columns of two values need no sorting, and wide tables have little else.
        is_above_lowest = values > values.min(axis=0)
        ranks = is_above_lowest.astype(np.int32, order="F")
        for column in np.flatnonzero((is_above_lowest & (values < values.max(axis=0))).any(axis=0)):
            check_time()
            ranks[:, column] = _ranked(values[:, column])
        return cls(np.ascontiguousarray(ranks), np.ascontiguousarray(labels, dtype=np.int32))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def weights(self) -> NDArray[np.int64]:
        """What each row adds to the errors if it is wrong. Solvers count all errors in these units."""
        return np.ones(len(self), dtype=np.int64) if self.units is None else self.units

    @cached_property
    def class_weights(self) -> NDArray[np.int64]:
        return sum_by(self.labels, self.weights)

    @cached_property
    def total_weight(self) -> int:
        return int(self.class_weights.sum())

    @cached_property
    def class_count(self) -> int:
        """The number of classes that have any weight."""
        return int(np.count_nonzero(self.class_weights))

    @cached_property
    def commonest_label(self) -> int:
        """The class of the best single leaf; of tied classes, the first."""
        return int(self.class_weights.argmax())

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        """A number for each row, from 0 up, that it shares with exactly the rows of equal features."""
        # The ranks are the digits of one number, which is ranked anew before it could overflow.
        keys, first, distinct = np.zeros(len(self), dtype=np.intp), 0, 1
        bits = np.array([0, *(top.bit_length() for top in self.ranks.max(axis=0).tolist())]).cumsum()
        while first < self.ranks.shape[1] and distinct < len(self):
            end = int(np.searchsorted(bits, bits[first] + 63 - distinct.bit_length(), side="right")) - 1
            digits = self.ranks[:, first:end] @ (1 << (bits[end] - bits[first + 1 : end + 1]))
            values, keys = np.unique((keys << (bits[end] - bits[first])) + digits, return_inverse=True)
            first, distinct = end, len(values)
        return keys

    @cached_property
    def majority_labels(self) -> NDArray[np.int32]:
        """For each row, the heaviest class among the rows equal to it; of tied classes, the first."""
        if self.groups.max() == len(self) - 1:
            return self.labels
        span = int(self.labels.max()) + 1
        pairs, pair_of = np.unique(self.groups * span + self.labels, return_inverse=True)
        pairs = pairs[np.lexsort((-sum_by(pair_of, self.weights), pairs // span))]
        winners = pairs[np.unique(pairs // span, return_index=True)[1]] % span
        return winners[self.groups].astype(np.int32)

    @cached_property
    def unavoidable_errors(self) -> int:
        """The errors that every tree makes, since equal rows reach the same leaf."""
        return int(self.weights[self.majority_labels != self.labels].sum())

    def first_conflict(self) -> NDArray[np.intp]:
        """Rows that are equal but differ in class. Needs `unavoidable_errors` > 0."""
        overruled = np.argmax((self.majority_labels != self.labels) & (self.weights > 0))
        return np.flatnonzero(self.groups == self.groups[overruled])


def by_columns(matrix: NDArray, dtype: type[np.generic]) -> NDArray:
    """A copy with each column in one piece. numpy's own would read a tall matrix once for each column."""
    copy, step = np.empty(matrix.shape, dtype, order="F"), max(64, _BLOCK_CELLS // max(1, matrix.shape[1]))
    for start in range(0, len(matrix), step):
        copy[start : start + step] = matrix[start : start + step]
    return copy


def _ranked(values: NDArray) -> NDArray[np.integer]:
    """numpy sorts numbers far sooner than it finds their order, so many floats carry their row along."""
    if values.dtype != np.float64 or len(values) < _BLOCK_CELLS:
        return np.unique(values, return_inverse=True)[1]
    bits, row_mask = values.view(np.int64), (1 << len(values).bit_length()) - 1
    keys = bits ^ (bits >> 63 & np.iinfo(np.int64).max)  # in the order of the floats
    order = np.sort(keys & ~row_mask | np.arange(len(values))) & row_mask
    rising = values[order]
    if (rising[1:] < rising[:-1]).any():  # some differ only in the bits that the row replaced
        mended = np.argsort(rising, kind="stable")
        order, rising = order[mended], rising[mended]
    ranks = np.zeros(len(values), np.int32)
    ranks[order[1:]] = np.cumsum(rising[1:] != rising[:-1], dtype=np.int32)
    return ranks


def sum_by(keys: NDArray[np.integer], weights: NDArray[np.int64]) -> NDArray[np.int64]:
    """numpy adds them as floats, which is exact since all the weights together stay below 2^53."""
    return np.bincount(keys, weights).astype(np.int64)
