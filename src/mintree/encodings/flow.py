"""The flow model of Aghaei, Gómez and Vayanos, Strong Optimal Classification Trees, for trees of any shape.

The vertices of a complete tree are numbered from 1, and n has the children 2n and 2n + 1. Each row may send
one unit from the root, along arcs that the chosen cuts allow, to a vertex that predicts the row's class.
"""

import numpy as np
import pulp

from mintree.encodings.base import Encoding
from mintree.encodings.cuts import Cuts
from mintree.encodings.ilp import BYTES_PER_TERM, binaries, chosen
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankTree


class FlowIlp(Encoding):
    """Minimises the errors and cuts at the given prices, among the trees of at most the budget's size."""

    def __init__(self, cuts: Cuts, budget: Budget, per_error: int, per_cut: int) -> None:
        super().__init__(cuts, budget)
        self.problem = pulp.LpProblem("flow")
        inner, vertices = range(1, 2**budget.depth_limit), range(1, 2 ** (budget.depth_limit + 1))
        self._tests = {n: binaries(self.problem, f"cut_{n}", range(len(cuts))) for n in inner}
        self._predicts = {n: binaries(self.problem, f"class_{n}", range(len(cuts.classes))) for n in vertices}
        for n in vertices:  # it has a cut, unless it or an ancestor is a leaf
            leaves = [self._predicts[n >> up] for up in range(n.bit_length())]
            self.problem += pulp.lpSum([self._tests.get(n, []), leaves]) == 1
        is_right = [self._route(row, sides) for row, sides in enumerate(cuts.goes_right())]
        errors = int(cuts.weights.sum()) - pulp.lpDot(cuts.weights.tolist(), is_right)
        size = pulp.lpSum(self._tests.values())
        if budget.size < len(inner):
            self.problem += size <= budget.size
        if budget.errors < cuts.weights.sum():
            self.problem += errors <= budget.errors
        self.problem.setObjective(per_error * errors + per_cut * size)

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        return 2**budget.depth_limit * (cuts.rows + 10) * (len(cuts) + 40) * BYTES_PER_TERM

    def dimensions(self) -> tuple[int, int]:
        return len(self.problem.variables()), self.problem.numConstraints()

    def decode(self, n: int = 1) -> RankTree:
        if any(classes := chosen(self._predicts[n])):
            return self.cuts.leaf(np.argmax(classes))
        return self.cuts.vertex(np.argmax(chosen(self._tests[n])), self.decode(2 * n), self.decode(2 * n + 1))

    def _route(self, row: int, goes_right: np.ndarray) -> pulp.LpVariable:
        """Returns the flow into the root, which can be 1 only if the tree gets the row right."""
        enters = {n: self.problem.add_variable(f"flow_{row}_{n}", 0, 1) for n in self._predicts}
        allowed = np.flatnonzero(~goes_right).tolist(), np.flatnonzero(goes_right).tolist()
        for n, predicts in self._predicts.items():
            ends = enters[n]
            if tests := self._tests.get(n):
                ends = self.problem.add_variable(f"sink_{row}_{n}", 0, 1)
                self.problem += enters[n] == enters[2 * n] + enters[2 * n + 1] + ends
                for side, cuts in enumerate(allowed):
                    self.problem += enters[2 * n + side] <= pulp.lpSum(tests[cut] for cut in cuts)
            self.problem += ends <= predicts[self.cuts.labels[row]]
        return enters[1]
