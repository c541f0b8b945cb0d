"""Lists, counts and samples the trees whose objective is at most some value. See docs/alternatives.md.

The kernel knows one kind of question: the trees of a size and a depth, up to a cost. A goal's trees are split
into such strata, within each of which the objective depends on the cost alone.
"""

import heapq
import math
import random
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mintree.data.dataset import Dataset
from mintree.problem.budget import ANY_SIZE, Budget
from mintree.problem.goal import Goal
from mintree.problem.loss import Brier, Errors, Squared
from mintree.problem.objective import Value
from mintree.search.costs import CostTable, MinLeaf
from mintree.search.native import kernel
from mintree.tree.check import Measures
from mintree.tree.rank_tree import LEAF, RankTree

MOST_TREES = 2**128 - 1  # the kernel counts no further
_LOSSES = [Errors, Squared, Brier]  # in the kernel's order; any other is called back
_LEAF_COST = 2**44  # of a single leaf, under a loss in real numbers: a cost is rounded to a whole number
_FLOAT_ROUNDING = Fraction(1, 10**13)  # a price of 4 rows may arrive as lambda = 4 / 812, in a float


class Listed(NamedTuple):
    objective: Value
    tree: RankTree


class _Stratum(NamedTuple):
    size: int  # exactly, unless it is ANY_SIZE
    depth: int  # exactly if the objective depends on the depth, and else at most
    bound: int  # on the cost


