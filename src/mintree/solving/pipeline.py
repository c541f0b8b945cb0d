"""The one way from a problem to its result, for `solve`, the estimators and `frontier`.

It prepares the table, searches it within the limits, falls back on a greedy tree, and restates the result for
the table as it was given. The warnings about a result are in advice.py.
"""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from mintree.data.dataset import Dataset
from mintree.data.ranks import RankedTable
from mintree.problem.budget import Budget
from mintree.problem.limits import Limits, watch
from mintree.problem.narrowing import narrowed
from mintree.problem.objectives import Value
from mintree.problem.problem import Problem
from mintree.problem.result import Interrupted, Result
from mintree.search.costs import MinLeaf
from mintree.solving.fallback import with_greedy_tree
from mintree.solving.preparation import Preparation
from mintree.solving.run import OnProgress, Run
from mintree.solving.solver import Solver, certificate_pieces
from mintree.tree.rank_tree import RankTree

_LEAST_SECONDS = 0.1  # for a fit whose preparation used up the time


class Pipeline:
    """A problem that is prepared once, and can then be searched under several limits on its size.

    The preparation and `solve` end by the `deadline`, which is a time of `time.monotonic`.
    Without `is_fit`, a result is the solver's own answer, on the rows as they are.
    """

    def __init__(
        self, asked: Problem, solver: Solver, limits: Limits, deadline: float = math.inf, is_fit: bool = True
    ) -> None:
        self.asked, self.limits, self._solver, self._deadline = asked, limits, solver, deadline
        self._is_fit = is_fit  # a fit must give a model, whatever the order of the rows
        self._preparation = Preparation(asked, solver, limits, deadline) if is_fit else None
        self.problem = self._preparation.problem if self._preparation else asked
        self.certificate: Iterator[bytes] | None = None  # of the last search, if its result does not hold it
        self._earlier_trees: dict[RankTree, Value] = {}  # each search's best, with its objective

    def solve(self, on_progress: OnProgress | None = None, pack: bool = True) -> Result:
        """Search for the best tree. Without `pack`, a certificate is left in pieces, in `certificate`."""
        least = min(self.limits.seconds / 2, _LEAST_SECONDS)
        seconds = min(self.limits.seconds, max(self._deadline - time.monotonic(), least))
        return self._search(self.problem, seconds, on_progress, pack)

    def search(self, max_size: int | None, seconds: float, on_progress: OnProgress | None = None) -> Result:
        """Like `solve`, under another limit on the size and the time. It starts from the earlier trees."""
        problem = replace(self.problem, goal=replace(self.problem.goal, max_size=max_size))
        return self._search(problem, seconds, on_progress, pack=True)

    def check(self, tree: RankTree) -> Result:
        """The result of a tree over the ranks of `searched` that was found in another way."""
        run = Run(self._solver.spec, self.problem, self.limits)
        run.offer(tree)
        return self._restated(run.result("finished"))

    @property
    def searched(self) -> Dataset:
        """The rows and features that a solver is given."""
        return narrowed(self.problem, self.limits.memory_bytes).problem.searched

    @cached_property
    def _table(self) -> RankedTable | None:
        data = self.problem.data.compact
        with suppress(TimeoutError, MemoryError):
            self.limits.check_room_for(*data.values.shape)
            return data.ranked(watch(self._deadline))
        return None

    @property
    def unavoidable_cost(self) -> float:
        """The loss that every tree has, as equal rows share a leaf; 0 if the limits come first."""
        loss, cost = self.problem.goal.loss_function, 0.0
        if self._table is not None:
            units = loss.rounded_down(loss.unavoidable_cost(self.problem.data.compact))
            cost = float(units * self._table.unit)
        return round(cost) if self.asked.goal.is_whole else cost

    @property
    def most_cuts(self) -> int:
        """No larger tree meets the constraints, or has a different row in each leaf."""
        goal, rows = self.problem.goal, self.problem.searched.unranked
        distinct = len(rows) if self._table is None else int(self._table.groups.max()) + 1
        leaves = max(min(distinct, MinLeaf.of(rows, goal).most_leaves(rows)), 1)
        return min(Budget.tight(goal.max_size, goal.max_depth).size, leaves - 1)

    def _search(self, problem: Problem, seconds: float, on_progress: OnProgress | None, pack: bool) -> Result:
        try:
            run = self._solver.start_run(problem, replace(self.limits, seconds=seconds), on_progress)
            if not on_progress:  # a caller who watches wants to see the solver's own trees
                self._offer_earlier_tree(run)
            result = self._solver.finish_run(run, pack=pack)
        except Interrupted as stop:
            raise Interrupted(self._restated(stop.result)) from None
        if problem.goal.certify and not pack:
            self.certificate = certificate_pieces(run, result)
        if run.best_tree and run.best_tree.size:
            self._earlier_trees[run.best_tree] = run.upper_bound
        is_cut_short = result.status == "unknown" and result.ended in ("timeout", "memory")
        # A greedy tree would not keep the user's rules.
        if is_cut_short and self._is_fit and not problem.goal.rules:
            result = with_greedy_tree(result, problem, self.limits)
        return self._restated(result)

    def _offer_earlier_tree(self, run: Run) -> None:
        """The best that fits gives the search its first cutoff, and local search its start."""
        most = run.goal.max_size
        if fitting := [tree for tree in self._earlier_trees if most is None or tree.size <= most]:
            with suppress(TimeoutError):
                run.offer(min(fitting, key=lambda tree: (self._earlier_trees[tree], tree.size)))

    def _restated(self, result: Result) -> Result:
        return self._preparation.restated(result) if self._preparation else result
