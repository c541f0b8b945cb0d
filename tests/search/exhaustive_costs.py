"""The cheapest tree by trying every tree, and the checks that both kernels for it must pass."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

UNLIMITED = 2**30 - 1
ENDLESS = 2**60


class Measured(NamedTuple):
    cost: int
    size: int
    depth: int


@dataclass(eq=False)
class Case:
    """An engine's table, least leaf and prices."""

    ranks: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    min_leaf: int = 1
    error_cost: int = 1
    cut_cost: int = 0
    min_weight: int = 0

    @classmethod
    def of(cls, values, labels, weights=1, counts=1, **prices):
        ranks = np.zeros(np.shape(values), np.int32)
        for column, numbers in enumerate(np.transpose(values)):
            ranks[:, column] = np.unique(numbers, return_inverse=True)[1]
        ones = np.ones(len(labels), np.int64)
        return cls(ranks, np.int32(labels), ones * weights, np.int32(ones * counts), **prices)

    @property
    def rows(self):
        return np.arange(len(self.labels), dtype=np.int32)

    @property
    def arguments(self):
        table = self.ranks, self.labels, self.weights, self.counts
        return *table, (self.min_leaf, self.min_weight), self.error_cost, self.cut_cost

    def engine(self, module, memory_bytes=2**28, threads=1, **switches):
        return module.Engine(*self.arguments, memory_bytes, threads, switches)

    def cheapest(self, rows, size, depth):
        """The least cost, and the fewest cuts at that cost. A lone leaf is allowed however few its rows."""
        trees = self._undominated(sum(1 << int(row) for row in rows))
        return min((cost, cuts) for cost, cuts, levels in trees if cuts <= size and levels <= depth)

    def measure(self, nodes, rows):
        """Of a tree in preorder, which must respect the least leaf and have no useless cut."""
        nodes = iter(nodes)

        def walk(rows, is_root):
            column, value = next(nodes)
            if column < 0:
                assert is_root or self.counts[rows].sum() >= self.min_leaf
                assert is_root or self.weights[rows].sum() >= self.min_weight
                wrong = self.weights[rows][self.labels[rows] != value]
                return Measured(self.error_cost * int(wrong.sum()), 0, 0)
            goes_left = self.ranks[rows, column] <= value
            a, b = walk(rows[goes_left], False), walk(rows[~goes_left], False)
            cost = a.cost + b.cost + self.cut_cost
            assert cost < self._leaf_cost(rows.tolist())
            return Measured(cost, a.size + b.size + 1, max(a.depth, b.depth) + 1)

        measured = walk(np.asarray(rows), True)
        assert next(nodes, None) is None
        return measured

    def ask(self, engine, size, depth, below=ENDLESS, enough=0, bounds=None, seconds=600):
        """The last tree's measures, or None. Checks every tree. `bounds`, a list, gets the lower bounds."""
        trees = []
        on_bound = None if bounds is None else bounds.append
        engine.minimise(size, depth, below, enough, trees.append, on_bound, seconds)
        found = [self.measure(tree, self.rows) for tree in trees]
        assert all(tree.size <= size and tree.depth <= depth for tree in found)
        assert all(a > b for a, b in pairwise([below, *(tree.cost for tree in found)]))
        assert all(a < b for a, b in pairwise(bounds or []))
        return found[-1] if found else None

    def check(self, engine, random, questions=12):
        """Asks one engine random questions, stops some halfway, and compares with every tree."""
        for _ in range(questions):
            size = int(random.choice([0, 1, 2, 3, 4, 5, 6, 8, *[UNLIMITED] * 6]))
            depth = int(random.choice([1, 2, 3, 3, 4, 4, 5, UNLIMITED, UNLIMITED]))
            best, _ = self.cheapest(self.rows, size, depth)
            bounds = [] if random.random() < 0.5 else None
            below = [best, best + 1, 2 * best + 2, ENDLESS][random.integers(4)]
            enough = best + best // 4 if random.random() < 0.15 else 0
            if random.random() < 0.3:
                early = []
                with suppress(TimeoutError):
                    self.ask(engine, size, depth, bounds=early, seconds=10 ** random.uniform(-5, -3))
                assert all(bound <= best for bound in early)
            found = self.ask(engine, size, depth, below, enough, bounds)
            assert found is None if below == best else best <= found.cost <= max(best, enough)
            assert all(bound <= best for bound in bounds or [])

    def _leaf_cost(self, rows):
        by_class = {}
        for row in rows:
            label, weight = self._weighted_labels[row]
            by_class[label] = by_class.get(label, 0) + weight
        return self.error_cost * (sum(by_class.values()) - max(by_class.values(), default=0))

    @cached_property
    def _weighted_labels(self):
        return list(zip(self.labels.tolist(), self.weights.tolist(), strict=True))

    @cached_property
    def _undominated(self):
        """From a set of rows, as bits, to each (cost, size, depth) that no tree beats in all three."""
        counts = self.counts.tolist()
        lefts = {
            sum(1 << row for row in np.flatnonzero(column <= rank).tolist())
            for column in self.ranks.T
            for rank in set(column.tolist())
        }

        @cache
        def members(rows):
            return [row for row in range(len(counts)) if rows >> row & 1]

        @cache
        def fills_leaf(rows):
            is_heavy = sum(self._weighted_labels[row][1] for row in members(rows)) >= self.min_weight
            return rows and is_heavy and sum(counts[row] for row in members(rows)) >= self.min_leaf

        @cache
        def trees(rows):
            found = {(self._leaf_cost(members(rows)), 0, 0)}
            if (0, 0, 0) in found:
                return [(0, 0, 0)]
            for left in {rows & left for left in lefts}:
                if fills_leaf(left) and fills_leaf(rows - left):
                    found.update(
                        (a[0] + b[0] + self.cut_cost, a[1] + b[1] + 1, max(a[2], b[2]) + 1)
                        for a in trees(left)
                        for b in trees(rows - left)
                    )
            kept = []
            for tree in sorted(found):
                if not any(other[1] <= tree[1] and other[2] <= tree[2] for other in kept):
                    kept.append(tree)
            return kept

        return trees


