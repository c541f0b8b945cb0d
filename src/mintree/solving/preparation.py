"""Rewrites a problem before its search, so that the order and repeats of rows cannot decide a tie."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mintree.problem.problem import Problem
from mintree.solving.solver import Solver, accepts

# A larger table keeps its order: ranking it twice takes too long, and the clock decides its ties anyway.
_MOST_CELLS = 10**6


def with_final_weights(problem: Problem) -> Problem:
    """Multiply the class weights into the weights of the rows."""
    return Problem(problem.searched, replace(problem.goal, class_weight=None))


def with_merged_rows(problem: Problem, solver: Solver) -> Problem:
    """Sort the rows, and merge equal ones into one row with their total weight where the goal allows it."""
    data, goal = problem.data, problem.goal
    if data.values.size > _MOST_CELLS:
        return with_final_weights(problem)
    keys = data.compact.table.groups * len(data.classes) + data.labels
    if goal.least_leaf > 1 or not accepts(solver, replace(goal, weighted=True)):
        data = data.take(np.argsort(keys, kind="stable"))
    else:
        _, firsts, merged_into = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(merged_into, data.weights).astype(np.float64)
        data = replace(data.take(firsts), weights=weights).take(weights > 0)
        if data.weights is not None and (data.weights == 1).all():
            data = replace(data, weights=None)
    return with_final_weights(Problem(data, goal))


def with_majority_classes(problem: Problem, check_time: Callable[[], None]) -> Problem:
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
