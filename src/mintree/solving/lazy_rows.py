"""Asks about a sample of the rows, and adds rows to it only as counterexamples (after Avellaneda, AAAI 2020).

If no perfect tree within the budget fits the sample, none fits the table. A tree that fits the sample is
returned only if it fits the table too.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.data.ranks import RankedTable
from mintree.errors import CheckError
from mintree.solving.run import Run
from mintree.solving.strategies import Budget
from mintree.tree.rank_tree import LEAF, RankTree
from mintree.tree.thresholds import place_thresholds
from mintree.tree.tree import Cut, Tree

Answer = Callable[[RankedTable, Budget], RankTree | None]

_GROWTH = 0.15  # of the sample, per round: each round costs a search from scratch


class LazyRows:
    """A `Decide` for perfect trees. The sample only grows, so what it has refuted stays refuted."""

    def __init__(self, table: RankedTable, answer: Answer, run: Run) -> None:
        self._table, self._answer, self._run = table, answer, run
        self._data = Dataset.from_arrays(table.ranks, table.labels)
        self._rows = np.unique(table.labels, return_index=True)[1]
        self._refuted: list[Budget] = []
        self._random = np.random.default_rng(0)

    def __call__(self, budget: Budget) -> RankTree | None:
        budget = replace(budget, least_size=self._least_size(budget))
        while True:
            self._run.count("samples")
            self._run.stats["sampled_rows"] = len(self._rows)
            sample = self._data.take(self._rows)
            if (found := self._answer(sample.table, budget)) is None:
                self._refuted.append(budget)
                return None
            tree = place_thresholds(found, sample)
            wrong = np.flatnonzero(tree.labels(self._data.values) != self._data.labels)
            if not len(wrong):
                return _over_ranks(tree)
            self._add_some(wrong)

    def _least_size(self, budget: Budget) -> int:
        """A bound that holds for the table need not hold for the sample, so trust only the sample's own."""
        depth = budget.depth or budget.size
        sizes = [known.size + 1 for known in self._refuted if known.depth is None or known.depth >= depth]
        return max([self._table.class_count - 1, *sizes])

    def _add_some(self, wrong: NDArray[np.intp]) -> None:
        if np.isin(wrong, self._rows).any():
            raise CheckError("the back end's tree gets a row wrong that its model holds")
        count = 1 + int(_GROWTH * len(self._rows))
        self._rows = np.append(self._rows, self._random.permutation(wrong)[:count])


def _over_ranks(tree: Tree) -> RankTree:
    """The tree's values are ranks and its classes are labels, as it was placed on a table of those."""
    return RankTree.from_preorder(
        (node.feature, int(node.threshold))
        if isinstance(node, Cut)
        else (LEAF, int(tree.classes[node.label]))
        for node in tree.nodes
    )
