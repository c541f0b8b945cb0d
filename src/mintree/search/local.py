"""Wraps the kernel `local`: greedy growth and local search for trees with errors. It proves nothing."""

from collections.abc import Callable

from mintree.problem.budget import ANY_SIZE, Budget
from mintree.search.costs import CostTable
from mintree.search.native import kernel
from mintree.tree.rank_tree import RankTree

_LEAF = RankTree.leaf(0)
_CELLS_PER_TURN, _MOST_MOVES = 500_000, 100  # rows x columns x moves: some tens of milliseconds
_OVERGROWTH, _EXTRA_CUTS = 3, 8  # pruning a larger tree finds cuts that pay only together


class LocalSearch:
    """Its trees fit the budget and are cheap; or, once they cost at most `enough`, small."""

    def __init__(self, table: CostTable, seconds_left: Callable[[], float]) -> None:
        self._search, self._seconds_left = (
            kernel("local").Search(*table.arguments(), *table.moments()),
            seconds_left,
        )
        self._moves = min(_MOST_MOVES, 1 + _CELLS_PER_TURN // (1 + table.ranks.size))
        self.work = 0  # counted by the kernel, in units of roughly a microsecond

    def greedy(self, budget: Budget, enough: int, seed: RankTree = _LEAF, fully: bool = False) -> RankTree:
        """CART's tree below `seed`, grown well beyond the size or `fully`, and pruned in the best way."""
        cuts = ANY_SIZE if fully else min(ANY_SIZE, _OVERGROWTH * budget.size + _EXTRA_CUTS)
        return self._call(self._search.grow, seed, budget, enough, cuts)

    def improve(self, budget: Budget, enough: int, tree: RankTree) -> RankTree:
        """One short turn. Given its last answer, the search goes on where it was."""
        return self._call(self._search.improve, tree, budget, enough, self._moves)

    def _call(self, method: Callable, tree: RankTree, budget: Budget, enough: int, effort: int) -> RankTree:
        nodes, work = method(
            tree.nodes, budget.size, budget.depth_limit, enough, effort, self._seconds_left()
        )
        self.work += work
        return RankTree(tuple(nodes))
