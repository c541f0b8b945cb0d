"""Settles a monotone goal: first without the rule, then by local search, and then budget by budget."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from mintree.data.ranks import RankedTable
from mintree.problem.budget import Budget
from mintree.problem.objective import Value
from mintree.problem.problem import Problem
from mintree.problem.rules import directions
from mintree.solving.events import BoundProven, Event, TreeFound
from mintree.solving.monotone.subtrees import Node, Subtree, Subtrees
from mintree.solving.run import Run
from mintree.solving.strategies import widest_budget
from mintree.solving.subsearch import Search, subsearch
from mintree.tree.check import Measures
from mintree.tree.rank_tree import LEAF, RankTree

_SHARE_WITHOUT_RULE = 0.3  # of the time left
_BISECTIONS = 100


def search_monotone(run: Run, search: Search) -> None:
    """Settle `run.goal` with a search that does not know the rule."""
    if run.goal.is_perfect and (pair := _contrary_rows(run)):
        rows = run.problem.searched.name_rows(sorted(pair))
        run.refute(f"the classes of {rows} go against {run.goal.monotone}, so no perfect tree is monotone")
        return
    _search_without_rule(run, search)
    if not run.is_settled:
        _MonotoneSearch(run, search).settle()


def _contrary_rows(run: Run) -> tuple[int, int] | None:
    """Two rows that differ only in monotone columns, and whose classes go against those."""
    table, by_column = run.table, directions(run.goal.monotone)
    signs = np.array(
        [0 if one.missing else by_column.get(one.column, 0) for one in run.problem.searched.features]
    )
    groups = RankedTable(table.ranks[:, signs == 0], table.labels).groups
    heights = table.ranks[:, signs != 0] * signs[signs != 0]
    lows, highs = (np.flatnonzero((table.labels == label) & (table.weights > 0)) for label in (0, 1))
    for high in highs[np.isin(groups[highs], groups[lows])]:
        run.check_time()
        alike = lows[groups[lows] == groups[high]]
        if len(above := alike[(heights[alike] >= heights[high]).all(axis=1)]):
            return high, above[0]
    return None


def _search_without_rule(run: Run, search: Search) -> None:
    """Its bounds hold under the rule too, and its best tree often keeps the rule."""

    def pass_on(_: Run, event: Event) -> None:
        if isinstance(event, TreeFound | BoundProven):
            run.apply(event)

    problem = Problem(run.problem.searched, replace(run.goal, monotone=None, class_weight=None))
    run.count("subsearches")
    inner = subsearch(run, search, problem, _SHARE_WITHOUT_RULE * run.seconds_left, pass_on, is_optional=True)
    run.prove(inner.lower_bound, inner.tie_bound)


class _MonotoneSearch:
    def __init__(self, run: Run, search: Search) -> None:
        self._run, self._loss = run, run.goal.loss_function
        self._subtrees, self._widest = Subtrees(run, search), widest_budget(run)
        self._floor = self._loss.rounded_down(self._loss.unavoidable_cost(run.problem.searched))
        self._leaf_cost = self._loss.leaf_cost(self._loss.targets(run.problem.searched), run.table.weights)
        self._rounding = self._loss.tolerance * self._leaf_cost / 4  # a smaller gain is not looked for

    def settle(self) -> None:
        run, goal = self._run, self._run.goal
        first = Budget.tight(min(self._widest.size, 3), min(self._widest.depth_limit, 2))
        for levels in range(first.depth_limit + 1):  # the first two are quick, so that a tree comes early
            start = self._subtrees.best(self._subtrees.root, Budget.tight(first.size, levels), (), math.inf)
            if start:
                run.offer(start.tree)
                self._improve(start, levels)
        budgets = goal.objective_function.budgets(Measures(1, 1, self._floor), self._widest, run.value)
        for (floor, budget), (next_floor, _) in pairwise(chain(budgets, [(None, self._widest)])):
            assert floor
            for least, step in self._steps(floor, budget):
                self._prove(least, next_floor)
                if run.is_settled:
                    return
                for is_hasty in (True, False) if step.size > 3 else (False,):  # a good tree prunes the proof
                    self._subtrees.is_hasty = is_hasty
                    self._exhaust(step, least)
        self._prove()

    def _steps(self, floor: Measures, budget: Budget) -> list[tuple[Measures, Budget]]:
        """The budgets to exhaust in turn, each with the least measures of the trees that are then left."""
        if not self._run.goal.counts_errors:
            sizes = range(floor.size, budget.size + 1)
            return [(floor._replace(size=size), Budget.tight(size, budget.depth)) for size in sizes]
        is_only_budget = self._run.goal.objective_function.minds == ("errors",)
        depths = range(3, budget.depth_limit) if is_only_budget else ()  # for their trees alone
        return [(floor, Budget.tight(budget.size, depth)) for depth in (*depths, budget.depth)]

    def _prove(self, *unsearched: Measures | None) -> None:
        best = self._run.best
        least = best and best._replace(errors=max(0, best.errors - 2 * self._rounding))
        self._run.prove(*min(map(self._run.required_bounds, (least, *unsearched))))

    def _exhaust(self, budget: Budget, floor: Measures) -> None:
        """Find the best tree in the budget, among those whose size and depth are no less than the floor's."""
        run, subtrees, cutoff, best = self._run, self._subtrees, self._cutoff(floor), None
        for best in subtrees.below(subtrees.root, budget, (), lambda: cutoff):  # noqa: B023
            if run.required_bounds(run.offer(best.tree)) < run.required_bounds(run.best):
                run.message = "two leaves' means are too close to be ordered, so the search stopped"
                raise TimeoutError
            cutoff = min(self._cutoff(floor), best.cost - self._rounding)
        if best and budget != self._widest:
            self._improve(best, 2)

    def _cutoff(self, shape: Measures) -> float:
        """A tree of this size and depth beats the best one only if it costs less than this."""
        run = self._run

        def is_better(cost: float) -> bool:
            fits = run.goal.counts_errors or cost <= run.max_errors
            return fits and run.required_bounds(shape._replace(errors=cost)) < run.required_bounds(run.best)

        if not is_better(self._floor):
            return 0
        low, high = self._floor, max(self._leaf_cost, run.max_errors) + (0 if self._loss.tolerance else 1)
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2 if self._loss.tolerance else (low + high) // 2
            low, high = (middle, high) if is_better(middle) else (low, middle)
        return high - self._rounding

    def _improve(self, best: Subtree, levels: int) -> None:
        """Local search: rebuild a subtree with so many levels beside the other leaves, while that pays."""
        tried: set[bytes] = set()  # the rows of nodes
        while levels and not self._run.is_settled and (better := self._rebuilt(best, levels, tried)):
            self._run.offer((best := better).tree)

    def _rebuilt(self, whole: Subtree, levels: int, tried: set[bytes]) -> Subtree | None:
        """Higher nodes come first, so that the cuts are not all spent on one side."""
        nodes = whole.tree.nodes
        for node, depth, start, end, first in sorted(self._parts(whole.tree), key=lambda part: part[1]):
            cuts = (end - start) // 2
            room = self._widest.size - whole.tree.size + cuts
            budget = Budget.tight(room, min(levels, self._widest.depth_limit - depth))
            if not depth or cuts > budget.size or node.rows.tobytes() in tried:
                continue
            tried.add(node.rows.tobytes())
            before, after = whole.leaves[:first], whole.leaves[first + cuts + 1 :]
            cost = sum(leaf.cost for leaf in whole.leaves[first : first + cuts + 1])
            if new := self._subtrees.best(node, budget, before + after, cost - self._rounding):
                tree = RankTree(nodes[:start] + new.tree.nodes + nodes[end:])
                rebuilt = Subtree(whole.cost - cost + new.cost, tree, before + new.leaves + after)
                if self._value(rebuilt) < self._value(whole):
                    return rebuilt
        return None

    def _value(self, subtree: Subtree) -> Value:
        """What local search lowers: the objective, or else the errors until they are few enough."""
        if not self._run.goal.counts_errors:
            return max(subtree.cost, self._run.max_errors)
        depth = max(part[1] for part in self._parts(subtree.tree))
        return self._run.value(Measures(subtree.tree.size, depth, subtree.cost))

    def _parts(self, tree: RankTree) -> Iterator[tuple[Node, int, int, int, int]]:
        """Each node, its depth, where its subtree starts and ends in preorder, and the leaves before it."""
        ends = list(range(1, len(tree.nodes) + 1))
        for start in reversed(range(len(ends))):
            if tree.nodes[start][0] != LEAF:
                ends[start] = ends[ends[start + 1]]
        waiting, leaves = [(self._subtrees.root, 0)], 0
        for start, (feature, rank) in enumerate(tree.nodes):
            node, depth = waiting.pop()
            yield node, depth, start, ends[start], leaves
            if feature == LEAF:
                leaves += 1
            else:
                sides = self._subtrees.split(node, self._subtrees.grid.starts[feature] + rank)
                waiting += [(side, depth + 1) for side in reversed(sides)]
