"""Lists the monotone subtrees of a node that cost less than a cutoff, by branch and bound.

The leaves that are already placed limit the values of the others. The two sides of a cut on a free column
never limit each other, so each needs only its best subtree. Below a cut on a monotone column, every cheap
left side is tried. The bounds come from the solver's search without the rule and without a least leaf. That
optimum never falls when rows are added, so the two ends of a range of thresholds bound all of it.
"""

import hashlib
import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.problem.budget import Budget
from mintree.problem.goal import Goal
from mintree.problem.problem import Problem
from mintree.problem.rules import directions
from mintree.solving.monotone.boxes import Box, Grid
from mintree.solving.monotone.leaves import Leaves, Rows
from mintree.solving.monotone.partners import Stumps, partner_costs
from mintree.solving.run import Run
from mintree.solving.subsearch import Search, subsearch
from mintree.tree.rank_tree import RankTree

Cutoff = Callable[[], float]  # it may fall whenever a subtree has been listed
ValueLimits = list[tuple[int, Box, float]]  # 1 for at least or -1 for at most; where; and the value
Surcharge = Callable[[Stumps], NDArray]  # what each stump adds to the cost of the rest of the tree, at least
_BYTES_A_BOUND = 1024  # of the memory limit; most of it is left to the solver's searches


class Node(NamedTuple):
    rows: Rows
    box: Box


class Placed(NamedTuple):
    """A leaf."""

    box: Box
    value: float
    cost: float


class Subtree(NamedTuple):
    cost: float  # in the table's units
    tree: RankTree
    leaves: tuple[Placed, ...]  # from left to right


