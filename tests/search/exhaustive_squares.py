"""The least squared error by exhaustive search in exact fractions, and seeded tables to try it on."""

from fractions import Fraction
from functools import cache

import numpy as np


class Exact:
    """A table whose targets are vectors: one number, or the classes as 0/1 columns."""

    def __init__(self, matrix, targets, weights, loss, min_leaf=1, min_leaf_share=0):
        self.matrix, self.rows = matrix.tolist(), tuple(range(len(matrix)))
        self.weights = [Fraction(weight) for weight in weights.tolist()]
        columns = targets[:, None] if loss == "squared" else 1 * (targets[:, None] == np.unique(targets))
        self.axes = [[Fraction(value) for value in axis] for axis in columns.T.tolist()]
        self.least = min_leaf, Fraction(str(min_leaf_share)) * sum(self.weights)
        self.leaf, self.best = cache(self._leaf), cache(self._best)

    def _leaf(self, rows):
        weight, cost = sum(self.weights[row] for row in rows), 0
        for axis in self.axes if weight else ():
            mean = sum(self.weights[row] * axis[row] for row in rows) / weight
            cost += sum(self.weights[row] * (axis[row] - mean) ** 2 for row in rows)
        return cost

    def _fills_a_leaf(self, rows):
        return len(rows) >= self.least[0] and sum(self.weights[row] for row in rows) >= self.least[1]

    def _best(self, rows, depth):
        """The least cost for each number of cuts."""
        costs = {0: self.leaf(rows)}
        for column in range(len(self.matrix[0]) if depth else 0):
            for value in sorted({self.matrix[row][column] for row in rows})[:-1]:
                left = tuple(row for row in rows if self.matrix[row][column] <= value)
                right = tuple(row for row in rows if self.matrix[row][column] > value)
                if not (self._fills_a_leaf(left) and self._fills_a_leaf(right)):
                    continue
                for size, cost in self.best(left, min(depth, len(left)) - 1).items():
                    for other_size, other_cost in self.best(right, min(depth, len(right)) - 1).items():
                        both = size + other_size + 1
                        costs[both] = min(cost + other_cost, costs.get(both, cost + other_cost))
        return costs

    def optimum(self, max_size=None, max_depth=None, price=0):
        depth = min(limit for limit in (max_size, max_depth, len(self.rows)) if limit is not None)
        costs = self.best(self.rows, depth)
        return min(
            cost + price * size for size, cost in costs.items() if max_size is None or size <= max_size
        )

    def cost_of(self, leaves):
        """Of a tree that sends each row to this leaf."""
        return sum(self.leaf(tuple(np.flatnonzero(leaves == leaf).tolist())) for leaf in set(leaves.tolist()))


TARGETS = {
    "noise": lambda random, rows: random.normal(size=rows),
    "few values": lambda random, rows: random.integers(0, 3, rows).astype(float),
    "large offset": lambda random, rows: 1e9 + random.normal(0, 1e-3, rows),
    "tiny": lambda random, rows: 1e-12 * random.normal(size=rows),
    "outlier": lambda random, rows: (
        random.normal(size=rows) + 10.0 ** random.integers(2, 13) * (np.arange(rows) == 1)
    ),
    "constant": lambda random, rows: np.full(rows, 0.1),
}
WEIGHTS = (
    lambda random, rows: np.ones(rows),
    lambda random, rows: 3.0 * np.append(random.integers(0, 4, rows - 1), 1),
    lambda random, rows: 2.0 ** random.integers(0, 40, rows),
)


def random_table(random, loss, rows=14, columns=3):
    """Its features, targets and weights. The columns have few values or many, so that some rows are equal."""
    matrix = random.integers(0, random.choice([2, 3, 12], columns), (rows, columns))
    if loss == "brier":
        targets = random.integers(0, random.choice([2, 3, 7]), rows)
    else:
        targets = TARGETS[random.choice(list(TARGETS), p=[0.3, 0.2, 0.15, 0.15, 0.15, 0.05])](random, rows)
    return matrix, targets, WEIGHTS[random.integers(len(WEIGHTS))](random, rows)
