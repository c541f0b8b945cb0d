"""Chooses the categories that a search is given, where a column has too many to expand. See docs/limits.md.

A cut on a category can give way to the subtree on its other side. That saves a cut, deepens no path, shrinks
no other leaf, and costs at most that category's rows the loss's `worst_row_cost` each. All that is claimed
here follows from this.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mintree.data import coded
from mintree.errors import InputError
from mintree.problem.budget import Budget
from mintree.problem.objective import Value
from mintree.problem.objectives import FewestErrors
from mintree.problem.problem import Problem
from mintree.tree.check import Measures
from mintree.tree.tree import Cut, Tree
from mintree.wording import Keyword

BYTES_A_CELL = 1024  # of the memory limit, for each cell of the expansion: most of it is for the search
TALL_FACTOR = 8  # a tall table may spend that many times more, to keep that many times the few categories


@dataclass(frozen=True, eq=False)
class Narrowing:
    whole: Problem
    problem: Problem  # what is searched
    kept: NDArray[np.intp] | None = None  # its features' places in the whole, unless it has them all
    rare: tuple[tuple[str, int], ...] = ()  # by column: categories left out though a best tree may need them
    heaviest: int = 0  # the most weight in one of those, in the table's units

    def widened(self, tree: Tree) -> Tree:
        """The same tree, over all the features."""
        if (kept := self.kept) is None:
            return tree
        nodes = (n._replace(feature=int(kept[n.feature])) if isinstance(n, Cut) else n for n in tree.nodes)
        return replace(tree, nodes=tuple(nodes), features=self.whole.data.features)

    def bounds(self, lower_bound: Value, tie_bound: int) -> tuple[Value, int]:
        """What holds for the whole table, given the bounds of the search."""
        if not self.rare:
            return lower_bound, tie_bound
        goal, table = self.whole.goal, self.whole.searched.unranked
        cuts = table.class_count - 1 if goal.is_perfect else 0
        loss = goal.loss_function
        scale, worst = loss.scale(self.whole.searched), loss.worst_row_cost(self.whole.searched)
        least = goal.value(Measures(cuts, cuts.bit_length(), 0), scale * table.unit)
        if (
            type(goal.objective_function) is FewestErrors
            and goal.least_leaf <= len(table)
            and worst < math.inf
            and not goal.monotone
        ):
            most_saved = Budget.tight(goal.max_size, goal.max_depth).size * self.heaviest * worst * table.unit
            least = max(least, lower_bound - most_saved)
        return least, cuts if goal.objective_function.breaks_ties else 0

    @property
    def lacks_categories(self) -> bool:
        """Whether any are left out, even ones that no best tree needs."""
        return len(self.problem.data.features) < len(self.whole.data.features)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for column, _ in self.rare)

    def __str__(self) -> str:
        counts = " and ".join(f"{count:,} rare categories of {column!r}" for column, count in self.rare)
        return f"the search left out {counts}, too many for the memory limit"


def narrowed(problem: Problem, memory_bytes: int) -> Narrowing:
    data, goal = problem.data, problem.goal
    if not isinstance(values := problem.searched.values, coded.CodedValues):
        return Narrowing(problem, problem)
    table = problem.searched.unranked
    rows, weights = values.sums(), values.sums(table.weights)
    is_coded, is_needed = np.isfinite(rows), np.ones(len(rows), bool)
    if not goal.certify:  # which speaks of every feature
        price = goal.objective_function.price_per_cut(goal.loss_function.scale(problem.searched))
        price = None if goal.monotone else price  # without one of its cuts, a tree may not be monotone
        worst = goal.loss_function.worst_row_cost(problem.searched) or 1
        is_needed = (rows >= goal.least_leaf) & (weights > (-1 if price is None else int(price // worst)))
    columns = len(np.unique(values.sources[is_coded]))
    # Each column gets its few, or up to 8 times as many if the limit has 128 bytes for each of their cells.
    few, affordable = coded.FEW_CATEGORIES * columns, memory_bytes / BYTES_A_CELL / len(data)
    room = int(max(few, affordable, TALL_FACTOR * min(few, affordable)))
    # Categories of equal weight stay or go together, so that their names decide nothing.
    too_light = np.sort(weights[is_coded & is_needed])[::-1][room : room + 1].max(initial=-1)
    is_rare = is_needed & (weights <= too_light)
    rare = Counter(data.features[place].column for place in np.flatnonzero(is_rare)).most_common()
    if rare and goal.certify:
        fault = f"a certificate needs all categories of {rare[0][0]!r}, too many for the memory limit; "
        raise InputError(fault, "leave the column out, or raise ", Keyword("memory_limit"))
    kept = np.flatnonzero(is_needed & ~is_rare)
    return Narrowing(problem, Problem(data.expanded(kept), goal), kept, tuple(rare), int(too_light))