class NearOptimalTrees:
    """The trees over `data.table` that keep the goal's limits on size, depth, errors and leaves.

    It ignores any other constraint. Each method may raise TimeoutError, once `seconds_left` says 0, or
    MemoryError. `vectors` switches the vector code for two classes.
    """

    def __init__(
        self,
        data: Dataset,
        goal: Goal,
        memory_bytes: int,
        seconds_left: Callable[[], float] = lambda: math.inf,
        vectors: bool = True,
    ) -> None:
        table, loss, objective = data.table, goal.loss_function, goal.objective_function
        self._goal, self._seconds_left, self._lock = goal, seconds_left, threading.Lock()
        most_cuts = max(MinLeaf.of(table, goal).most_leaves(table) - 1, 0)
        self._budget = Budget.tight(goal.max_size, goal.max_depth)
        self._most_cuts = min(self._budget.size, most_cuts)
        scale = loss.scale(data)
        self._scale = Fraction(scale) * table.unit

        # With a price for each cut, one stratum holds all sizes, and so shares their subtrees.
        price = objective.price_per_cut(scale) if "size" in objective.minds else Fraction(0)
        is_limited = self._budget.limits_size and self._budget.size < most_cuts
        is_endless = not price and self._budget.depth == ANY_SIZE
        self._by_size = price is None or is_limited or is_endless or price > scale
        price = Fraction(0) if price is None or self._by_size else _simplified(price)
        self._by_depth = "depth" in objective.minds

        if type(loss) is Errors:
            costs, targets = CostTable.of(table, goal, price), np.empty(0)
            loss_cost = Fraction(costs.error_cost)
            self._leaf_cost = (table.total_weight - int(table.class_weights.max())) * costs.error_cost
            self._first_step = max(table.total_weight // len(table), 1) * costs.error_cost
        else:
            loss_cost = _LEAF_COST / Fraction(scale)
            costs = replace(CostTable.of(table, goal), cut_cost=round(price * loss_cost))
            target_of = np.zeros(len(data.classes))
            target_of[data.labels] = loss.targets(data)
            targets = target_of[costs.labels]
            self._leaf_cost, self._first_step = _LEAF_COST + 1, max(_LEAF_COST // 64 // len(table), 1)
        if type(loss) is Squared:  # about their mean, the sums of squares keep their digits
            for _ in range(2):
                targets = targets - np.average(targets, weights=costs.weights)
        self._cut_cost, self._loss_of_cost = costs.cut_cost, table.unit / loss_cost
        self._tolerance = Fraction(loss.tolerance) * self._scale

        def own_loss(rows: list[int]) -> float:
            return loss.leaf_cost(targets[rows], costs.weights[rows])

        firsts: dict[str, int] = {}
        self._groups = [firsts.setdefault(one.column, at) for at, one in enumerate(data.features)]
        kind = _LOSSES.index(type(loss)) if type(loss) in _LOSSES else len(_LOSSES)
        arrays = costs.ranks, costs.labels, costs.weights, costs.counts
        prices = costs.error_cost, costs.cut_cost, kind, float(loss_cost)
        self._graph = kernel("alternatives").Graph(
            *arrays, costs.min_leaf, *prices, targets, self._groups, own_loss, memory_bytes, vectors
        )
        self.counted = 0  # what the last count reached, even if a limit ended it

    def in_order(
        self, start: Value = 0, most: Value = math.inf, is_distinct: bool = False
    ) -> Iterator[Listed]:
        """Yield the trees with an objective of at most `most`, the best first.

        The search widens step by step from the objective `start`, so it is quickest if that is the optimum.
        If `is_distinct`, only the best tree on each set of the user's columns is yielded.
        """
        last = min(most, self._worst)
        step = self._step()
        done: dict[tuple[int, int], int] = {}  # the bound up to which each stratum has been listed
        seen: set[frozenset[int]] = set()
        level, margin = start, step
        while True:
            strata = list(self._strata(min(level, last)))
            listings = [self._listing(one, done.get(one[:2], -1), is_distinct) for one in strata]
            for listed in heapq.merge(*listings, key=lambda listed: listed.objective):
                if is_distinct:
                    used = frozenset(
                        self._groups[column] for column, _ in listed.tree.nodes if column != LEAF
                    )
                    if used in seen:
                        continue
                    seen.add(used)
                yield listed
            if level >= last:
                return
            done |= {one[:2]: one.bound for one in strata}
            # A cut or a level more multiplies the work, and so does a doubled margin of errors.
            level, margin = start + margin, 2 * margin if self._goal.counts_errors else margin + step

    def count(self, most: Value) -> int:
        """Count the trees with an objective of at most `most`. MOST_TREES stands for that many or more."""
        self.counted = 0
        for stratum in self._strata(most):
            shallower = 0
            if self._by_depth and stratum.depth:
                shallower = self._count(stratum._replace(depth=stratum.depth - 1))
            reached: list[int] = []
            try:
                self._count(stratum, reached.append)
            finally:
                self.counted = min(self.counted + max(sum(reached) - shallower, 0), MOST_TREES)
            if MOST_TREES in reached:
                raise OverflowError
        return self.counted

    def sample(self, most: Value, size: int) -> list[RankTree]:
        """Draw that many different ones of the trees that `count` counts, or all. The seed is fixed."""
        strata = list(self._strata(most))
        counts = [self._count(stratum) for stratum in strata]
        total, chance = sum(counts), random.Random(0)
        drawn: set[int] = set()
        trees: list[RankTree] = []
        while len(trees) < size and len(drawn) < total:
            numbers: set[int] = set()
            while len(numbers) < min(size - len(trees), total - len(drawn)):
                if (number := chance.randrange(total)) not in drawn:
                    numbers.add(number)
            drawn |= numbers
            first = 0
            for stratum, count in zip(strata, counts, strict=True):
                halves = [divmod(one - first, 2**64) for one in sorted(numbers) if 0 <= one - first < count]
                with self._lock:
                    found = self._graph.trees(*stratum, halves, self._seconds_left())
                trees += [RankTree(tuple(nodes)) for nodes in found if self._belongs(nodes, stratum)]
                first += count
        return trees

    def _count(self, stratum: _Stratum, on_end: Callable[[int], object] = int) -> int:
        with self._lock:
            try:
                self._graph.count(*stratum, self._seconds_left())
            finally:
                high, low = self._graph.counted()
                on_end(count := high << 64 | low)
        return count

    def _listing(self, stratum: _Stratum, above: int, is_distinct: bool) -> Iterator[Listed]:
        if stratum.bound <= above:
            return
        with self._lock:
            listing = self._graph.listing(*stratum, is_distinct, self._seconds_left())
        while True:
            with self._lock:
                found = listing.next(self._seconds_left())
            if found is None:
                return
            cost, nodes = found
            if cost > above and self._belongs(nodes, stratum):
                yield Listed(
                    self._objective(stratum.size, stratum.depth, self._loss(cost)), RankTree(tuple(nodes))
                )

    def _belongs(self, nodes: list[tuple[int, int]], stratum: _Stratum) -> bool:
        """The kernel reads a depth as "at most", so it also gives the trees of shallower strata."""
        return not self._by_depth or _depth(nodes) == stratum.depth

    def _strata(self, most: Value) -> Iterator[_Stratum]:
        most = Fraction(min(most, self._worst)) * (1 + _FLOAT_ROUNDING)
        deepest = self._budget.depth_limit
        if self._cut_cost and deepest >= self._most_cuts and self._budget.size == ANY_SIZE:
            deepest = ANY_SIZE
        for size in range(self._most_cuts + 1) if self._by_size else [ANY_SIZE]:
            shallowest, limit = (size.bit_length(), size) if self._by_size else (0, self._most_cuts)
            if self._bound(size, shallowest, most) < 0:
                return
            for depth in range(shallowest, min(deepest, limit) + 1) if self._by_depth else [deepest]:
                if (bound := self._bound(size, depth, most)) < 0:
                    break
                yield _Stratum(size, depth, bound)

    def _bound(self, size: int, depth: int, most: Value) -> int:
        """The highest cost at which such a tree's objective is at most `most`, or -1."""
        highest = self._leaf_cost + self._most_cuts * (self._cut_cost + 1)
        if not self._goal.counts_errors:
            allowed = min(highest, int((self._goal.max_errors or 0) // self._loss_of_cost))
            return allowed if self._objective(size, depth, 0) <= most else -1

        def objective(cost: int) -> Value:
            return self._objective(size, depth, max(self._loss(cost) - self._tolerance, Fraction(0)))

        return bisect_right(range(highest + 1), most, key=objective) - 1

    @property
    def _worst(self) -> Value:
        """No tree has a higher objective."""
        depth = min(self._budget.depth_limit, self._most_cuts)
        return self._goal.value(Measures(self._most_cuts, depth, self._loss(self._leaf_cost)), self._scale)

    def _step(self) -> Value:
        """The least rise of the objective that is worth a search of its own."""
        least = self._goal.value(Measures(0, 0, 0), self._scale)
        changes = Measures(0, 0, self._loss(self._first_step)), Measures(1, 1, 0)
        return next(filter(None, (self._goal.value(one, self._scale) - least for one in changes)), 1)

    def _loss(self, cost: int) -> Fraction:
        return cost * self._loss_of_cost

    def _objective(self, size: int, depth: int, loss: Value) -> Value:
        """Without an exact size, the price of the cuts is part of `loss`."""
        return self._goal.value(Measures(size if self._by_size else 0, depth, loss), self._scale)


def _simplified(price: Fraction) -> Fraction:
    simple = price.limit_denominator(10**6)
    return simple if abs(simple - price) <= _FLOAT_ROUNDING / 10 * price else price


def _depth(nodes: list[tuple[int, int]]) -> int:
    waiting, deepest = [0], 0
    for column, _ in nodes:
        deepest = max(deepest, level := waiting.pop())
        waiting += [] if column == LEAF else [level + 1, level + 1]
    return deepest
