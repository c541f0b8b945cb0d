"""Encodes the tree with the fewest weighted errors within a depth as MaxSAT.

This is our reconstruction after Shati, Cohen and McIlraith, SAT-based optimal classification trees for
non-binary data. The tree is complete. Its nodes count from 0, and n has the children 2n + 1 and 2n + 2.
No variable stands for a threshold: each node picks a column, and sends a lower part of its rows left.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mintree.encodings.base import Encoding
from mintree.encodings.cuts import Cuts
from mintree.encodings.dimacs import write_wcnf
from mintree.encodings.formula import TRUE, Formula, Literals, Values
from mintree.encodings.sat import BYTES_PER_CLAUSE
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankTree


class MaxSatModel(Encoding):
    """`formula` has the hard clauses. `soft` maps each row's literal "is classified right" to its weight.

    Every node must part the table's rows. That loses no tree: a leaf above the last level can take any cut,
    with its class on both sides.
    """

    def __init__(self, cuts: Cuts, budget: Budget) -> None:
        super().__init__(cuts, budget)
        self.formula = formula = Formula()
        nodes = 2**budget.depth_limit - 1
        self._columns = np.unique(cuts.columns)
        self._picks = formula.one_of(nodes, len(self._columns))
        self._goes_left = formula.variables(nodes, cuts.rows)
        for picks, column in zip(self._picks.T, self._columns, strict=True):
            self._follow_column(picks[:, None], cuts.ranks[:, column])
        label, is_right = formula.one_of(nodes + 1, len(cuts.classes)), formula.variables(cuts.rows)
        formula.add(-is_right, -self._route_rows(), label[:, cuts.labels])
        self.soft = dict(zip(is_right.tolist(), cuts.weights.tolist(), strict=True))

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        per_row = 2 * len(np.unique(cuts.columns)) + 7
        return 2**budget.depth_limit * (cuts.rows * per_row + 4 * len(cuts.classes)) * BYTES_PER_CLAUSE

    def dimensions(self) -> tuple[int, int]:
        return self.formula.variable_count, len(self.formula) + len(self.soft)

    def write(self, path: Path, version: str) -> None:
        write_wcnf(path, self.formula, self.soft, *self.dimensions(), version)

    def cost(self, values: Values) -> int:
        """The weight of the soft clauses that a solution breaks."""
        return int(self.cuts.weights[~values[list(self.soft)]].sum())

    def decode(self, values: Values) -> RankTree:
        """Each leaf gets its majority class, so the tree's errors are at most the solution's cost."""
        cuts, goes_left = self.cuts, values[self._goes_left]
        columns = self._columns[values[self._picks].argmax(axis=1)]

        def subtree(node: int, rows: NDArray[np.intp]) -> RankTree:
            if node >= len(columns):
                return cuts.leaf(np.bincount(cuts.labels[rows], cuts.weights[rows]).argmax())
            sides = rows[goes_left[node, rows]], rows[~goes_left[node, rows]]
            children = [subtree(child, side) for child, side in enumerate(sides, 2 * node + 1) if len(side)]
            if children[0] == children[-1]:  # one side is empty, or both predict alike
                return children[0]
            return RankTree.cut(columns[node], cuts.ranks[sides[0], columns[node]].max(), *children)

        return subtree(0, np.arange(cuts.rows))

    def _follow_column(self, is_picked: Literals, ranks: NDArray[np.int32]) -> None:
        """Under this column a row goes left if the next larger one does, and equal rows go alike."""
        order = np.argsort(ranks, kind="stable")
        left, is_tie = self._goes_left[:, order], np.diff(ranks[order]) == 0
        smaller, larger = left[:, :-1], left[:, 1:]
        self.formula.add(-is_picked, -larger, smaller)
        self.formula.add(-is_picked, -smaller[:, is_tie], larger[:, is_tie])
        self.formula.add(-is_picked, left[:, :1])
        self.formula.add(-is_picked, -left[:, -1:])

    def _route_rows(self) -> Literals:
        """Return a literal for each leaf and row, which says that the row reaches the leaf."""
        reaches = np.full((1, self.cuts.rows), TRUE, dtype=np.int32)
        for level in range(self.budget.depth_limit):
            left = self._goes_left[2**level - 1 : 2 ** (level + 1) - 1]
            below = self.formula.conjunction(reaches[:, None], np.stack([left, -left], axis=1))
            reaches = below.reshape(-1, self.cuts.rows)
        return reaches
