"""Drives the search for the least squared error or Brier score. See docs/squares.md."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from itertools import chain, pairwise

from mintree.problem.budget import Budget
from mintree.problem.objective import Value
from mintree.problem.options import Setting
from mintree.search.costs import MOST_COST
from mintree.search.fewest_errors import Means
from mintree.search.squares import SWITCHES, SquaresSearch, SquaresTable
from mintree.solvers.cores.side_jobs import SideJobs
from mintree.solving.run import Run
from mintree.solving.strategies import widest_budget
from mintree.tree.check import Measures

LOSSES = ("squared", "brier")


def search(run: Run, settings: Mapping[str, Setting]) -> None:
    driver = _Driver(run, settings)
    try:
        driver.settle()
    finally:
        run.stats |= driver.exact.counters


class _Driver:
    def __init__(self, run: Run, settings: Mapping[str, Setting]) -> None:
        self.run, self.settings = run, settings
        goal, data = run.goal, run.problem.searched
        loss = goal.loss_function
        self.price = goal.objective_function.price_per_cut(loss.scale(data))
        numbers = loss.targets(data) if loss.has_numeric_target else None
        self.table = SquaresTable.of_loss(run.table, numbers, goal, self.price or 0)
        switches = {name: bool(settings[name]) for name in SWITCHES}
        self.means = Means(
            switches, run.limits.memory_bytes // 2, lambda: run.seconds_left, run.limits.usable_threads
        )
        self.side_jobs = SideJobs(run)
        self.exact = SquaresSearch(self.table, self.means, self.side_jobs.take_turns)
        self.settled: Value = math.inf  # a bound for the trees of all budgets that are done

    def settle(self) -> None:
        run, widest = self.run, widest_budget(self.run)
        least = self._measures(Measures(0, 0, 0), 0, widest)
        budgets = run.goal.objective_function.budgets(least, widest, run.value)
        chosen = [(least, widest)] if self.price is not None else budgets
        for (floor, budget), (next_floor, _) in pairwise(chain(chosen, [(None, widest)])):
            if run.is_settled or not floor:
                return
            self._minimise(floor, budget, run.value(next_floor) if next_floor else math.inf)

    def _measures(self, floor: Measures, cost: int, budget: Budget) -> Measures:
        return floor._replace(errors=self.table.least_loss(cost, budget.size))

    def _minimise(self, floor: Measures, budget: Budget, later: Value) -> None:
        run = self.run
        low: Value = 0

        def value(cost: int) -> Value:
            return run.value(self._measures(floor, cost, budget))

        def prove(cost: int) -> None:
            nonlocal low
            run.prove(min(self.settled, low := max(low, value(cost)), later))

        prove(0)
        below = MOST_COST
        if later < math.inf or self.settled < math.inf:
            below = bisect_left(range(MOST_COST), run.upper_bound, key=value)
        with self.side_jobs.until(lambda: run.is_settled):
            self.exact.minimise(self._loosened(budget), below, on_tree=run.offer, on_bound=prove)
        self.settled = min(self.settled, low)

    def _loosened(self, budget: Budget) -> Budget:
        most_useful = widest_budget(self.run, limited=False).size
        size, depth = (None if most >= most_useful else most for most in (budget.size, budget.depth_limit))
        return Budget.tight(size, budget.depth_limit if self.run.goal.limits_leaves else depth)
