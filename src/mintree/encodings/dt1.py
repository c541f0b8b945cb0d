"""The encoding DT1 of Narodytska, Ignatiev, Pereira and Marques-Silva (IJCAI 2018), with many classes.

Comments give the paper's variables, and its constraints' numbers in brackets. Nodes count breadth-first from
the root 1, and left children are even. The paper's l[i,j], r[i,j+1], p[j,i] and p[j+1,i] are equivalent by
(3) and (5), so they are one variable here. As a node has exactly one parent, (7) to (9) are stated per
parent, which needs no auxiliary variables.
"""

import numpy as np

from mintree.encodings.cut_choice import CutChoice, by_row, follow_order
from mintree.encodings.cuts import Cuts
from mintree.encodings.formula import FALSE, TRUE, Literals, Values
from mintree.encodings.sat import BYTES_PER_CLAUSE, BYTES_PER_LITERAL, SatEncoding
from mintree.encodings.templates import Template
from mintree.problem.budget import Budget
from mintree.tree.rank_tree import RankTree


class Dt1(SatEncoding):
    """The formula DT1. Arrays over nodes have an unused entry 0. Pair m is the siblings 2m and 2m + 1."""

    def __init__(self, cuts: Cuts, budget: Budget) -> None:
        super().__init__(cuts, budget)
        self.nodes = 2 * budget.size + 1
        unused_and_root = np.array([TRUE, FALSE], dtype=np.int32)
        self.leaf = np.append(unused_and_root, self.formula.variables(self.nodes - 1))  # v, (1)
        # Each possible edge: a node, and the pair that may be its children.
        self._parents, self._pairs = np.array(
            [(node, pair) for pair in range(1, budget.size + 1) for node in range(pair, 2 * pair)]
        ).T
        self._edges = self.formula.variables(len(self._pairs))
        self.children = np.full((self.nodes + 1, self.nodes + 2), FALSE, dtype=np.int32)  # l, by pair
        self.children[self._parents, self._pairs] = self._edges
        self._form_a_tree()
        self._prune_numberings()
        if budget.depth_limit < budget.size:
            self._limit_depth()
        self.choice = CutChoice(self.formula, cuts, -self.leaf)  # (10, 11)
        self.label = self.formula.one_of(self.nodes + 1, len(cuts.classes))  # c
        self._repeat_no_cut()
        self._classify()

    @staticmethod
    def bytes_needed(cuts: Cuts, budget: Budget) -> int:
        size = budget.size
        clauses = size**2 * (10 * len(cuts) + budget.depth_limit + 40) + 24 * size * len(cuts)
        clauses += 2 * size * (cuts.rows + 4 * len(cuts.classes))
        return clauses * BYTES_PER_CLAUSE + 4 * size * cuts.rows * len(cuts.firsts) * BYTES_PER_LITERAL

    def assume(self, template: Template) -> list[int]:
        """The sizes of open subtrees are not fixed, so several templates share their assumptions."""
        literals, queue, pair = [], [template], 0
        for node, subtree in enumerate(queue, start=1):
            if subtree == 0:
                literals.append(self.leaf[node])
            else:
                pair += 1
                literals.append(self.children[node, pair])
                queue += subtree if isinstance(subtree, tuple) else ()
        return [int(literal) for literal in literals]

    def decode(self, values: Values) -> RankTree:
        cut, label = self.choice.decode(values), values[self.label].argmax(axis=1)
        left = 2 * values[self.children].argmax(axis=1)
        trees: dict[int, RankTree] = {}
        for node in range(self.nodes, 0, -1):
            if values[self.leaf[node]]:
                trees[node] = self.cuts.leaf(label[node])
            else:
                trees[node] = self.cuts.vertex(cut[node], trees.pop(left[node]), trees.pop(left[node] + 1))
        return trees[1]

    def _form_a_tree(self) -> None:
        for node in range(1, self.nodes + 1):  # (2, 4)
            pairs = self.children[node, (node + 1) // 2 : min(node, self.budget.size) + 1]
            self.formula.exactly_one(np.append(pairs[pairs != FALSE], self.leaf[node]))
        for pair in range(1, self.budget.size + 1):  # (6)
            self.formula.exactly_one(self.children[pair : 2 * pair, pair])

    def _prune_numberings(self) -> None:
        """The paper's lambda and tau give the m-th inner node the pair m, so a shape has one numbering."""
        leaves, inner = self._count(self.leaf), self._count(-self.leaf)
        for node in range(1, self.nodes + 1):
            count = np.arange(1, node // 2 + 1)
            self.formula.add(-leaves[node, count], -self.children[node, node - count + 1])
            count = np.arange((node + 1) // 2, node + 1)
            self.formula.add(-inner[node, count], -self.children[node, count - 1])

    def _count(self, literals: Literals) -> Literals:
        """Return a counter, whose entry [i, t] says that at least t of the literals 1 to i hold."""
        at_least = np.full((self.nodes + 1, self.nodes + 1), FALSE, dtype=np.int32)
        at_least[:, 0] = TRUE
        nodes, fewer = np.tril_indices(self.nodes)
        here = at_least[nodes + 1, fewer + 1] = self.formula.variables(len(nodes))
        one_more = self.formula.conjunction(at_least[nodes, fewer], literals[nodes + 1])
        self.formula.equate_or(here, at_least[nodes, fewer + 1], one_more)
        return at_least

    def _limit_depth(self) -> None:
        level = self.formula.variables(self.nodes + 1, self.budget.depth_limit + 1)
        self.formula.add(level[1, 0])
        for side in (0, 1):
            below = level[2 * self._pairs + side, 1:]
            self.formula.add(-self._edges[:, None], -level[self._parents, :-1], below)
        self.formula.add(-level[:, -1], self.leaf)

    def _inherit(self, on_left: Literals, on_right: Literals) -> Literals:
        """For each node and cut: some ancestor has its literal true, for the side on which the node lies."""
        inherited = np.full_like(on_left, FALSE)
        inherited[2:] = self.formula.variables(self.nodes - 1, len(self.cuts))
        for side, gained in enumerate((on_left, on_right)):
            child, parents = inherited[2 * self._pairs + side], self._parents
            self.formula.equate_or(child, inherited[parents], gained[parents], given=self._edges[:, None])
        return inherited

    def _repeat_no_cut(self) -> None:  # (9)
        tests = self.choice.define_tests()
        self.formula.add(-self._inherit(tests, tests), -tests)

    def _classify(self) -> None:
        nothing = np.full_like(self.choice.left, FALSE)
        excludes_left = self._inherit(nothing, self.choice.left)  # d0, (7)
        excludes_right = self._inherit(self.choice.right, nothing)  # d1, (8)
        follow_order(self.formula, self.cuts, excludes_left, excludes_right)
        excluded = np.concatenate(by_row(self.cuts, excludes_left[2:], excludes_right[2:]), axis=-1)
        self.formula.add(-self.leaf[2:, None], self.label[2:, self.cuts.labels], any_of=excluded)  # (12, 13)
