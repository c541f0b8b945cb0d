"""Drives the search for the least squared error or Brier score. See docs/squares.md."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from itertools import chain, pairwise
from typing import Any

from mintree.problem.budget import Budget
from mintree.problem.objective import Value
from mintree.problem.options import Setting
from mintree.search.costs import MOST_COST
from mintree.search.squares import SquaresSearch, SquaresTable
from mintree.solvers.cores import errors
from mintree.solvers.cores.cheapest import Cheapest
from mintree.solvers.cores.engines import Engines
from mintree.solving.run import Run
from mintree.solving.strategies import widest_budget
from mintree.tree.check import Measures

LOSSES = ("squared", "brier")
_FOR_ERRORS_ONLY: dict[str, Setting] = {
    "kernel": "bins",
    "matching_bound": False,
    "regrowth": False,
    "pacing": False,
}
# Up to this depth a proof is likely, and its own bound rises early. So it keeps most of the time.
_SHALLOW, _SHALLOW_SHARE_OF_PROOF = 4, 0.9


def search(run: Run, settings: Mapping[str, Setting]) -> None:
    _Driver(_Engines(run, {**settings, **_FOR_ERRORS_ONLY})).search()


class _Engines(Engines):
    search_type = SquaresSearch
    table: SquaresTable

    def _set_costs(self) -> None:
        goal, data = self.run.goal, self.run.problem.searched
        loss = goal.loss_function
        price = goal.objective_function.price_per_cut(loss.scale(data))
        numbers = loss.targets(data) if loss.has_numeric_target else None
        self.table = SquaresTable.of_loss(self.run.table, numbers, goal, price or 0)
        self.is_priced = price is not None
        self.forced = self.enough = 0
        widest = Budget.tight(goal.max_size, goal.max_depth)
        if widest.depth_limit <= _SHALLOW and not widest.limits_size and not self.table.cut_cost:
            self.share_of_proof = _SHALLOW_SHARE_OF_PROOF

    def cost(self, tree: Measures) -> int:
        return self.table.cost_below(tree.errors, tree.size)


class _Driver(errors.Driver):
    """Takes the objective's budgets in turn. Its bounds allow for rounding, so none quite meets a tree."""

    engines: _Engines
    settled: Value = math.inf  # a bound for the trees of all budgets that are done

    def settle(self) -> None:
        run, widest = self.run, widest_budget(self.run)
        least = self._with_cost(Measures(0, 0, 0), 0, widest)
        run.prove(run.value(least))
        if self.needs_a_first_tree():
            self.offer_greedy_trees()
        objective = self.goal.objective_function
        budgets = [(least, widest)] if self.engines.is_priced else objective.budgets(least, widest, run.value)
        for (floor, budget), (next_floor, _) in pairwise(chain(budgets, [(None, widest)])):
            if run.is_settled or not floor:
                return
            self._settle_budget(floor, budget, run.value(next_floor) if next_floor else math.inf)

    def _with_cost(self, floor: Measures, cost: int, budget: Budget) -> Measures:
        loss: Any = self.engines.table.least_loss(cost, budget.size)
        return floor._replace(errors=loss)

    def _settle_budget(self, floor: Measures, budget: Budget, later: Value) -> None:
        """`floor` has the least measures of the trees that the budget adds. Later ones reach `later`."""
        run = self.run

        def value(cost: int) -> Value:
            return run.value(self._with_cost(floor, cost, budget))

        is_only_budget = later == self.settled == math.inf
        below = MOST_COST if is_only_budget else bisect_left(range(MOST_COST), run.upper_bound, key=value)
        cheapest = Cheapest(
            self.engines,
            self.loosened(budget),
            below,
            lambda cost: run.prove(min(self.settled, value(cost), later)),
        )
        cheapest.search()
        self.settled = min(self.settled, value(cheapest.bound))
        run.prove(min(self.settled, later))
