"""A table with each value replaced by its rank in its column.

A cut depends on order alone. Solvers see only ranks, so none of them can round two values together.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class RankedTable:
    ranks: NDArray[np.int32]  # rows x columns; each column uses every rank from 0 to its highest
    labels: NDArray[np.int32]  # a class may have no row

    @classmethod
    def from_values(cls, values: NDArray, labels: NDArray) -> Self:
        ranks = np.empty(values.shape, dtype=np.int32)
        for column in range(values.shape[1]):
            ranks[:, column] = np.unique(values[:, column], return_inverse=True)[1]
        return cls(ranks, np.ascontiguousarray(labels, dtype=np.int32))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def class_count(self) -> int:
        """The number of classes that have a row."""
        return int(np.count_nonzero(np.bincount(self.labels)))

    @cached_property
    def commonest_label(self) -> int:
        """The class of the best single leaf; of tied classes, the first."""
        return int(np.bincount(self.labels).argmax())

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        """A number for each row, from 0 up, that it shares with exactly the rows of equal features."""
        if not self.ranks.shape[1]:
            return np.zeros(len(self), dtype=np.intp)
        as_bytes = np.ascontiguousarray(self.ranks).view(f"V{self.ranks.itemsize * self.ranks.shape[1]}")
        return np.unique(as_bytes.ravel(), return_inverse=True)[1]

    @cached_property
    def majority_labels(self) -> NDArray[np.int32]:
        """For each row, the commonest class among the rows equal to it; of tied classes, the first."""
        span = int(self.labels.max()) + 1
        pairs, counts = np.unique(self.groups * span + self.labels, return_counts=True)
        pairs = pairs[np.lexsort((-counts, pairs // span))]
        winners = pairs[np.unique(pairs // span, return_index=True)[1]] % span
        return winners[self.groups].astype(np.int32)

    @cached_property
    def unavoidable_errors(self) -> int:
        """The errors that every tree makes, since equal rows reach the same leaf."""
        return int(np.count_nonzero(self.majority_labels != self.labels))

    def first_conflict(self) -> NDArray[np.intp]:
        """Rows that are equal but differ in class. Needs `unavoidable_errors` > 0."""
        overruled = np.argmax(self.majority_labels != self.labels)
        return np.flatnonzero(self.groups == self.groups[overruled])