class Subtrees:
    def __init__(self, run: Run, search: Search) -> None:
        self._run, self._search = run, search
        self.grid = Grid(run.problem.searched, directions(run.goal.monotone))
        self._leaves = Leaves(run, self.grid)
        self._bounds: dict[tuple[bytes, Budget], float] = {}
        self.is_hasty = False  # then one of two large sides is its own best, so better trees may be missed
        self.root = Node(np.arange(len(run.table)), self.grid.whole)

    def best(self, node: Node, budget: Budget, placed: tuple[Placed, ...], cutoff: float) -> Subtree | None:
        found: list[Subtree] = []
        for subtree in self.below(node, budget, placed, lambda: found[0].cost if found else cutoff):
            found[:] = [subtree]
        return found[0] if found else None

    def below(
        self,
        node: Node,
        budget: Budget,
        placed: tuple[Placed, ...],
        cutoff: Cutoff,
        every: bool = False,
        surcharge: Surcharge | None = None,
    ) -> Iterator[Subtree]:
        """Subtrees that agree with the `placed` leaves: at least a best one, or else `every` useful one."""
        self._run.check_time()
        self._run.count("monotone_nodes")
        placed, limits = self._limits(node.box, placed)
        for value, cost in self._leaf_options(node.rows, limits):
            if cost < cutoff():
                yield self._leaf(node.box, value, cost)
        if budget.size and cutoff() > 0:
            stumps = self._stumps(node, limits, cutoff())
            costs = stumps.costs + (surcharge(stumps) if surcharge else 0)
            for at in np.argsort(costs, kind="stable"):
                if costs[at] >= cutoff():
                    break
                cut, first, second, first_cost, second_cost = (part[at] for part in stumps)
                left, right = self.grid.split(node.box, cut)
                yield self._joined(
                    cut, self._leaf(left, first, first_cost), self._leaf(right, second, second_cost)
                )
        if budget.size > 1:
            for cut, budgets, bound in self._promising_cuts(node.rows, budget, cutoff):
                yield from self._with_root(node, cut, budgets, bound, placed, cutoff, every)

    def _limits(self, box: Box, placed: tuple[Placed, ...]) -> tuple[tuple[Placed, ...], ValueLimits]:
        """Those of the leaves that limit some part of the box, and how."""
        related = [(leaf, way) for leaf in placed if (way := self.grid.relation(box, leaf.box))]
        return tuple(leaf for leaf, _ in related), [(*way, leaf.value) for leaf, way in related]

    def _leaf_options(self, rows: Rows, limits: ValueLimits) -> list[tuple[Any, Any]]:
        """The values that a leaf may take, with their costs, the cheapest first."""
        if not self._leaves.is_large_enough(sums := self._leaves.sums(rows)):
            return []
        options = sorted(self._leaves.options(sums), key=lambda option: option[1])
        return [one for one in options if all(self._keeps(sign, one[0], other) for sign, _, other in limits)]

    def split(self, node: Node, cut: int) -> tuple[Node, Node]:
        left, right = map(Node, self._sides(node.rows, cut), self.grid.split(node.box, cut))
        return left, right

    def _sides(self, rows: Rows, cut: int) -> tuple[Rows, Rows]:
        feature = self.grid.feature_of[cut]
        goes_left = self._run.table.ranks[rows, feature] <= cut - self.grid.starts[feature]
        return rows[goes_left], rows[~goes_left]

    def _keeps(self, sign: int | NDArray, value: float | NDArray, other: float | NDArray) -> NDArray:
        return np.asarray(sign * (value - other) >= -self._leaves.rounding)

    def _leaf(self, box: Box, value: Any, cost: Any) -> Subtree:
        tree = RankTree.leaf(int(value) if self._leaves.has_classes else 0)
        return Subtree(cost.item(), tree, (Placed(box, float(value), cost.item()),))

    def _joined(self, cut: int, left: Subtree, right: Subtree) -> Subtree:
        feature = self.grid.feature_of[cut]
        tree = RankTree.cut(feature, cut - self.grid.starts[feature], left.tree, right.tree)
        return Subtree(left.cost + right.cost, tree, left.leaves + right.leaves)

    def _stumps(self, node: Node, limits: ValueLimits, cutoff: float) -> Stumps:
        """The subtrees with one cut. Two leaves of one class are left out, as one leaf does the same."""
        leaves, sums, found = self._leaves, self._leaves.sums_by_cut(node.rows), []
        lefts, rights = leaves.options(sums[0]), leaves.options(sums[1])[::-1]
        is_allowed = leaves.is_large_enough(sums[0]) & leaves.is_large_enough(sums[1])
        for (first, first_costs), (second, second_costs) in zip(lefts, rights, strict=True):
            cuts = np.flatnonzero(is_allowed & (first_costs + second_costs < cutoff))
            found.append((cuts, first[cuts], second[cuts], first_costs[cuts], second_costs[cuts]))
        stumps = Stumps(*map(np.concatenate, zip(*found, strict=True)))
        keeps = self._keeps(self.grid.sibling_signs(node.box, stumps.cuts), stumps.second, stumps.first)
        for sign, box, other in limits:
            to_left, to_right = self.grid.sides_reached(box, stumps.cuts)
            keeps &= ~to_left | self._keeps(sign, stumps.first, other)
            keeps &= ~to_right | self._keeps(sign, stumps.second, other)
        return stumps.take(keeps)

    def _with_root(
        self,
        node: Node,
        cut: int,
        budgets: tuple[Budget, Budget],
        right_bound: float,
        placed: tuple[Placed, ...],
        cutoff: Cutoff,
        every: bool,
    ) -> Iterator[Subtree]:
        sides = self.split(node, cut)
        if not (left := self.best(sides[0], budgets[0], placed, cutoff() - right_bound)):
            return
        if not (right := self.best(sides[1], budgets[1], placed, cutoff() - left.cost)):
            return
        if not (every or self.grid.signs[self.grid.feature_of[cut]]):
            yield self._joined(cut, left, right)
            return
        if self.is_hasty and budgets[0].size + budgets[1].size > 2:
            if other := self.best(sides[1], budgets[1], placed + left.leaves, cutoff() - left.cost):
                yield self._joined(cut, left, other)
            if other := self.best(sides[0], budgets[0], placed + right.leaves, cutoff() - right.cost):
                yield self._joined(cut, other, right)
            return
        least_right, surcharge = right.cost, None
        if self.grid.sure_signs[cut] and budgets[1].size <= 1:
            limits = self._limits(sides[1].box, placed)[1]
            rights = self._stumps(sides[1], limits, cutoff() - left.cost if budgets[1].size else 0)
            leaves = self._leaf_options(sides[1].rows, limits)

            def surcharge(lefts: Stumps) -> NDArray:
                return (
                    partner_costs(self.grid, cut, rights, leaves, self._leaves.rounding, lefts) - least_right
                )

        for left in self.below(sides[0], budgets[0], placed, lambda: cutoff() - least_right, True, surcharge):
            beside, spent = placed + left.leaves, left.cost
            for right in self.below(sides[1], budgets[1], beside, lambda: cutoff() - spent, every):  # noqa: B023
                yield self._joined(cut, left, right)

    def _promising_cuts(
        self, rows: Rows, budget: Budget, cutoff: Cutoff
    ) -> Iterator[tuple[int, tuple[Budget, Budget], float]]:
        """Each root, with a share of the budget and a bound for its right side; the most promising first."""
        sums = self._leaves.sums_by_cut(rows)
        cuts = np.flatnonzero(self._leaves.is_large_enough(sums[0]) & self._leaves.is_large_enough(sums[1]))
        features = self.grid.feature_of[cuts]
        firsts = np.flatnonzero(np.diff(features, prepend=-1)).tolist()
        size, depth = min(budget.size, len(rows) - 1) - 1, budget.depth_limit - 1
        most = Budget.tight(size, depth).size  # on one side
        size = min(size, 2 * most)
        shares = [
            (Budget.tight(k, depth), Budget.tight(size - k, depth)) for k in range(size - most, most + 1)
        ]

        def entry(share: int, first: int, last: int) -> tuple[float, int, int, int, float]:
            left = self._bound(self._sides(rows, cuts[first])[0], shares[share][0])
            right = self._bound(self._sides(rows, cuts[last])[1], shares[share][1]) if left < cutoff() else 0
            return left + right, share, first, last, right

        ranges = list(zip(firsts, [*firsts[1:], len(cuts)], strict=False))
        waiting = sorted(
            entry(share, first, end - 1) for share in range(len(shares)) for first, end in ranges
        )
        while waiting and waiting[0][0] < cutoff():
            _, share, first, last, right_bound = heapq.heappop(waiting)
            if first == last:
                yield cuts[first], shares[share], right_bound
            else:
                heapq.heappush(waiting, entry(share, first, middle := (first + last) // 2))
                heapq.heappush(waiting, entry(share, middle + 1, last))

    def _bound(self, rows: Rows, budget: Budget) -> float:
        """No monotone tree costs less, for these rows or for more."""
        if (key := (hashlib.blake2b(rows.tobytes(), digest_size=16).digest(), budget)) not in self._bounds:
            if len(self._bounds) * _BYTES_A_BOUND > self._run.limits.memory_bytes:
                self._bounds.clear()
            self._bounds[key] = self._least_cost(rows, budget)
        return self._bounds[key]

    def _least_cost(self, rows: Rows, budget: Budget) -> float:
        run, leaves = self._run, self._leaves
        run.check_time()
        if not (cost := leaves.least_cost(leaves.sums(rows)).item()) or not budget.size:
            return cost
        if budget.size == 1:
            # A stump stays monotone on fewer rows, or else one leaf is as good, so this may keep the rule.
            sums, costs = leaves.sums_by_cut(rows), [cost]
            for (low, left), (high, right) in zip(
                leaves.options(sums[0]), leaves.options(sums[1])[::-1], strict=True
            ):
                keeps = self._keeps(self.grid.sure_signs, high, low)
                costs.append((left + right).min(where=keeps, initial=cost).item())
            return min(costs)
        weights = None if run.table.units is None else run.table.units.astype(np.float64)
        data = replace(run.problem.searched, weights=weights).take(rows)
        goal = Goal(
            objective="errors", loss=run.goal.loss, max_size=budget.size, max_depth=budget.depth_limit
        )
        run.count("subsearches")
        return float(subsearch(run, self._search, Problem(data, goal), math.inf).lower_bound)
