"""A side job that looks for better trees under a limit on the depth, by iterated local search.

Annealing seldom changes the top of a good tree, since a new top cut with greedy subtrees is far worse than
the old one with its tuned subtrees. So this job regrows a subtree from a random cut, and tunes it before it
compares: by annealing, and by solving its last levels exactly. It proves nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from random import Random

from mintree.problem.budget import Budget
from mintree.search.costs import Subtree
from mintree.search.fewest_errors import ErrorSearch
from mintree.search.local import LocalSearch
from mintree.solvers.cores.engines import Engines
from mintree.solvers.cores.polish import with_best_subtrees
from mintree.solvers.cores.scheduler import WORK_PER_SECOND
from mintree.solvers.cores.side_jobs import Turns
from mintree.tree.rank_tree import RankTree

_DEPTHS = range(4, 9)  # a shallower search soon ends, and a deeper tree owes little to its top
_MOST_CELLS = 1_000_000  # of the table; beyond that, one turn takes too long
_GROWTH_A_COLUMN = 5  # of the exact search's work with each level; measured: 5 to 10
_QUICK_WORK = WORK_PER_SECOND // 7  # levels that take no more than this are solved for every new tree
_PATIENCE = 4  # an exact search is given up after this many times the work that was expected
_WORK_A_TURN, _CELLS_A_WORK = 2000, 5  # for what the kernels do not count
_LEAF = RankTree.leaf(0)


def suits(engines: Engines, budget: Budget) -> bool:
    is_small = 0 < engines.table.ranks.size <= _MOST_CELLS
    is_full = budget.depth_limit in _DEPTHS and not budget.limits_size and not engines.table.cut_cost
    return bool(engines.settings["regrowth"]) and is_small and is_full


class Regrowth:
    def __init__(self, engines: Engines, budget: Budget) -> None:
        self._engines, self._table, self._budget = engines, engines.table, budget
        self._random = Random(0)
        self._local = LocalSearch(self._table, engines.resources.seconds_left)
        self._exact = ErrorSearch(self._table, engines.resources._replace(threads=1), self._check_work)
        self._most_work = float("inf")
        self._solved: set[int] = set()
        self._levels = 2  # that are solved exactly in every new tree
        self._works: dict[int, int] = {}  # by levels: the most that solving them has taken

    def turns(self, offer: Callable[[RankTree], bool], best_tree: Callable[[], RankTree]) -> Turns:
        """Up to half of the work goes into solving one more level of the best tree."""
        credit, deepened, is_first = 0, None, True
        with suppress(MemoryError):
            while True:
                start, best, deeper = self._local.work + self._exact.work, best_tree(), self._levels + 1
                is_due = (
                    not is_first and deeper < self._budget.depth_limit and credit >= self._expected(deeper)
                )
                if deepens := is_due and best != deepened:
                    tree = deepened = self._with_best_subtrees(best, deeper)
                    self._levels += self._works[deeper] <= _QUICK_WORK
                else:
                    tree = self._tuned(best if is_first else self._regrown(best))
                has_gained = self._cost(tree) < self._cost(best) and offer(tree)
                self._engines.run.count("regrowth", has_gained)
                work = self._local.work + self._exact.work - start
                work += _WORK_A_TURN + self._table.ranks.size // _CELLS_A_WORK
                credit, is_first = 0 if deepens else credit + work, False
                yield work, has_gained

    def _cost(self, tree: RankTree) -> int:
        return [*self._table.subtrees(tree)][-1].cost

    def _expected(self, levels: int) -> int:
        columns = self._table.ranks.shape[1]
        return self._works.get(levels) or _GROWTH_A_COLUMN * columns * self._works[levels - 1]

    def _check_work(self, work: int) -> None:
        if work > self._most_work:
            raise TimeoutError

    def _with_best_subtrees(self, tree: RankTree, levels: int) -> RankTree:
        start, smaller = self._exact.work, Budget.tight(None, levels)
        if self._works:
            self._most_work = start + _PATIENCE * max(_QUICK_WORK, self._expected(levels))
        tree = with_best_subtrees(self._exact, tree, self._budget, smaller, solved=self._solved)
        self._works[levels] = max(self._works.get(levels, 1), self._exact.work - start)
        return tree

    def _tuned(self, tree: RankTree) -> RankTree:
        while True:
            annealed = self._local.improve(self._budget, self._engines.enough, tree)
            if (tree := self._with_best_subtrees(annealed, self._levels)) == annealed:
                return tree

    def _regrown(self, tree: RankTree) -> RankTree:
        """A subtree above the exact levels grows anew from a random cut. Each level is as likely."""
        by_level: dict[int, list[Subtree]] = {}
        for part in self._table.subtrees(tree):
            if part.level + self._levels < self._budget.depth_limit and (part.cost or not part.level):
                by_level.setdefault(part.level, []).append(part)
        part = self._random.choice(self._random.choice([*by_level.values()]))
        column, row = (
            self._random.randrange(self._table.ranks.shape[1]),
            self._random.randrange(len(part.rows)),
        )
        top = RankTree.cut(column, int(self._table.ranks[part.rows[row], column]), _LEAF, _LEAF)
        seed = RankTree((*tree.nodes[: part.nodes.start], *top.nodes, *tree.nodes[part.nodes.stop :]))
        return self._local.greedy(self._budget, self._engines.enough, seed)
