"""Searches for the fewest errors at each size, and shares one time limit among the sizes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.frontier.canonical import as_asked, canonical
from mintree.problem.budget import Budget
from mintree.problem.class_weight import row_weights
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.result import Interrupted, Result
from mintree.search.costs import MinLeaf
from mintree.solving.run import OnProgress, Run
from mintree.solving.solver import Solver
from mintree.tree.check import recounted
from mintree.tree.rank_tree import RankTree
from mintree.tree.tree import Leaf, Tree
from mintree.wording import Keyword

_GLANCE_SHARE = 0.2  # of the time, for a first tree of every size
_GLANCE_SECONDS = 0.25  # for one size, at most
_LEAST_SECONDS = 1e-3


@dataclass(frozen=True)
class Point:
    size: int  # the cuts allowed; the tree may need fewer
    errors: int  # rows
    objective: float  # their weight
    lower_bound: float
    tree: Tree

    @property
    def proven(self) -> bool:
        return self.objective == self.lower_bound


def goal_for(size: int, **constraints: Any) -> Goal:
    return Goal(objective="errors", max_size=size, **constraints)


class Frontier:
    """`points` holds the best that is known at any moment, so a search that is interrupted loses nothing."""

    def __init__(
        self,
        data: Dataset,
        goal: Goal,
        solver: Solver,
        limits: Limits,
        on_size: Callable[[int], object],
        check_time: Callable[[], object] = bool,
    ) -> None:
        if goal.least_leaf > len(data):
            raise InputError(Keyword("min_leaf", goal.least_leaf), f" is above the {len(data)} rows to fit")
        self._asked, self._solver, self._limits, self._on_size = Problem(data, goal), solver, limits, on_size
        self.problem = canonical(self._asked, solver)  # all sizes share its ranked table
        self._weights = row_weights(data, goal.class_weight)
        table = self.problem.data.compact.ranked(check_time)
        self._floor = as_asked(float(table.unavoidable_errors * table.unit), self._asked)
        most = min(int(table.groups.max()), MinLeaf.of(table, goal).most_leaves(table) - 1)
        self.max_size = min(Budget.tight(goal.max_size, goal.max_depth).size, most)
        self._trees: dict[int, Point] = {}  # by the cuts that they have
        self._bounds: dict[int, float] = {}
        self._fitted: set[int] = set()
        self.narrowed: tuple[str, ...] = ()  # as in a Result
        self.offer(0, RankTree.leaf(table.commonest_label))
        self._bounds[0] = self._trees[0].objective

    @property
    def points(self) -> list[Point]:
        """From size 0, to the largest or to the first that makes only unavoidable errors."""
        # A tree serves every larger size, and a bound every smaller one.
        bounds = [self._floor]
        for size in range(self.max_size, -1, -1):
            bounds.append(max(bounds[-1], self._bounds.get(size, 0)))
        points, best = [], self._trees[0]
        for size in range(self.max_size + 1):
            best = min(best, self._trees.get(size, best), key=lambda known: known.objective)
            points.append(replace(best, size=size, lower_bound=bounds.pop()))
            if best.objective == self._floor:
                break
        return points

    def fitted(self, largest: int) -> list[Point]:
        """A point for each size up to `largest`, but ending before one that had no time for a tree."""
        points = self.points
        for size, point in enumerate(points):
            if not (point.proven or size in self._fitted):
                return points[: min(size, largest + 1)]
        return [points[min(size, len(points) - 1)] for size in range(largest + 1)]

    def offer(self, size: int, candidate: RankTree) -> Tree:
        """Take a tree that was fitted elsewhere for this size."""
        run = Run(self._solver.spec, self.problem, self._limits)
        run.offer(candidate)
        self._keep(size, result := run.result("finished"))
        assert result.tree is not None
        return result.tree

    def first_trees(self, deadline: float) -> None:
        """Search each size that has no tree until it has one. Each may take half of the time left."""
        for size in self._open_sizes():
            if size not in self._fitted and (left := deadline - time.monotonic()) > 0:
                result = self._solve(size, left / 2, _stop_at_a_tree)
                if result.size and result.seconds < left / 2:  # or the limit may have left it half grown
                    self._fitted.add(size)
            if size not in self._fitted:
                return

    def search(self, deadline: float, last_call: float) -> None:
        """Glance at every size, then prove them. Only a size without a tree goes on until `last_call`."""
        seconds = min(_GLANCE_SECONDS, (deadline - time.monotonic()) * _GLANCE_SHARE / (self.max_size + 1))
        for size in self._open_sizes():
            if time.monotonic() >= deadline or _got_nowhere(self._solve(size, seconds)):
                break
        self.first_trees(last_call)
        self.prove(deadline)

    def prove(self, deadline: float, first: int = 0) -> None:
        """The size `first`, and then the others from the smallest up."""
        if not self.points[first].proven and (left := deadline - time.monotonic()) > 0:
            self._solve(first, left)
        size, hopeful = 0, True
        while (left := deadline - time.monotonic()) > 0:
            if not (unproven := [point.size for point in self.points[size + 1 :] if not point.proven]):
                break
            # A size costs many times the one before. So each may take most of what is left, and once one
            # fails, the rest share it evenly for the sake of their trees.
            size = unproven[0]
            share = max(0.7 if hopeful else 0, 1 / len(unproven))
            hopeful &= self._solve(size, left * share).status == "optimal"

    def _open_sizes(self) -> Iterator[int]:
        """From 1 up, until a smaller tree makes only unavoidable errors."""
        for size in range(1, self.max_size + 1):
            if (smaller := self._trees.get(size - 1)) and smaller.objective == self._floor:
                return
            yield size

    def _solve(self, size: int, seconds: float, on_progress: OnProgress | None = None) -> Result:
        self._on_size(size)
        problem = replace(self.problem, goal=replace(self.problem.goal, max_size=size))
        try:
            limits = replace(self._limits, seconds=max(seconds, _LEAST_SECONDS))
            result = self._solver.solve(problem, limits, on_progress)
        except Interrupted as stop:
            self._keep(size, stop.result)
            raise
        self._keep(size, result)
        return result

    def _keep(self, size: int, result: Result) -> None:
        self.narrowed = self.narrowed or result.narrowed
        bound = as_asked(result.lower_bound or 0, self._asked)
        self._bounds[size] = max(self._bounds.get(size, 0), bound)
        if (tree := result.tree) is None or result.objective is None:
            return
        if tree.size == size or result.ended == "finished":
            self._fitted.add(size)
        if (known := self._trees.get(tree.size)) is None or result.objective < known.objective:
            tree = recounted(tree, self._asked.data, self._weights)
            errors = sum(sum(n.counts) - n.counts[n.label] for n in tree.nodes if isinstance(n, Leaf))
            self._trees[tree.size] = Point(
                tree.size, errors, as_asked(result.objective, self._asked), 0, tree
            )


def _got_nowhere(result: Result) -> bool:
    """A search starts from a single leaf, so that is an answer only if the search came to its end."""
    return not result.size and result.ended != "finished"


def _stop_at_a_tree(result: Result) -> None:
    if result.size:
        raise TimeoutError
