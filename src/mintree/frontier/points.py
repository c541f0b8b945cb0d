"""Searches for the fewest errors at each size, and shares one time limit among the sizes."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from mintree.data.dataset import Dataset
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.result import Interrupted, Result
from mintree.solving.solver import Solver
from mintree.tree.tree import Tree

_GLANCE_SHARE = 0.2  # of the time, for a first tree of every size
_GLANCE_SECONDS = 0.25  # for one size, at most
_LEAST_SECONDS = 1e-3


@dataclass(frozen=True)
class Point:
    size: int  # the cuts allowed; the tree may need fewer
    errors: int
    lower_bound: int
    tree: Tree

    @property
    def proven(self) -> bool:
        return self.errors == self.lower_bound


def goal_for(size: int) -> Goal:
    return Goal(objective="errors", max_size=size)


class Frontier:
    """`points` holds the best that is known at any moment, so a search that is interrupted loses nothing."""

    def __init__(self, data: Dataset, max_size: int) -> None:
        self.data = data
        self._floor = data.table.unavoidable_errors
        self._max_size = min(max_size, int(data.table.groups.max()))
        self._trees: dict[int, tuple[int, Tree]] = {}  # by size: the errors, and the tree
        self._bounds: dict[int, int] = {}

    @property
    def points(self) -> list[Point]:
        """From size 0, to the largest or to the first that makes only unavoidable errors."""
        if 0 not in self._trees:
            return []
        # A tree serves every larger size, and a bound every smaller one.
        bounds = [self._floor]
        for size in range(self._max_size, -1, -1):
            bounds.append(max(bounds[-1], self._bounds.get(size, 0)))
        points, best = [], self._trees[0]
        for size in range(self._max_size + 1):
            best = min(best, self._trees.get(size, best), key=lambda known: known[0])
            points.append(Point(size, best[0], bounds.pop(), best[1]))
            if best[0] == self._floor:
                break
        return points

    def search(self, solver: Solver, limits: Limits, on_size: Callable[[int], object] = int) -> None:
        """Glance at every size, and then prove them from the smallest up."""
        deadline = time.monotonic() + limits.seconds

        def solve(size: int, seconds: float) -> Result:
            on_size(size)
            return self._solve(solver, size, replace(limits, seconds=max(seconds, _LEAST_SECONDS)))

        glance = min(_GLANCE_SECONDS, limits.seconds * _GLANCE_SHARE / (self._max_size + 1))
        for size in range(self._max_size + 1):
            if solve(size, glance).errors == self._floor or time.monotonic() >= deadline:
                break
        size, hopeful = 0, True
        while (left := deadline - time.monotonic()) > 0:
            if not (unproven := [point.size for point in self.points[size + 1 :] if not point.proven]):
                break
            # A size costs many times the one before. So each may take most of what is left, and once one
            # fails, the rest share it evenly for the sake of their trees.
            size = unproven[0]
            share = max(0.7 if hopeful else 0, 1 / len(unproven))
            hopeful &= solve(size, left * share).status == "optimal"

    def _solve(self, solver: Solver, size: int, limits: Limits) -> Result:
        try:
            result = solver.solve(Problem(self.data, goal_for(size)), limits)
        except Interrupted as stop:
            self._keep(size, stop.result)
            raise
        self._keep(size, result)
        return result

    def _keep(self, size: int, result: Result) -> None:
        self._bounds[size] = max(self._bounds.get(size, 0), int(result.lower_bound or 0))
        if result.tree is not None and result.errors is not None:
            known = self._trees.get(result.tree.size)
            if known is None or result.errors < known[0]:
                self._trees[result.tree.size] = result.errors, result.tree
