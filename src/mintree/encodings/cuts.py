"""A table as the models see it: distinct rows with weights, and the cuts that part them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable, sum_by
from mintree.tree.rank_tree import RankTree

MIXED = -1


@dataclass(frozen=True, eq=False)
class Cuts:
    """A table's distinct rows, and the cuts that a model chooses from. `len` gives the number of cuts.

    Cuts are numbered by column, then threshold. Of those that part the rows alike, one is kept.

    A chain is a run of cuts whose order a model may use: a row that one cut sends left is sent left by all
    later ones. Either each column is a chain, or each cut is its own, which gives the published models.

    Attributes
    ----------
    ranks : ndarray of shape (rows, columns)
        Each value's rank in its column.
    labels : ndarray of shape (rows,)
        Each row's class, as a position in `classes`.
    weights : ndarray of shape (rows,)
        The errors that a row counts for, all its copies together, in the table's units.
    counts : ndarray of shape (rows,)
        How often each row occurs.
    classes : ndarray
        The classes that occur.
    columns, thresholds : ndarray of shape (cuts,)
        A cut sends a row left if its rank in that column is at most that threshold.
    firsts : ndarray of shape (chains,)
        The first cut of each chain.

    Examples
    --------
    >>> from mintree import Dataset
    >>> cuts = Cuts.of(Dataset.from_arrays([[1], [2], [3]], ["a", "b", "b"]).table, ordered=True)
    >>> cuts.goes_right().tolist()
    [[False, False], [True, False], [True, True]]
    >>> cuts.vertex(0, cuts.leaf(0), cuts.leaf(1)).size
    1
    """

    ranks: NDArray[np.int32]
    labels: NDArray[np.intp]
    weights: NDArray[np.int64]
    counts: NDArray[np.intp]
    classes: NDArray[np.int32]
    columns: NDArray[np.intp]
    thresholds: NDArray[np.intp]
    firsts: NDArray[np.intp]

    @classmethod
    def of(cls, table: RankedTable, *, ordered: bool, merged: bool = True) -> Self:
        """List a table's cuts. `ordered` makes each column a chain; `merged` keeps repeated rows once."""
        classes, labels = np.unique(table.labels, return_inverse=True)
        keys = table.groups * len(classes) + labels if merged else np.arange(len(table))
        _, rows, row_of, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        ranks, weights = table.ranks[rows], sum_by(row_of, table.weights)
        columns, thresholds = _distinct_cuts(ranks)
        firsts = np.unique(columns, return_index=True)[1] if ordered else np.arange(len(columns))
        return cls(ranks, labels[rows], weights, counts, classes, columns, thresholds, firsts)

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def rows(self) -> int:
        return len(self.labels)

    @cached_property
    def lasts(self) -> NDArray[np.intp]:
        """The last cut of each chain."""
        return np.append(self.firsts[1:], len(self)) - 1

    @cached_property
    def chain_of(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.firsts)), self.lasts - self.firsts + 1)

    @cached_property
    def links(self) -> NDArray[np.intp]:
        """The cuts that have a successor in their chain."""
        return np.delete(np.arange(len(self)), self.lasts)

    @cached_property
    def nearest(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each row and chain, the first cut that sends the row left, and the last that sends it right.

        Where there is none, the entry is the number of cuts.
        """
        span, chain_columns = int(self.ranks.max()) + 1, self.columns[self.firsts]
        places = np.searchsorted(
            self.columns * span + self.thresholds, chain_columns * span + self.ranks[:, chain_columns]
        ).clip(self.firsts, self.lasts + 1)
        none = len(self)
        return np.where(places <= self.lasts, places, none), np.where(places > self.firsts, places - 1, none)

    def goes_right(self) -> NDArray[np.bool_]:
        """Tell where each cut sends each row.

        Returns
        -------
        ndarray of bool, of shape (rows, cuts)
            True if the cut sends the row right.
        """
        return self.ranks[:, self.columns] > self.thresholds

    def sole_classes(self) -> NDArray[np.intp]:
        """For each side (left, right) and cut: the class of all the rows there, or MIXED."""
        lowest, highest = self.ranks.argmin(axis=0), self.ranks.argmax(axis=0)
        left, right = self.labels[lowest], self.labels[highest]
        first_other = np.where(self.labels[:, None] != left, self.ranks, self.ranks.max() + 1).min(axis=0)
        last_other = np.where(self.labels[:, None] != right, self.ranks, 0).max(axis=0)
        pure = [self.thresholds < first_other[self.columns], self.thresholds >= last_other[self.columns]]
        return np.where(pure, [left[self.columns], right[self.columns]], MIXED)

    def leaf(self, label: int | np.integer) -> RankTree:
        """Make a leaf.

        Parameters
        ----------
        label : int
            Its class, numbered as in `labels`.

        Returns
        -------
        RankTree
        """
        return RankTree.leaf(self.classes[label])

    def vertex(self, cut: int | np.integer, left: RankTree, right: RankTree) -> RankTree:
        """Make a tree from its root's cut and two subtrees.

        Parameters
        ----------
        cut : int
            The cut's number, as in the columns of `goes_right`.
        left, right : RankTree

        Returns
        -------
        RankTree
        """
        return RankTree.cut(self.columns[cut], self.thresholds[cut], left, right)


def _distinct_cuts(ranks: NDArray[np.int32]) -> NDArray[np.intp]:
    """Return the columns and thresholds of the cuts that part the rows differently.

    A hash of a cut's sides finds an earlier cut that may be equal or mirrored, and the rows confirm it.
    """
    row_hashes = np.random.default_rng(0).integers(2**64, size=len(ranks), dtype=np.uint64)
    seen: dict[int, tuple[int, int]] = {}
    kept = []
    for column, values in enumerate(ranks.T):
        sums = np.zeros(values.max() + 1, dtype=np.uint64)
        np.add.at(sums, values, row_hashes)
        left = sums.cumsum()
        for threshold, key in enumerate(np.minimum(left, left[-1] - left)[:-1].tolist()):
            earlier = seen.setdefault(key, (column, threshold))
            if earlier[0] == column or not _part_alike(
                values <= threshold, ranks[:, earlier[0]] <= earlier[1]
            ):
                kept.append((column, threshold))
    return np.array(kept, dtype=np.intp).reshape(-1, 2).T


def _part_alike(a: NDArray[np.bool_], b: NDArray[np.bool_]) -> bool:
    return np.count_nonzero(a == b) in (0, len(a))
