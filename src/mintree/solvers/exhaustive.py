"""The solver `exhaustive`: tries every tree, depth by depth. Of a loss it needs only the cost of a leaf."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.problem.budget import Budget
from mintree.problem.goal import ANY_LOSS, ANY_OBJECTIVE, Goal
from mintree.solving import within_rules
from mintree.solving.run import Run
from mintree.solving.solver import Solver
from mintree.solving.strategies import widest_budget
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankTree

_CACHE_SHARE = 0.25  # of the memory limit
_BYTES_PER_NODE = 400  # generous, since it also covers a tree's and an entry's own objects


class ExhaustiveSolver(Solver):
    """Tries every tree, under any loss. It is for small tables."""

    handles = (
        *(ANY_LOSS, ANY_OBJECTIVE, "weights"),
        *("max_size", "max_depth", "max_errors", "min_leaf", "min_leaf_share"),
        *within_rules.CLAIMS,
    )

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        return goal.counts_errors

    def search(self, run: Run) -> None:
        within_rules.search_within_rules(run, self._search)

    def _search(self, run: Run) -> None:
        search, goal = _Search(run), run.goal
        widest = widest_budget(run)
        loss = goal.loss_function
        unavoidable = loss.rounded_down(loss.unavoidable_cost(run.problem.searched))
        best = run.required_bounds(None)
        for depth in range(widest.depth_limit + 1):
            for size, found in search.cheapest(np.arange(len(run.table)), widest.size, depth).items():
                run.offer(found.tree)
                best = min(best, run.required_bounds(Measures(size, depth, loss.rounded_down(found.cost))))
            deeper = Measures(depth + 1, depth + 1, unavoidable) if depth < widest.depth_limit else None
            run.prove(*min(best, run.required_bounds(deeper)))
            if run.is_settled:
                return


class _Subtree(NamedTuple):
    cost: float
    tree: RankTree


class _Search:
    def __init__(self, run: Run) -> None:
        self._run, self._table, self._loss = run, run.table, run.goal.loss_function
        self._targets = self._loss.targets(run.problem.searched)
        self._min_weight = run.goal.min_leaf_weight(run.table.total_weight)
        self._cache: dict[tuple[bytes, int, int], dict[int, _Subtree]] = {}
        self._cached_bytes = 0

    def cheapest(self, rows: NDArray[np.intp], size: int, depth: int) -> dict[int, _Subtree]:
        """For each number of cuts that some tree for these rows can have, the cheapest such tree."""
        self._run.check_time()
        budget = Budget.tight(min(size, len(rows) - 1), depth)
        if (key := (rows.tobytes(), budget.size, budget.depth_limit)) in self._cache:
            return self._cache[key]
        trees = self._try_every_cut(rows, budget)
        self._cached_bytes += rows.nbytes + _BYTES_PER_NODE * (1 + sum(2 * cuts + 1 for cuts in trees))
        if self._cached_bytes > _CACHE_SHARE * self._run.limits.memory_bytes:
            self._cache, self._cached_bytes = {}, 0
        self._cache[key] = trees
        return trees

    def _try_every_cut(self, rows: NDArray[np.intp], budget: Budget) -> dict[int, _Subtree]:
        table, weights = self._table, self._table.weights[rows]
        if len(rows) < self._run.goal.least_leaf or weights.sum() < self._min_weight:
            return {}
        label = np.bincount(table.labels[rows], weights).argmax()  # a leaf that is a number ignores it
        trees = {0: _Subtree(self._loss.leaf_cost(self._targets[rows], weights), RankTree.leaf(int(label)))}
        if not budget.size or not trees[0].cost:
            return trees
        for column in range(table.ranks.shape[1]):
            ranks = table.ranks[rows, column]
            for rank in np.unique(ranks)[:-1]:
                sides = rows[ranks <= rank], rows[ranks > rank]
                options = (self.cheapest(side, budget.size - 1, budget.depth_limit - 1) for side in sides)
                for left, right in product(*(by_size.values() for by_size in options)):
                    cuts, cost = left.tree.size + right.tree.size + 1, left.cost + right.cost
                    if cuts <= budget.size and (cuts not in trees or cost < trees[cuts].cost):
                        trees[cuts] = _Subtree(cost, RankTree.cut(column, rank, left.tree, right.tree))
        return trees
