"""The slot model of an ensemble, for CP-SAT. See docs/ensemble-search.md.

The trees share one pool of vertices, so the model decides how many each gets. The first slots are the roots,
and then each vertex has two. A row reaches one leaf in each tree, and fewer than half of those may be wrong.
"""

import numpy as np

from mintree.encodings.cpsat import CpEncoding
from mintree.encodings.cuts import Cuts
from mintree.problem.budget import Budget


class EnsembleModel(CpEncoding):
    """`trees` trees with the budget's size in total, whose majority is right on every row."""

    def __init__(self, cuts: Cuts, budget: Budget, trees: int) -> None:
        super().__init__(cuts, budget, roots=trees)
        formula, roots = self._formula, self._label[:trees]
        formula.exactly_one(np.hstack([self._in_slot.T, self._label]))
        # The order of trees is free: those with a cut come first, then the leaves of each class in turn.
        formula.add(-roots[:-1, 0], any_of=roots[1:])
        formula.add(-roots[:-1, 1], roots[1:, 1])
        at_slot = self._route_rows()
        if budget.is_minimal:
            for label in (0, 1):
                self._forbid_useless_leaves(at_slot, label)
        wrong_leaf = formula.conjunction(at_slot, self._label[:, 1 - cuts.labels])
        self.model = self._translate()
        for wrong_leaves in wrong_leaf.T:
            self._require_sum(wrong_leaves, np.ones_like(wrong_leaves), 0, trees // 2)

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        return 2 * CpEncoding.bytes_needed(cuts, budget)
