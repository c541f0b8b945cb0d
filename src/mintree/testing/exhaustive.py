"""The answer to any goal by trying every tree, and small random tables: the yardstick for all solvers.

It shares no code with them, and uses no rule but the definition of a tree.
"""

import math
from fractions import Fraction
from functools import cache
from itertools import compress, product
from typing import Any

import numpy as np

from mintree.data.dataset import Dataset
from mintree.problem.class_weight import row_weights
from mintree.problem.goal import Goal
from mintree.problem.objective import Value
from mintree.tree.check import Measures, rows_by_leaf, wrong_rows
from mintree.tree.ensemble import Model, trees_of

Rows = frozenset[int]


def random_table(
    seed: int, *, rows: int = 10, columns: int = 3, values: int = 4, classes: int = 3, conflicts: bool = False
) -> Dataset:
    """A table of at most these dimensions. Rows may repeat, but contradict each other only if asked."""
    random = np.random.default_rng(seed)
    shape = random.integers(max(1, rows // 2), rows + 1), random.integers(1, columns + 1)
    matrix = random.integers(0, random.integers(2, values + 1, size=shape[1]), size=shape)
    labels = random.integers(0, random.integers(2, classes + 1), size=len(matrix))
    if not conflicts:
        _, first, group = np.unique(matrix, axis=0, return_index=True, return_inverse=True)
        labels = labels[first[group.ravel()]]
    return Dataset.from_arrays(matrix, labels)


def undominated(data: Dataset, *, perfect: bool = False) -> set[Measures]:
    """Each (size, depth, errors) that some tree has and no tree beats in all three."""
    return AllTrees(data, Goal(max_errors=0 if perfect else len(data))).within(len(data))


def optimum(data: Dataset, goal: Goal = Goal()) -> tuple[Value, int] | None:
    """The best objective and the fewest cuts that reach it, or None if no tree meets the constraints."""
    trees = AllTrees(data, goal)
    deepest = min(limit for limit in (goal.max_depth, goal.max_size, len(data)) if limit is not None)
    for depth in (min(2, deepest), deepest):  # a larger table can be afforded if two levels settle it
        allowed = filter(goal.allows, trees.within(depth))
        best = min(((trees.value(tree), tree.size) for tree in allowed), default=None)
        if best and best <= (trees.value(Measures(3, 3, 0)), 3):
            break
    return best


class AllTrees:
    """The trees of a table and their exact costs, under the loss `errors`, `squared` or `brier`."""

    def __init__(self, data: Dataset, goal: Goal) -> None:
        self.data, self.goal, self._rows = data, goal, frozenset(range(len(data)))
        given = row_weights(data, goal.class_weight)
        weights = [1] * len(data) if given is None else list(map(_simple_fraction, given.tolist()))
        multiple = math.lcm(*(weight.denominator for weight in weights))
        self._weights = [int(weight * multiple) for weight in weights]  # sums of fractions are slow
        self._unit: Any = 1 if multiple == 1 else Fraction(1, multiple)
        self._least_weight = _simple_fraction(goal.min_leaf_share or 0) * sum(self._weights)
        self._lefts = {
            frozenset(np.flatnonzero(column <= value).tolist())
            for column in data.values.T
            for value in column
        }
        self._cost, self._trees = cache(self._leaf_cost), cache(self._undominated)
        self.single_leaf_cost = self._cost(self._rows) * self._unit
        self._scale = sum(weights) if goal.has_default_loss else self.single_leaf_cost or 1

    def within(self, depth: int) -> set[Measures]:
        """The undominated trees of at most this depth."""
        trees = self._trees(self._rows, depth)
        return {Measures(size, levels, cost * self._unit) for size, levels, cost in trees}

    def value(self, tree: Measures) -> Any:
        return self.goal.value(tree, self._scale)

    def measure(self, model: Model) -> Measures:
        if self.goal.has_default_loss:
            cost = sum(compress(self._weights, wrong_rows(model, self.data)))
        else:
            cost = sum(map(self._cost, self.leaves(model)))
        return Measures(model.size, model.depth, cost * self._unit)

    def leaves(self, model: Model) -> list[Rows]:
        found = (rows for tree in trees_of(model) for _, _, rows in rows_by_leaf(tree, self.data))
        return [frozenset(rows.tolist()) for rows in found]

    def leaf_fault(self, rows: Rows) -> str | None:
        """Why these rows are too few for a leaf, if they are."""
        if len(rows) < self.goal.least_leaf:
            return f"a leaf of fewer than {self.goal.least_leaf} rows"
        if self._least_weight and sum(self._weights[row] for row in rows) < self._least_weight:
            return f"a leaf with less than {self.goal.min_leaf_share} of the weight"
        return None

    def _leaf_cost(self, rows: Rows) -> Any:
        by_class, labels = [0] * len(self.data.classes), self.data.labels.tolist()
        for row in rows:
            by_class[labels[row]] += self._weights[row]
        weight = sum(by_class)
        if self.goal.has_default_loss or not weight:
            return weight - max(by_class)
        if not self.goal.loss_function.has_numeric_target:  # the squared error of each class's 0/1 column
            return sum(Fraction(own * (weight - own), weight) for own in by_class)
        pairs = [(self._weights[row], Fraction(self.data.numeric_targets[row].item())) for row in rows]
        mean = sum(own * target for own, target in pairs) / weight
        return sum(own * (target - mean) ** 2 for own, target in pairs)

    def _undominated(self, rows: Rows, depth: int) -> list[tuple[int, int, Any]]:
        if self.leaf_fault(rows):
            return []
        if not (cost := self._cost(rows)):
            return [(0, 0, 0)]
        found = set() if self.goal.is_perfect else {(0, 0, cost)}
        for left in {rows & left for left in self._lefts} - {rows, frozenset()} if depth else ():
            # n rows need fewer than n levels; saying so lets the cache serve every larger depth.
            sides = (self._trees(side, min(depth, len(side)) - 1) for side in (left, rows - left))
            found.update((a[0] + b[0] + 1, max(a[1], b[1]) + 1, a[2] + b[2]) for a, b in product(*sides))
        kept: list[tuple[int, int, Any]] = []
        for tree in sorted(found):
            if not any(other[1] <= tree[1] and other[2] <= tree[2] for other in kept):
                kept.append(tree)
        return kept


def _simple_fraction(number: float) -> Fraction:
    """The fraction that a float stands for."""
    return Fraction(number).limit_denominator(10**6)
