"""Settles a monotone goal: first without the rule, then by local search, and then size by size."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

from mintree.problem.budget import Budget
from mintree.problem.problem import Problem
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
    _search_without_rule(run, search)
    if not run.is_settled:
        _MonotoneSearch(run, search).settle()


def _search_without_rule(run: Run, search: Search) -> None:
    """Its bounds hold under the rule too, and its best tree often keeps the rule."""

    def pass_on(_: Run, event: Event) -> None:
        if isinstance(event, TreeFound | BoundProven):
            run.apply(event)

    problem = Problem(run.problem.searched, replace(run.goal, monotone=None, class_weight=None))
    inner = subsearch(run, search, problem, _SHARE_WITHOUT_RULE * run.seconds_left, pass_on)
    run.prove(inner.lower_bound, inner.tie_bound)


class _MonotoneSearch:
    def __init__(self, run: Run, search: Search) -> None:
        self._run, self._loss = run, run.goal.loss_function
        self._subtrees, self._widest = Subtrees(run, search), widest_budget(run)
        self._floor = self._loss.rounded_down(self._loss.unavoidable_cost(run.problem.searched))
        self._leaf_cost = self._loss.leaf_cost(self._loss.targets(run.problem.searched), run.table.weights)
        self._rounding = self._loss.tolerance * self._leaf_cost / 4  # a smaller gain is not looked for

    def settle(self) -> None:
        run = self._run
        if leaf := self._subtrees.best(self._subtrees.root, Budget(0), (), math.inf):
            self._improve(leaf)
        budgets = run.goal.objective_function.budgets(Measures(1, 1, self._floor), self._widest, run.value)
        for (floor, budget), (next_floor, _) in pairwise(chain(budgets, [(None, self._widest)])):
            assert floor
            for size in range(floor.size, budget.size + 1):
                self._prove(floor._replace(size=size), next_floor)
                if run.is_settled:
                    return
                self._exhaust(Budget.tight(size, budget.depth), floor._replace(size=size))
        self._prove()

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
        if best and budget.size < self._widest.size:
            self._improve(best)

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

    def _improve(self, best: Subtree) -> None:
        """Local search: rebuild a subtree of at most two levels beside the other leaves, while that pays."""
        for levels in (1, 2):
            while not self._run.is_settled and (better := self._best_rebuilt(best, levels)):
                self._run.offer((best := better).tree)

    def _best_rebuilt(self, whole: Subtree, levels: int) -> Subtree | None:
        run, subtrees, nodes = self._run, self._subtrees, whole.tree.nodes
        candidates = []
        for node, depth, start, end, first_leaf in self._parts(whole.tree):
            cuts = (end - start) // 2
            room = self._widest.size - whole.tree.size + cuts
            budget = Budget.tight(room, min(levels, self._widest.depth_limit - depth))
            if cuts > budget.size:
                continue
            before, after = whole.leaves[:first_leaf], whole.leaves[first_leaf + cuts + 1 :]
            cost = sum(leaf.cost for leaf in whole.leaves[first_leaf : first_leaf + cuts + 1])
            if new := subtrees.best(node, budget, before + after, cost - self._rounding):
                tree = RankTree(nodes[:start] + new.tree.nodes + nodes[end:])
                candidates.append(Subtree(whole.cost - cost + new.cost, tree, before + new.leaves + after))

        def worth(subtree: Subtree) -> object:
            if not run.goal.counts_errors:
                return max(subtree.cost, run.max_errors)
            depth = max(part[1] for part in self._parts(subtree.tree))
            return run.value(Measures(subtree.tree.size, depth, subtree.cost))

        best = min([whole, *candidates], key=worth)  # type: ignore[arg-type]
        return None if best is whole else best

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
