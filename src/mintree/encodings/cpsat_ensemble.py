"""The slot model of an ensemble, for CP-SAT. See docs/ensemble-search.md.

The trees share one pool of vertices, so the model decides how many each gets. The first slots are the roots,
and then each vertex has two. A row reaches one leaf in each tree, and fewer than half of those may be wrong.
"""

import numpy as np

from mintree.encodings.cpsat import CpEncoding, SlotModel
from mintree.encodings.cut_choice import CutChoice
from mintree.encodings.cuts import Cuts
from mintree.encodings.formula import FALSE, TRUE, Literals
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankEnsemble, RankTree


class EnsembleModel(CpEncoding):
    """`trees` trees with the budget's size in total, whose majority is right on every row."""

    def __init__(self, cuts: Cuts, budget: Budget, trees: int) -> None:
        super().__init__(cuts, budget)
        formula, size, self._trees = self._formula, budget.size, trees
        self._choice = CutChoice(formula, cuts, np.full(size, TRUE, dtype=np.int32))
        self._label = formula.variables(trees + 2 * size, 2)  # the slot is a leaf of this class
        self._in_slot = np.full((size, trees + 2 * size), FALSE, dtype=np.int32)  # the vertex is in the slot
        self._form_trees()
        at_slot = self._route_rows()
        if budget.is_minimal:
            self._forbid_useless_cuts(at_slot[trees:], self._label[trees:])
        wrong_leaf = formula.conjunction(at_slot, self._label[:, 1 - cuts.labels])
        self.model = self._translate()
        for wrong_leaves in wrong_leaf.T:
            self._require_sum(wrong_leaves, np.ones_like(wrong_leaves), 0, trees // 2)

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        return 2 * SlotModel.bytes_needed(cuts, budget)

    def decode(self, solution: list[int]) -> RankEnsemble:
        values = self._formula.values(np.flatnonzero(solution) + 1)
        subtrees: list[RankTree] = [self.cuts.leaf(label) for label in values[self._label].argmax(axis=1)]
        placements, tested = values[self._in_slot].argmax(axis=1), self._choice.decode(values)
        for vertex in reversed(range(self.budget.size)):
            left = self._trees + 2 * vertex
            subtrees[placements[vertex]] = self.cuts.vertex(
                tested[vertex], subtrees[left], subtrees[left + 1]
            )
        return RankEnsemble(tuple(subtrees[: self._trees]))

    def _form_trees(self) -> None:
        """Vertices are numbered breadth-first, across the trees."""
        formula, in_slot, roots = self._formula, self._in_slot, self._label[: self._trees]
        for vertex in range(self.budget.size):
            slots = range(vertex, self._trees + 2 * vertex)
            in_slot[vertex, slots] = formula.variables(len(slots))
            formula.exactly_one(in_slot[vertex, slots])
            for slot in slots if vertex else ():
                formula.add(-in_slot[vertex, slot], any_of=in_slot[vertex - 1, :slot])
        formula.exactly_one(np.hstack([in_slot.T, self._label]))
        # The order of trees is free: those with a cut come first, then the leaves of each class in turn.
        formula.add(-roots[:-1, 0], any_of=roots[1:])
        formula.add(-roots[:-1, 1], roots[1:, 1])

    def _route_rows(self) -> Literals:
        """Return a literal for each slot and row, which says that the row reaches the slot."""
        formula, size, rows = self._formula, self.budget.size, self.cuts.rows
        goes_right, at_vertex = self._choice.route_rows(), formula.variables(size, rows)
        below = formula.conjunction(at_vertex[:, None], np.stack([-goes_right, goes_right], axis=1))
        at_slot = np.vstack([np.full((self._trees, rows), TRUE, dtype=np.int32), below.reshape(-1, rows)])
        vertices, slots = np.nonzero(self._in_slot != FALSE)
        formula.equate_or(at_vertex[vertices], at_slot[slots], given=self._in_slot[vertices, slots, None])
        return at_slot

    def _forbid_useless_cuts(self, at_slot: Literals, labels: Literals) -> None:
        """A leaf that is right on no row, or has its sibling's class, could be replaced by that sibling."""
        for label, is_leaf in enumerate(labels.T):
            self._formula.add(-is_leaf, any_of=at_slot[:, self.cuts.labels == label])
            self._formula.add(-is_leaf[::2], -is_leaf[1::2])
