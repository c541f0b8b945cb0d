"""Sets up the exact search, the local search and their table of costs for one run on trees with errors."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property

from mintree.problem.budget import Budget
from mintree.problem.options import Setting
from mintree.search import one_column
from mintree.search.costs import CostTable
from mintree.search.fewest_errors import SWITCHES, ErrorSearch, Resources
from mintree.search.local import LocalSearch
from mintree.solvers.cores.side_jobs import SideJobs, Turns
from mintree.solving.run import Run
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankTree


class Engines:
    share_of_proof = 0.25  # of the time left, before the search settles for rising levels
    search_type = ErrorSearch

    def __init__(self, run: Run, settings: Mapping[str, Setting]) -> None:
        self.run, self.settings = run, settings
        self._set_costs()
        switches = {name: bool(settings[name]) for name in SWITCHES}
        memory_bytes = run.limits.memory_bytes // 2  # the rest is for the interpreter, the data and side jobs
        threads, kernel = run.limits.usable_threads, str(settings["kernel"])
        most_cuts = Budget.tight(run.goal.max_size, run.goal.max_depth).size
        if (
            kernel == "auto"
            and settings["one_column"]
            and one_column.suits(self.table, most_cuts, memory_bytes)
        ):
            kernel = "one_column"
        self.resources = Resources(switches, memory_bytes, lambda: run.seconds_left, threads, kernel)
        self.side_jobs = SideJobs(run)
        self.exact = self.search_type(self.table, self.resources, self.side_jobs.take_turns)

    def _set_costs(self) -> None:
        run = self.run
        price = run.goal.objective_function.price_per_cut(run.table.total_weight)
        self.is_priced = price is not None and CostTable.can_price(run.table, price)
        price = price if price and self.is_priced else Fraction(0)
        self.table = CostTable.of(run.table, run.goal, price)
        # The most that a price which was rounded up adds to a tree's cost.
        self.surcharge = max(
            0, math.ceil((self.table.cut_cost - price * self.table.error_cost) * len(self.table))
        )
        self.forced = run.table.unavoidable_errors * self.table.error_cost
        self.enough = run.max_errors * self.table.error_cost or self.forced

    @cached_property
    def local(self) -> LocalSearch:
        return LocalSearch(self.table, self.resources.seconds_left)

    def cost(self, tree: Measures) -> int:
        return tree.errors * self.table.error_cost + tree.size * self.table.cut_cost

    def search_locally(
        self, budget: Budget, offer: Callable[[RankTree], object], best_tree: Callable[[], RankTree | None]
    ) -> Turns:
        """A side job: two greedy trees, and then local search. It restarts from the trees of others."""
        local = self.local
        for fully in (False, True):
            start = local.work
            offer(tree := local.greedy(budget, self.enough, fully=fully))
            yield local.work - start, True
        seen = None
        while self.settings["local_search"]:
            start, before, best = local.work, tree, best_tree()
            tree = local.improve(budget, self.enough, best if best and best is not seen else tree)
            if tree != before:
                self.run.count("local_search")
                offer(tree)
            seen = best_tree()
            yield local.work - start, tree != before
