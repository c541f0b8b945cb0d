"""Rewrites a problem before its search, so that the order and repeats of rows cannot decide a tie."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mintree.problem.class_weight import row_weights
from mintree.problem.limits import Limits, watch
from mintree.problem.narrowing import Narrowing, narrowed
from mintree.problem.problem import Problem
from mintree.problem.recoding import recoded
from mintree.problem.result import Result
from mintree.solving.solver import Solver, accepts
from mintree.tree.check import measure, recounted
from mintree.tree.ensemble import model_of

# A larger table keeps its order: ranking it twice takes too long, and the clock decides its ties anyway.
_MOST_CELLS = 10**6


class Preparation:
    """The `problem` to search in place of the one that was asked, and the way back for its results.

    If the limits leave no room to rewrite the rows, they stay as they are, and a search reports that limit.
    """

    def __init__(self, asked: Problem, solver: Solver, limits: Limits, deadline: float) -> None:
        self._asked, goal = asked, asked.goal
        self._recoding = recoded(asked)  # first, as merging rows would hide how rare a category is
        self._narrowing = Narrowing(self._recoding.problem, self._recoding.problem)
        if goal.is_perfect and not goal.limits_leaves:  # weights choose the categories, and then go
            self._narrowing = narrowed(self._recoding.problem, limits.memory_bytes)
        problem = self._narrowing.problem
        try:
            limits.check_room_for(*problem.data.compact.values.shape)
            if goal.is_perfect:
                self.problem = _with_majority_classes(problem, watch(deadline))
            else:
                self.problem = _with_merged_rows(problem, solver)
        except (TimeoutError, MemoryError):
            self.problem = _with_final_weights(problem)

    def restated(self, result: Result) -> Result:
        """A result of `problem`, for the rows and columns as they were given."""
        narrowing, data, goal = self._narrowing, self._asked.data, self._asked.goal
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
        make_leaf = goal.loss_function.leaves(data, row_weights(data, goal.class_weight))
        restored = [self._recoding.restored(narrowing.widened(tree)) for tree in result.trees]
        model = model_of(trees := [recounted(tree, data, make_leaf) for tree in restored])
        number = round if goal.is_whole else float  # the weights of merged rows made a count a float
        return replace(
            result.with_trees(trees),
            errors=measure(model, data).errors if model.classes else None,
            objective=None if result.objective is None else number(result.objective),
            lower_bound=number(result.lower_bound or 0),
        )


def _with_final_weights(problem: Problem) -> Problem:
    """Multiply the class weights into the weights of the rows."""
    return Problem(problem.searched, replace(problem.goal, class_weight=None))


def _with_merged_rows(problem: Problem, solver: Solver) -> Problem:
    """Sort the rows, and merge equal ones into one row with their total weight where the goal allows it."""
    data, goal = problem.data, problem.goal
    if data.values.size > _MOST_CELLS:
        return _with_final_weights(problem)
    keys = data.compact.table.groups * len(data.classes) + data.labels
    if goal.least_leaf > 1 or not accepts(solver, replace(goal, weighted=True)):
        data = data.take(np.argsort(keys, kind="stable"))
    else:
        _, firsts, merged_into = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(merged_into, data.weights).astype(np.float64)
        data = replace(data.take(firsts), weights=weights).take(weights > 0)
        if data.weights is not None and (data.weights == 1).all():
            data = replace(data, weights=None)
    return _with_final_weights(Problem(data, goal))


def _with_majority_classes(problem: Problem, check_time: Callable[[], None]) -> Problem:
    """Give equal rows their heaviest class, so that a perfect tree exists.

    Unless the leaves have a limit, a perfect tree then depends only on the distinct rows, and on no weight.
    """
    data, goal = problem.searched, problem.goal
    table = data.compact.ranked(check_time)
    if problem.data.values.size > _MOST_CELLS and not goal.has_weights and not table.unavoidable_errors:
        return problem
    data = replace(data, labels=table.majority_labels)
    if not goal.limits_leaves:
        data = replace(data.take(np.unique(table.groups, return_index=True)[1]), weights=None)
    return Problem(data, replace(goal, class_weight=None))
