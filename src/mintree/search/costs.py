"""A table as the kernels for trees with errors take it, and what a tree costs there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable, sum_by
from mintree.problem.goal import Goal
from mintree.tree.rank_tree import LEAF, RankTree

MOST_COST = 2**60 - 1  # the kernels count in 64 bits, and add a few costs


class MinLeaf(NamedTuple):
    """The least that a leaf must hold."""

    rows: int = 1
    weight: int = 0

    @classmethod
    def of(cls, table: RankedTable, goal: Goal) -> Self:
        """The kernels are quicker without a least weight, so rows stand for it wherever they can."""
        rows, weight = goal.least_leaf, goal.min_leaf_weight(table.total_weight)
        rows = max(rows, -(-weight // int(table.weights.max())))
        return cls(rows, weight if weight > rows * int(table.weights.min()) else 0)

    def most_leaves(self, table: RankedTable) -> int:
        by_rows = len(table) // self.rows
        return min(by_rows, table.total_weight // self.weight) if self.weight else by_rows


class Subtree(NamedTuple):
    nodes: slice  # of the whole tree's
    rows: NDArray[np.int32]
    level: int  # the cuts above it
    size: int
    depth: int
    cost: int


@dataclass(frozen=True)
class CostTable:
    """A tree costs `error_cost` for each unit of weight that it gets wrong, and `cut_cost` for each cut."""

    ranks: NDArray[np.int32]
    labels: NDArray[np.int32]
    weights: NDArray[np.int64]
    counts: NDArray[np.int32]  # the training rows that each row stands for
    min_leaf: MinLeaf
    error_cost: int
    cut_cost: int

    @classmethod
    def of(cls, table: RankedTable, goal: Goal = Goal(), price: Fraction | int = 0) -> Self:
        """`price` is that of a cut, in units of weight. It must be one that `can_price` takes.

        One with too many digits is rounded to a whole cost: down, unless it would then reach a price at
        which two trees tie, such as 0.
        """
        error_cost = min(price.denominator, int(MOST_COST // _dearest(table, price)))
        cut_cost, tie = math.floor(price * error_cost), Fraction(price).limit_denominator(len(table))
        costs = (
            MinLeaf.of(table, goal),
            error_cost,
            cut_cost + (Fraction(cut_cost, error_cost) <= tie < price),
        )
        if 3 * int(table.groups.max()) > 2 * len(
            table
        ):  # weights slow the bounds, so a few repeats stay apart
            return cls(table.ranks, table.labels, table.weights, np.ones(len(table), np.int32), *costs)
        kinds = table.groups * (int(table.labels.max()) + 1) + table.labels
        _, rows, kind_of, counts = np.unique(
            kinds, return_index=True, return_inverse=True, return_counts=True
        )
        weights = sum_by(kind_of, table.weights)
        return cls(table.ranks[rows], table.labels[rows], weights, counts.astype(np.int32), *costs)

    @staticmethod
    def can_price(table: RankedTable, price: Fraction) -> bool:
        return _dearest(table, price) <= MOST_COST

    def __len__(self) -> int:
        return len(self.labels)

    def arguments(self) -> tuple[NDArray, NDArray, NDArray, NDArray, MinLeaf, int, int]:
        """What each kernel's constructor begins with."""
        arrays = self.ranks, self.labels, self.weights, self.counts
        return *arrays, self.min_leaf, self.error_cost, self.cut_cost

    def moments(self) -> tuple[Any, ...]:
        """What a constructor ends with under another loss."""
        return ()

    def take(self, rows: NDArray[np.integer]) -> Self:
        """Some rows, with their ranks as they are."""
        arrays = {name: getattr(self, name)[rows] for name in ("ranks", "labels", "weights", "counts")}
        return replace(self, **arrays)

    def leaf_cost(self, rows: NDArray[np.int32], label: int) -> int:
        return self.error_cost * int(self.weights[rows] @ (self.labels[rows] != label))

    def subtrees(self, tree: RankTree) -> Iterator[Subtree]:
        """Every subtree, each after its own, so that the whole tree comes last."""
        waiting = [np.arange(len(self), dtype=np.int32)]
        above: list[tuple[int, NDArray[np.int32], list[Subtree]]] = []  # open cuts, with finished children
        for position, (column, value) in enumerate(tree.nodes):
            rows = waiting.pop()
            if column != LEAF:
                goes_left = self.ranks[rows, column] <= value
                waiting += [rows[~goes_left], rows[goes_left]]
                above.append((position, rows, []))
                continue
            done = Subtree(slice(position, position + 1), rows, len(above), 0, 0, self.leaf_cost(rows, value))
            yield done
            while above and above[-1][2]:
                start, rows, (left,) = above.pop()
                size, depth = left.size + done.size + 1, max(left.depth, done.depth) + 1
                cost = left.cost + done.cost + self.cut_cost
                done = Subtree(slice(start, position + 1), rows, len(above), size, depth, cost)
                yield done
            if above:
                above[-1][2].append(done)


def _dearest(table: RankedTable, price: Fraction | int) -> Fraction | int:
    return table.total_weight + price * len(table)
