"""Drops the rows and columns of a table that cannot matter to a perfect tree, and restores its trees."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable
from mintree.tree.rank_tree import LEAF, RankTree


class Part:
    """Some rows of a table, ranked anew, without constant, repeated and mirrored columns."""

    def __init__(self, whole: RankedTable, rows: NDArray[np.intp]) -> None:
        self.rows = rows
        self._original = whole.ranks[rows]
        keeps_all_ranks = len(rows) > whole.groups.max()
        ranks = self._original if keeps_all_ranks else RankedTable.from_values(self._original, rows).ranks
        self._columns = _distinct_columns(ranks)
        self.ranks = np.ascontiguousarray(ranks[:, self._columns])
        self._classes, labels = np.unique(whole.labels[rows], return_inverse=True)
        self.labels = labels.astype(np.int32)
        self._originals: dict[int, NDArray[np.int32]] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def restore(self, nodes: Iterable[tuple[int, int]]) -> RankTree:
        """A tree over this part, as a tree over the whole table."""
        return RankTree.from_preorder(
            (LEAF, self._classes[value])
            if column == LEAF
            else (self._columns[column], self._rank(column, value))
            for column, value in nodes
        )

    def _rank(self, column: int, rank: int) -> int:
        """Midway to the part's next rank, which is the best guess for the rows that it lacks."""
        if column not in self._originals:
            self._originals[column] = np.unique(self._original[:, self._columns[column]])
        low, high = self._originals[column][rank : rank + 2]
        return (int(low) + int(high) - 1) // 2


def distinct_rows(table: RankedTable) -> NDArray[np.intp]:
    return np.sort(np.unique(table.groups, return_index=True)[1])


def _distinct_columns(ranks: NDArray[np.int32]) -> list[int]:
    seen, kept = {bytes(ranks.itemsize * len(ranks))}, []
    for position, (column, top) in enumerate(zip(ranks.T, ranks.max(axis=0), strict=True)):
        if column.tobytes() not in seen:
            seen |= {column.tobytes(), (top - column).tobytes()}
            kept.append(position)
    return kept
