"""Good trees with errors, without a proof: greedy ones, and local search. The loops are in native/local."""

from collections.abc import Callable

from mintree.problem.budget import ANY_SIZE, Budget
from mintree.search.costs import CostTable
from mintree.search.native import kernel
from mintree.tree.rank_tree import RankTree

_LEAF = RankTree.leaf(0)
_CELLS_A_TURN = 500_000  # rows x columns x moves: some tens of milliseconds


class LocalSearch:
    """Its trees fit the budget and are cheap; or, once they cost at most `enough`, small."""

    def __init__(self, table: CostTable, seconds_left: Callable[[], float]) -> None:
        self._search, self._seconds_left = kernel("local").Search(*table.arguments()), seconds_left
        self._moves = min(100, 1 + _CELLS_A_TURN // (1 + table.ranks.size))

    def greedy(self, budget: Budget, enough: int, seed: RankTree = _LEAF, fully: bool = False) -> RankTree:
        """CART's tree below `seed`, grown well beyond the size or `fully`, and pruned in the best way."""
        cuts = ANY_SIZE if fully else min(ANY_SIZE, 3 * budget.size + 8)
        question = budget.size, budget.levels, enough
        return RankTree(tuple(self._search.grow(seed.nodes, *question, cuts, self._seconds_left())))

    def improve(self, budget: Budget, enough: int, tree: RankTree) -> RankTree:
        """One short turn. Given its last answer, the search goes on where it was."""
        question = budget.size, budget.levels, enough
        return RankTree(tuple(self._search.improve(tree.nodes, *question, self._moves, self._seconds_left())))
