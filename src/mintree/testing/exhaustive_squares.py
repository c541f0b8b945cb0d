"""Checks answers under the losses `squared` and `brier` against exhaustive search in exact fractions."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.errors import CheckError
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.objective import Value
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.solving.solver import Solver
from mintree.testing.exhaustive import exact_weights
from mintree.tree.check import Measures

Rows = frozenset[int]
Draw = Callable[[np.random.Generator, int], NDArray]

_TOLERANCE = Fraction(1, 10**9)  # of a single leaf's cost
_TARGETS: tuple[Draw, ...] = (
    lambda random, rows: random.normal(size=rows),
    lambda random, rows: random.integers(0, 3, rows) / 10,
    lambda random, rows: 1e9 + random.normal(0, 1e-3, rows),
    lambda random, rows: 1e-12 * random.normal(size=rows),
    lambda random, rows: random.normal(size=rows) + np.eye(rows)[1] * 10.0 ** random.integers(2, 13),
)
_WEIGHTS: tuple[Draw, ...] = (
    lambda random, rows: 3.0 * np.append(random.integers(0, 4, rows - 1), 1),
    lambda random, rows: 2.0 ** random.integers(0, 40, rows),
)


def awkward_table(seed: int, goal: Goal, rows: int, columns: int = 3) -> Dataset:
    """A table for the goal. Rows may be equal, and targets and weights may be of very different sizes."""
    random = np.random.default_rng(seed)
    matrix = random.integers(0, random.choice([2, 3, rows], columns), (rows, columns))
    if goal.loss_function.has_numeric_target:
        targets = _TARGETS[random.integers(len(_TARGETS))](random, rows)
    else:
        targets = random.integers(0, random.choice([2, 2, 3, 7]), rows)
    data = Dataset.from_arrays(matrix, targets)
    # Class weights make fractions of them, which `exact_weights` finds again only if they are simple.
    draw = _WEIGHTS[0 if goal.class_weight else random.integers(len(_WEIGHTS))]
    return replace(data, weights=draw(random, rows)) if goal.weighted else data


class ExactSquares:
    """A problem whose targets are vectors of fractions: one number, or the classes as 0/1 columns."""

    def __init__(self, problem: Problem) -> None:
        data, goal = problem.data, problem.goal
        self._goal, self._weights, self.rows = goal, exact_weights(data, goal), frozenset(range(len(data)))
        is_numeric = goal.loss_function.has_numeric_target
        axes = [data.numeric_targets] if is_numeric else np.eye(len(data.classes))[:, data.labels]
        self._axes = [[Fraction(value) for value in axis.tolist()] for axis in axes]
        self._least_weight = Fraction(goal.min_leaf_share or 0).limit_denominator(10**6) * sum(self._weights)
        self._lefts = {_rows(column <= value) for column in data.values.T for value in column}
        self.leaf, self.costs = cache(self._leaf), cache(self._costs)

    def value(self, size: int, depth: int, cost: Any) -> Any:
        return self._goal.value(Measures(size, depth, cost), self.leaf(self.rows) or 1)

    def optimum(self) -> Value:
        limits = self._goal.max_depth, self._goal.max_size, len(self.rows)
        deepest = min(limit for limit in limits if limit is not None)
        depths = range(deepest + 1) if "depth" in self._goal.objective_function.minds else [deepest]
        return min(
            self.value(size, depth, cost)
            for depth in depths
            for size, cost in self.costs(self.rows, depth).items()
            if self._goal.allows(Measures(size, depth, 0))
        )

    def fills_a_leaf(self, rows: Rows) -> bool:
        weight = sum(self._weights[row] for row in rows)
        return len(rows) >= self._goal.least_leaf and weight >= self._least_weight

    def _leaf(self, rows: Rows) -> Fraction:
        weights, cost = self._weights, Fraction(0)
        for axis in self._axes if (weight := sum(weights[row] for row in rows)) else ():
            mean = sum(weights[row] * axis[row] for row in rows) / weight
            cost += sum(weights[row] * (axis[row] - mean) ** 2 for row in rows)
        return cost

    def _costs(self, rows: Rows, depth: int) -> dict[int, Fraction]:
        """The least cost for each number of cuts."""
        costs = {0: self.leaf(rows)} if self.fills_a_leaf(rows) else {}
        for left in {rows & left for left in self._lefts} - {rows, frozenset()} if depth and costs else ():
            sides = (self.costs(side, min(depth, len(side)) - 1).items() for side in (left, rows - left))
            for (size, cost), (other_size, other_cost) in product(*sides):
                both = size + other_size + 1
                costs[both] = min(cost + other_cost, costs.get(both, cost + other_cost))
        return costs


def check_squares(solver: Solver, problem: Problem) -> None:
    """No bound on the way may pass the optimum, and an exact solver must come within the tolerance of it."""
    data, exact, reports = problem.data, ExactSquares(problem), list[Result]()
    try:
        result = solver.solve(problem, Limits(seconds=120), reports.append)
        optimum = exact.optimum()
        for report in (*reports, result):
            if fault := _fault(report, data, exact, optimum):
                raise CheckError(fault)
        if solver.exact and result.status != "optimal":
            raise CheckError(f"an exact solver ended ({result.ended}) without a proof")
    except Exception as error:
        error.add_note(f"{solver.spec}, {problem.goal}")
        error.add_note(f"rows {data.values.tolist()}, targets {[data.classes[at] for at in data.labels]}")
        if data.weights is not None:
            error.add_note(f"weights {data.weights.tolist()}")
        raise


def _fault(result: Result, data: Dataset, exact: ExactSquares, optimum: Value) -> str | None:
    if result.lower_bound is None or result.lower_bound > float(optimum):
        return f"the bound is {result.lower_bound}, but a tree has {float(optimum)}"
    if not (tree := result.tree):
        return None
    reached = tree.apply(data.values)
    leaves = [_rows(reached == leaf) for leaf in np.unique(reached)]
    if not all(map(exact.fills_a_leaf, leaves)):
        return "the tree has a leaf that is too small"
    value = exact.value(tree.size, tree.depth, sum(map(exact.leaf, leaves)))
    slack = exact.value(0, 0, _TOLERANCE * exact.leaf(exact.rows)) - exact.value(0, 0, 0) + value / 10**15
    if result.objective is None or abs(Fraction(result.objective) - value) > slack:
        return f"the tree's objective is {float(value)}, not {result.objective}"
    if result.status == "optimal" and value > optimum + slack:
        return f"{result.objective} is called optimal, but a tree has {float(optimum)}"
    return None


def _rows(chosen: NDArray[np.bool_]) -> Rows:
    return frozenset(np.flatnonzero(chosen).tolist())
