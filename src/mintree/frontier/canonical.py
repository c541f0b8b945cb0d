"""One form for all tables that ask the same, so that order and repeats cannot sway a tie between trees."""

from dataclasses import replace

import numpy as np

from mintree.problem.problem import Problem
from mintree.solving.solver import Solver, accepts

_MOST_CELLS = 10**6  # beyond, ranking twice takes too long, and the clock decides ties anyway


def is_large(problem: Problem) -> bool:
    return problem.data.values.size > _MOST_CELLS


def canonical(problem: Problem, solver: Solver) -> Problem:
    """The rows are sorted, and equal ones become one with all their weight, where that changes nothing.

    The class weights are applied, and the objective's values are floats if the rows now have weights.
    """
    data, goal = problem.data, problem.goal
    if is_large(problem):
        return Problem(problem.searched, replace(goal, class_weight=None))
    keys = data.compact.table.groups * len(data.classes) + data.labels
    if goal.least_leaf > 1 or not accepts(solver, replace(goal, weighted=True)):
        data = data.take(np.argsort(keys, kind="stable"))
    else:
        _, firsts, equals = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(equals, data.weights).astype(np.float64)
        data = replace(data.take(firsts), weights=weights).take(weights > 0)
        if data.weights is not None and (data.weights == 1).all():
            data = replace(data, weights=None)
    return Problem(Problem(data, goal).searched, replace(goal, class_weight=None))


def as_asked(value: float, problem: Problem) -> float:
    """A value of the canonical problem, as the type that `problem` gives."""
    return round(value) if problem.goal.is_whole else float(value)
