"""What a leaf may predict and what that costs, for all cuts of a node at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.problem.loss import Brier
from mintree.solving.monotone.boxes import Grid
from mintree.solving.run import Run

Rows = NDArray[np.intp]
_ROUNDING = 1e-13  # of the targets' range; below what the check of a finished tree allows


class Sums(NamedTuple):
    """Of one set of rows, or of one for each cut."""

    rows: Any
    weight: Any
    target: Any  # weighted
    square: Any


class Leaves:
    """Under the loss `errors` a leaf may take either class. Under the others it takes its rows' mean."""

    def __init__(self, run: Run, grid: Grid) -> None:
        goal, table, self._grid = run.goal, run.table, grid
        self.has_classes = goal.has_default_loss
        self._cuts = table.ranks + grid.starts[:-1]
        self._min_rows = goal.least_leaf
        self._min_weight = max(goal.min_leaf_weight(table.total_weight), 0 if self.has_classes else 1)
        self._factor = 2 if goal.loss == Brier.name else 1  # the score counts both classes
        self._targets, self._weights = goal.loss_function.targets(run.problem.searched), table.weights
        self.rounding = 0.0 if self.has_classes else _ROUNDING * float(np.ptp(self._targets))
        if not self.has_classes:  # a large offset would drown the sums of squares
            self._targets = self._targets - np.average(self._targets, weights=self._weights)

    def sums(self, rows: Rows) -> Sums:
        return Sums(*(part.sum() for part in self._parts(rows)))

    def sums_by_cut(self, rows: Rows) -> tuple[Sums, Sums]:
        """Those of the left side of every cut, and those of the right."""
        cuts, grid, left, right = self._cuts[rows], self._grid, [], []
        for part in self._parts(rows):
            by_rank = np.bincount(cuts.ravel(), part.repeat(cuts.shape[1]), len(grid.feature_of))
            by_rank = by_rank.astype(part.dtype)
            by_rank[grid.starts[1:-1]] -= part.sum()  # so that each feature's running sum starts at 0
            left.append(by_rank.cumsum())
            right.append(part.sum() - left[-1])
        return Sums(*left), Sums(*right)

    def _parts(self, rows: Rows) -> tuple[NDArray, ...]:
        weights, targets = self._weights[rows], self._targets[rows]
        return np.ones(len(rows), np.int64), weights, weights * targets, weights * targets**2

    def is_large_enough(self, sums: Sums) -> Any:
        return (sums.rows >= self._min_rows) & (sums.weight >= self._min_weight)

    def options(self, sums: Sums) -> list[tuple[Any, Any]]:
        """Each value that the leaf may take, with its cost."""
        if self.has_classes:
            zero = np.zeros_like(sums.weight)
            return [(zero, sums.target), (zero + 1, sums.weight - sums.target)]
        mean = sums.target / np.maximum(sums.weight, 1)
        return [(mean, self._factor * np.maximum(sums.square - mean * sums.target, 0))]

    def least_cost(self, sums: Sums) -> Any:
        return np.min([cost for _, cost in self.options(sums)], axis=0)
