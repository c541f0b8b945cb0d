"""Prepares a table within the limits, searches it, and restates the result for the table as it was given.

The estimators and `frontier` fit every tree in this way. `solve` reports a solver's own answer on the rows as
they are, so it takes only `as_solver` from here, and its warnings from advice.py.
"""

import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from mintree.data.dataset import Dataset
from mintree.data.ranks import RankedTable
from mintree.errors import InputError
from mintree.problem.budget import Budget
from mintree.problem.class_weight import row_weights
from mintree.problem.limits import Limits, watch
from mintree.problem.narrowing import Narrowing, narrowed
from mintree.problem.objectives import Value
from mintree.problem.problem import Problem
from mintree.problem.recoding import recoded
from mintree.problem.result import Interrupted, Result
from mintree.search.costs import MinLeaf
from mintree.solving import registry
from mintree.solving.fallback import with_greedy_tree
from mintree.solving.preparation import with_final_weights, with_majority_classes, with_merged_rows
from mintree.solving.run import OnProgress, Run
from mintree.solving.solver import Solver
from mintree.tree.check import measure, recounted
from mintree.tree.ensemble import model_of
from mintree.tree.rank_tree import RankTree

_LEAST_SECONDS = 0.1  # for a fit whose preparation used up the time


def as_solver(solver: str | Solver) -> Solver:
    if isinstance(solver, str):
        return registry.get_solver(solver)
    if not isinstance(solver, Solver):
        raise InputError(f"solver must be a name such as 'cores', or an instance of Solver, not {solver!r}")
    return solver


class Pipeline:
    """A problem that is prepared once, and can then be searched under several limits on its size.

    If the limits leave no room to prepare it, it stays as it is, and each search reports that limit.
    `deadline` is a time of `time.monotonic`.
    """

    def __init__(self, asked: Problem, solver: Solver, limits: Limits, deadline: float) -> None:
        self.asked, self.limits, self._solver, self._deadline = asked, limits, solver, deadline
        self._earlier_trees: dict[RankTree, Value] = {}  # each search's best, with its objective
        self._recoding = recoded(asked)  # first, as merging rows would hide how rare a category is
        plain, goal = self._recoding.problem, asked.goal
        self._narrowing = Narrowing(plain, plain)
        if goal.is_perfect and not goal.limits_leaves:  # weights choose the categories, and then go
            self._narrowing = narrowed(plain, limits.memory_bytes)
        problem = self._narrowing.problem
        try:
            limits.check_room_for(*problem.data.compact.values.shape)
            if goal.is_perfect:
                self.problem = with_majority_classes(problem, watch(deadline))
            else:
                self.problem = with_merged_rows(problem, solver)
        except (TimeoutError, MemoryError):
            self.problem = with_final_weights(problem)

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
        if self._table is None:
            return self._typed(0)
        loss = self.problem.goal.loss_function
        cost = loss.rounded_down(loss.unavoidable_cost(self.problem.data.compact))
        return self._typed(float(cost * self._table.unit))

    @property
    def most_cuts(self) -> int:
        """No larger tree meets the constraints, or has a different row in each leaf."""
        goal, rows = self.problem.goal, self.problem.searched.unranked
        distinct = len(rows) if self._table is None else int(self._table.groups.max()) + 1
        leaves = max(min(distinct, MinLeaf.of(rows, goal).most_leaves(rows)), 1)
        return min(Budget.tight(goal.max_size, goal.max_depth).size, leaves - 1)

    def fit(self) -> Result:
        """Search until the deadline, and fall back on a greedy tree if a limit comes before any tree."""
        least = min(self.limits.seconds / 2, _LEAST_SECONDS)
        seconds = max(self._deadline - time.monotonic(), least)
        return self.search(self.problem.goal.max_size, seconds)

    def search(self, max_size: int | None, seconds: float, on_progress: OnProgress | None = None) -> Result:
        """Like `fit`, under another limit on the size and the time. It starts from the earlier trees."""
        problem = replace(self.problem, goal=replace(self.problem.goal, max_size=max_size))
        try:
            run = self._solver.start_run(problem, replace(self.limits, seconds=seconds), on_progress)
            if not on_progress:  # a caller who watches wants to see the solver's own trees
                self._offer_earlier_tree(run)
            result = self._solver.finish_run(run)
        except Interrupted as stop:
            raise Interrupted(self._restated(stop.result)) from None
        if run.best_tree and run.best_tree.size:
            self._earlier_trees[run.best_tree] = run.upper_bound
        is_cut_short = result.status == "unknown" and result.ended in ("timeout", "memory")
        if is_cut_short and not problem.goal.rules:  # a greedy tree would not keep them
            result = with_greedy_tree(result, problem, self.limits)
        return self._restated(result)

    def check(self, tree: RankTree) -> Result:
        """The result of a tree over the ranks of `searched` that was found in another way."""
        run = Run(self._solver.spec, self.problem, self.limits)
        run.offer(tree)
        return self._restated(run.result("finished"))

    def _offer_earlier_tree(self, run: Run) -> None:
        """The best that fits gives the search its first cutoff, and local search its start."""
        most = run.goal.max_size
        if fitting := [tree for tree in self._earlier_trees if most is None or tree.size <= most]:
            with suppress(TimeoutError):
                run.offer(min(fitting, key=lambda tree: (self._earlier_trees[tree], tree.size)))

    def _restated(self, result: Result) -> Result:
        narrowing, data = self._narrowing, self.asked.data
        if narrowing.rare:
            # Rows that differ only in rare categories took one class, so the tree may not even be perfect.
            result = replace(
                result,
                status="unknown" if result.objective is None else "feasible",
                lower_bound=float(narrowing.bounds(0, 0)[0]),
                message=str(narrowing),
                narrowed=narrowing.columns,
            )
        if result.model is None:
            return result
        loss = self.asked.goal.loss_function
        make_leaf = loss.leaves(data, row_weights(data, self.asked.goal.class_weight))
        restored = [self._recoding.restored(narrowing.widened(tree)) for tree in result.trees]
        trees = [recounted(tree, data, make_leaf) for tree in restored]
        model = model_of(trees)
        return replace(
            result.with_trees(trees),
            errors=measure(model, data).errors if model.classes else None,
            objective=None if result.objective is None else self._typed(result.objective),
            lower_bound=self._typed(result.lower_bound or 0),
        )

    def _typed(self, value: float) -> float:
        """Merged rows have weights, which turn a count of errors into a float."""
        return round(value) if self.asked.goal.is_whole else float(value)