def random_case(seed, rows=24, columns=4, values=4, classes=4):
    """A table of at most these dimensions, with any kind of weights, least leaf and prices."""
    random = np.random.default_rng(seed)
    rows = random.integers(rows // 2, rows + 1)
    columns = 0 if random.random() < 0.03 else random.integers((columns + 1) // 2, columns + 1)
    matrix = random.integers(0, random.integers(2, values + 1, size=columns), size=(rows, columns))
    classes = 2 if random.random() < 0.4 else random.integers(2, classes + 1)
    labels = random.integers(0, classes, rows)
    if random.random() < 0.5:
        labels = np.where(random.random(rows) < 0.7, matrix[:, :2].sum(axis=1) % classes, labels)
    counts = random.integers(1, 5, rows) if random.random() < 0.3 else np.ones(rows, np.int64)
    weights = [
        counts,
        counts,
        counts * random.integers(0, 9, classes)[labels],
        counts * random.integers(1, 2**40, classes)[labels],
        random.integers(0, 4, rows),
        random.integers(0, 2**44, rows),
    ][random.integers(6)]
    error_cost = int(random.choice([1, 1, 7, 200]))
    cut_cost = int(error_cost * weights.mean() * random.choice([0, 0, 0, 0.1, 0.5, 1, 1.6]))
    min_leaf = int(random.choice([1, 1, 1, 2, 3, 5]))
    labels += random.integers(2)  # a class without rows
    min_weight = int(weights.mean() * random.choice([0, 0, 0, 0, 1.5, 4]))
    prices = {"error_cost": error_cost, "cut_cost": cut_cost}
    return Case.of(matrix, labels, weights, counts, min_leaf=min_leaf, min_weight=min_weight, **prices)
