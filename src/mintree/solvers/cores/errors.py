"""Drives the searches for trees with errors or with a least leaf size. See docs/fewest-errors.md."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from mintree.problem.budget import Budget
from mintree.problem.options import Option, Setting
from mintree.search.fewest_errors import KERNELS
from mintree.solvers.cores.cheapest import QUICK_DEPTH, Cheapest
from mintree.solvers.cores.engines import Engines
from mintree.solvers.cores.scheduler import WORK_PER_SECOND
from mintree.solving.run import Run
from mintree.solving.strategies import optimise, widest_budget
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankTree

OPTIONS = (
    Option("kernel", "auto", "with errors: which search; auto goes by the table's shape", ("auto", *KERNELS)),
    Option("depth_two", True, "with errors: solve depth 2 from counts, without recursion"),
    Option("neighbour_bound", True, "with errors: let a solved threshold rule out its neighbours"),
    Option("tolerance", True, "with errors: settle for a near bound where the exact value is not needed"),
    Option("similarity_bound", True, "with errors: bound a set of rows by recent sets like it"),
    Option("cousin_bound", True, "with errors: bound a set of rows by one that differs in a higher cut"),
    Option("error_cache", True, "with errors: remember the answer for each set of rows"),
    Option("row_bits", True, "with errors: on a wide table, count a row in many bins at once"),
    Option("forecast", True, "with errors: far below the best tree, choose cuts by their expected errors"),
    Option("polish", True, "with errors: solve smaller budgets first, and the best tree's subtrees"),
    Option("local_search", True, "with errors: improve the best tree by rebuilding its subtrees"),
    Option("regrowth", True, "with errors: regrow subtrees from random cuts, and solve their last levels"),
    Option("matching_bound", True, "with errors: bound the errors by close pairs of different classes"),
    Option(
        "rising_level", True, "with errors: if the proof is slow, prove rising levels below the best tree"
    ),
    Option("pacing", True, "with errors: lower a level while it is searched, so that it ends in time"),
    Option("size_by_size", True, "with a price per cut: search each size on its own, without the price"),
    Option("one_column", True, "with errors: solve one column, or one cut of a tall table, by a recurrence"),
)
_HURRIED_SECONDS_PER_CELL = 1e-6  # with less time than this, a greedy tree cannot wait for its turn
_TIE_WORK = WORK_PER_SECOND // 4  # for finding a smaller tree among the optimal ones
_SMALL_TABLE_CELLS = 500  # up to here, that much work is likely to find it


def search(run: Run, settings: Mapping[str, Setting]) -> None:
    Driver(Engines(run, settings)).search()


class Driver:
    """Turns the goal into budgets for the exact search."""

    def __init__(self, engines: Engines) -> None:
        self.engines, self.run, self.goal = engines, engines.run, engines.run.goal
        self.most_useful = widest_budget(self.run, limited=False).size
        self.widest = self.loosened(widest_budget(self.run))
        self.too_shallow = 0  # no tree of this depth meets the constraints

    def search(self) -> None:
        self.run.stats |= dict.fromkeys(("nodes", *(option.name for option in OPTIONS[1:])), 0)
        try:
            self.settle()
        except MemoryError:
            self.offer_greedy_trees()
            raise
        finally:
            self.run.stats |= self.engines.exact.counters

    def needs_a_first_tree(self) -> bool:
        is_hurried = self.run.seconds_left < _HURRIED_SECONDS_PER_CELL * self.engines.table.ranks.size
        return is_hurried or self.widest.depth_limit > QUICK_DEPTH or not self.goal.counts_errors

    def settle(self) -> None:
        run, exact, cells = self.run, self.engines.exact, self.engines.table.ranks.size
        self._prove_by_classes()
        if self.needs_a_first_tree():
            self.offer_greedy_trees()
        if self.engines.is_priced and run.best:
            Cheapest(self.engines, self.widest, self.engines.cost(run.best), self._prove_cost).search()
            run.prove(run.upper_bound)
        else:
            optimise(run, self._decide, "ascending", self._minimise)
        if self.goal.counts_errors and run.best:
            if cells <= _SMALL_TABLE_CELLS:
                self._drop_spare_cuts(self.widest.depth_limit)
            elif (
                run.best.depth == 3 < run.best.size and exact.kernel == "bitsets" and not exact.table.cut_cost
            ):
                self._drop_spare_cuts(3)  # bins seldom misses these, and would take far longer

    def offer_greedy_trees(self) -> None:
        """Offers one; or ever deeper ones, in steps of an eighth, if the objective depends on the depth."""
        engines, levels = self.engines, self.widest.depth_limit
        depth = 0 if "depth" in self.goal.objective_function.minds else levels
        while True:
            depth = min(depth + 1 + depth // 8, levels)
            found = self.run.offer(
                engines.local.greedy(Budget.tight(self.widest.size, depth), engines.enough)
            )
            is_deepest = depth >= min(levels, self.most_useful)
            is_too_deep = self.run.value(Measures(0, depth, 0)) >= self.run.upper_bound
            if is_deepest or is_too_deep or found.errors <= engines.enough or not self.run.seconds_left:
                return

    def _minimise(self, budget: Budget, prove: Callable[[int], None]) -> None:
        Cheapest(self.engines, self.loosened(budget), budget.errors + 1, prove).search()

    def _decide(self, budget: Budget) -> RankTree | None:
        """Without a tree, one search with every cut allowed spares a search for each size."""
        depth = (
            budget.depth_limit if "depth" in self.goal.objective_function.minds else self.widest.depth_limit
        )
        if depth <= self.too_shallow or not self._find(Budget.tight(self.widest.size, depth)):
            self.too_shallow = max(self.too_shallow, depth)
            return None
        return self._find(self.loosened(budget))

    def _find(self, budget: Budget) -> RankTree | None:
        """Any tree within the budget and the goal's errors. Meanwhile local search improves the best one."""
        run, engines, depth = self.run, self.engines, self.widest.depth_limit

        def is_found() -> bool:
            return run.best is not None and budget.holds(run.best)

        if run.best and "depth" in self.goal.objective_function.minds:
            wanted = run.best.depth - 1 if run.upper_bound > run.lower_bound else run.best.depth
            depth = max(budget.depth_limit, wanted)
        job = engines.search_locally(Budget.tight(self.widest.size, depth), run.offer, lambda: run.best_tree)
        with engines.side_jobs.until(is_found, job):
            if not is_found():
                return engines.exact.minimise(
                    budget, engines.enough + 1, enough=engines.enough, on_tree=run.offer
                )
        return run.best_tree

    def _drop_spare_cuts(self, levels: int) -> None:
        """The kernels prefer the smaller of equal trees, but take the first root that ties."""
        best, exact = None, self.engines.exact
        end = exact.work + _TIE_WORK
        with suppress(TimeoutError, MemoryError), self.engines.side_jobs.until(lambda: exact.work > end):
            while best != (best := self.run.best) and best and best.size:
                depth = best.depth if "depth" in self.goal.objective_function.minds else levels
                smaller, cost = Budget.tight(best.size - 1, depth), self.engines.cost(best)
                exact.minimise(smaller, cost + 1, enough=cost, on_tree=self.run.offer)

    def _prove_by_classes(self) -> None:
        """A tree predicts no more classes than it has leaves, so the rows of the others are errors."""
        run = self.run
        heaviest_first = np.sort(run.table.class_weights)[::-1]
        left_out = run.table.total_weight - heaviest_first.cumsum()[: self.widest.size + 1]
        trees = [Measures(size, size.bit_length(), errors) for size, errors in enumerate(left_out.tolist())]
        values = [
            run.value(tree) for tree in trees if self.goal.counts_errors or tree.errors <= run.max_errors
        ]
        run.prove(min(values, default=float("inf")))

    def _prove_cost(self, cost: int) -> None:
        errors: Any = Fraction(max(0, cost - self.engines.surcharge), self.engines.table.error_cost)
        self.run.prove(min(self.run.upper_bound, self.run.value(Measures(0, 0, errors))))

    def loosened(self, budget: Budget) -> Budget:
        """A size limit that no useful tree exceeds is dropped, which spares sharing it out at each cut.

        Under a least leaf the depth stays. The kernels bound a cut by trees with smaller leaves, which could
        otherwise grow without end.
        """
        size, depth = (
            None if most >= self.most_useful else most for most in (budget.size, budget.depth_limit)
        )
        return Budget.tight(size, budget.depth_limit if self.goal.limits_leaves else depth)
