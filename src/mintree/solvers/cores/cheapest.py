"""Finds the cheapest tree within one budget, and keeps a good tree and a bound at hand meanwhile."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from mintree.errors import CheckError
from mintree.problem.budget import Budget
from mintree.solvers.cores import polish
from mintree.solvers.cores.engines import Engines
from mintree.solvers.cores.parts_bound import rising_bounds
from mintree.solvers.cores.side_jobs import Turns
from mintree.tree.rank_tree import RankTree

QUICK_DEPTH = 5  # up to here, exact search has good trees sooner than greedy growth has any
_QUICK_DEPTH_WITH_SIZE = 3  # the same under a limit on the size
_SHARE_OF_TIME = 0.35  # of what is left, for one smaller budget
_MOST_SMALLER_BUDGETS = 12
_MOST_WITH_A_PRICE = 3  # a price soon binds more than the budget, and then each search repeats the last


class Cheapest:
    """Offers the run the cheapest tree within `budget`, if it costs less than `below`.

    `prove` gets each bound on the cost of the trees within the budget.
    """

    def __init__(self, engines: Engines, budget: Budget, below: int, prove: Callable[[int], None]) -> None:
        self.engines, self.run = engines, engines.run
        self.budget, self.below, self.prove = budget, below, prove
        self.tree, self.cost = RankTree.leaf(self.run.table.commonest_label), float("inf")
        if self.run.best and self.run.best_tree and budget.holds(self.run.best):
            self.tree, self.cost = self.run.best_tree, engines.cost(self.run.best)

    def search(self) -> None:
        engines, budget = self.engines, self.budget
        jobs = engines.search_locally(budget, self._offer, lambda: self.tree), self._bound_by_parts()
        with engines.side_jobs.until(self._is_found, *jobs):
            quick_depth = _QUICK_DEPTH_WITH_SIZE if budget.limits_size else QUICK_DEPTH
            if engines.settings["polish"] and budget.depth_limit > quick_depth:
                self._solve_smaller_budgets()
            if not self._is_found():
                below = int(min(self.below, self.cost))
                engines.exact.minimise(
                    budget, below, enough=engines.enough, on_tree=self._offer, on_bound=self.prove
                )

    def _is_found(self) -> bool:
        return self.cost <= self.engines.enough or self.run.is_settled

    def _offer(self, tree: RankTree) -> bool:
        """Whether it is the cheapest so far."""
        run, found = self.run, self.run.offer(tree)
        # Its cost becomes the limit of the proof, so a tree that the run refused would end that too soon.
        if run.required_bounds(found) < run.required_bounds(run.best) or not self.budget.holds(found):
            raise CheckError(f"cores answered {self.budget} with a tree of {found} that breaks a constraint")
        if is_cheaper := (cost := self.engines.cost(found)) < self.cost:
            self.tree, self.cost = tree, cost
        return is_cheaper

    def _solve_smaller_budgets(self) -> None:
        engines, budget = self.engines, self.budget
        # Budgets of few levels and budgets of few cuts take turns, and either kind may be the first too slow.
        spare_timeouts = 1 if budget.limits_size else 0
        most = _MOST_WITH_A_PRICE if engines.is_priced else _MOST_SMALLER_BUDGETS
        for smaller in islice(polish.smaller_budgets(budget), most):
            if self._is_found() or spare_timeouts < 0:
                return
            try:
                top = engines.exact.minimise(smaller, on_tree=self._offer, share_of_time=_SHARE_OF_TIME)
            except TimeoutError:
                spare_timeouts -= 1
                continue
            if top and budget.depth_limit > QUICK_DEPTH:
                top = engines.local.greedy(budget, engines.enough, seed=top)
            for tree in dict.fromkeys(filter(None, (top, self.tree))):
                better = polish.with_best_subtrees(engines.exact, tree, budget, smaller, _SHARE_OF_TIME)
                self.run.count("polish", self._offer(better))

    def _bound_by_parts(self) -> Turns:
        """A side job. One part may take half as much work as the run has had so far."""
        engines = self.engines
        if not engines.settings["parts_bound"]:
            return
        means = engines.means._replace(memory_bytes=engines.means.memory_bytes // 4, threads=1)
        with suppress(MemoryError):
            for bound, work in rising_bounds(
                engines.table, self.budget, self.tree, means, lambda: engines.side_jobs.total_work / 2
            ):
                self.run.count("parts_bound")
                self.prove(bound)
                yield work, True
