"""Searches some of the rows, and adds others only as counterexamples (after Avellaneda, AAAI 2020).

If no perfect tree within a budget fits these rows, none fits the table. A tree that fits them counts only
once it is right on every row. The set only grows, so what it has refuted stays refuted.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable
from mintree.errors import CheckError
from mintree.search.part import Part, distinct_rows
from mintree.tree.rank_tree import LEAF, RankEnsemble, RankModel, RankTree


class WorkingSet:
    """`growth` gives the rows to add to a set of some length. Adding a share of it needs few restarts."""

    def __init__(self, table: RankedTable, random_rows: int, growth: Callable[[int], int]) -> None:
        self._table, self._rows, self._growth = table, distinct_rows(table), growth
        self._random = np.random.default_rng(0)
        one_of_each_class = np.unique(table.labels[self._rows], return_index=True)[1]
        sample = self._random.choice(len(self._rows), min(len(self._rows), random_rows), replace=False)
        self.part = Part(table, self._rows[np.union1d(one_of_each_class, sample)])

    def add_counterexamples(self, model: RankModel) -> int:
        """Returns how many it added: 0 if `model`, which is over the whole table, is perfect."""
        if isinstance(model, RankEnsemble):
            rows, votes = np.unique(
                np.concatenate(list(map(self._wrong_rows, model.trees))), return_counts=True
            )
            wrong = rows[2 * votes > len(model.trees)]
        else:
            wrong = self._wrong_rows(model)
        if np.isin(wrong, self.part.rows).any():
            raise CheckError("the search's tree gets a row wrong that it was given")
        if len(more := self._random.permutation(wrong)[: self._growth(len(self.part))]):
            self.part = Part(self._table, np.concatenate([self.part.rows, more]))
        return len(more)

    def _wrong_rows(self, tree: RankTree) -> NDArray[np.intp]:
        wrong, waiting = [], [self._rows]
        for column, value in tree.nodes:
            here = waiting.pop()
            if column == LEAF:
                wrong.append(here[self._table.labels[here] != value])
            else:
                goes_left = self._table.ranks[here, column] <= value
                waiting += [here[~goes_left], here[goes_left]]
        return np.concatenate(wrong)
