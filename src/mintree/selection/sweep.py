"""Finds one table's best tree at each size, and shares a time limit among the sizes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, Self

from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.result import Interrupted, Result
from mintree.selection.cart import cart_trees, is_quick
from mintree.solving.advice import Stop
from mintree.solving.pipeline import Pipeline
from mintree.solving.run import OnProgress
from mintree.tree.rank_tree import RankTree
from mintree.tree.tree import Leaf, Tree
from mintree.wording import Keyword

# A first, short search of every size gives each a tree before any proof uses up the time.
_SHORT_SEARCHES_SHARE = 0.2
_SHORT_SEARCH_SECONDS = 0.25  # for one size, at most
_PROOF_SHARE = 0.7  # of the time left, since a proof costs many times that of the size before
_LEAST_SECONDS = 1e-3
_WEIGHT_ROUNDING = 1e-9  # a leaf that is this close to the least weight is left to the search


class Point(NamedTuple):
    """The best that is known for one goal."""

    goal: Goal
    size: int  # the cuts allowed; the tree may need fewer
    tree: Tree
    errors: int | None  # rows; None if the leaves are numbers
    objective: float
    lower_bound: float
    stop: Stop  # why it is not proven, if it is not
    slack: float = 0  # how far rounding may leave the bound below the optimum
    is_greedy: bool = False  # scikit-learn's tree, whether or not the search found a better one

    @property
    def proven(self) -> bool:
        return self.objective <= self.lower_bound + self.slack


class Sweep:
    """Searches the pipeline's goal at each size. `points` is always valid, so Ctrl-C loses nothing."""

    def __init__(self, pipeline: Pipeline, largest: int, on_size: Callable[[int], object]) -> None:
        goal = pipeline.asked.goal
        if (least := goal.least_leaf) > (rows := len(pipeline.asked.data)):
            raise InputError(Keyword("min_leaf", least), f" is above the {rows} rows to fit")
        self.pipeline, self._on_size = pipeline, on_size
        self.goals = [replace(goal, max_size=size) for size in range(largest + 1)]
        self.cart: dict[Goal, Point] = {}
        self._floor = pipeline.unavoidable_cost
        self._best: dict[int, Point] = {}  # by the number of cuts that the tree has
        self._bounds: dict[int, float] = {}
        self._stops: dict[int, Stop] = {}
        self._fitted: set[int] = set()  # the sizes with a fully grown tree
        self._keep(0, pipeline.check(RankTree.leaf(pipeline.problem.searched.unranked.commonest_label)))
        self._bounds[0] = goal.loss_function.rounded_down(self._best[0].objective)
        self._slack = goal.loss_function.tolerance * self._best[0].objective

    @property
    def points(self) -> list[Point]:
        """From size 0 to the largest, or to the first that has only the unavoidable cost."""
        # A tree serves every larger size, and a bound every smaller one.
        bounds = [self._floor]
        for size in reversed(range(len(self.goals))):
            bounds.append(max(bounds[-1], self._bounds.get(size, 0)))
        points, best = [], self._best[0]
        for size, goal in enumerate(self.goals):
            best = min(best, self._best.get(size, best), key=lambda known: known.objective)
            stop = self._stops.get(size, Stop("timeout"))  # a size without a search had no time for one
            bound = min(bounds.pop(), best.objective)
            points.append(
                best._replace(goal=goal, size=size, lower_bound=bound, stop=stop, slack=self._slack)
            )
            if best.objective <= self._floor + self._slack:
                break
        return points

    @property
    def fitted(self) -> dict[Goal, Point]:
        """A point for each goal, up to the first for which the limits allowed no fully grown tree."""
        points = self.points
        for size, point in enumerate(points):
            if not (point.proven or size in self._fitted):
                return {point.goal: point for point in points[:size]}
        return {goal: points[min(size, len(points) - 1)] for size, goal in enumerate(self.goals)}

    def learn_from(self, other: Self) -> None:
        """Under a smaller least leaf, each bound holds here too, and so does each tree with heavy leaves."""
        own, looser = self.goals[0], other.goals[0]
        share = own.min_leaf_share or 0
        if replace(looser, min_leaf_share=own.min_leaf_share) != own or (looser.min_leaf_share or 0) >= share:
            return
        for point in other.points[1 : len(self.goals)]:
            self._bounds[point.size] = point.lower_bound
            leaves = (node for node in point.tree.nodes if isinstance(node, Leaf))
            weights = [sum(leaf.weights or leaf.counts) for leaf in leaves]
            if point.goal in other.fitted and min(weights) > share * sum(weights) * (1 + _WEIGHT_ROUNDING):
                self._best[point.tree.size] = point
                self._fitted.add(point.size)

    def add_cart(self, deadline: float, last_deadline: float) -> None:
        """Fit scikit-learn's trees. Each stands wherever the search finds no better one."""
        largest = len(self.goals) - 1
        if not self.goals[0].has_default_loss:  # they are candidates, and the soonest way to every size
            deadline = max(deadline, (time.monotonic() + last_deadline) / 2)
        elif not is_quick(self.pipeline, largest):
            self._find_first_trees(last_deadline)
        for size, tree in enumerate(cart_trees(self.pipeline, largest, deadline)):
            if time.monotonic() < last_deadline and (result := self.pipeline.check(tree)).tree:
                self._keep(size, result)
                self.cart[self.goals[size]] = self._point(size, result)._replace(is_greedy=True)

    def search(self, deadline: float, last_deadline: float) -> None:
        """Search every size briefly, then prove them. A size without a tree has until `last_deadline`."""
        seconds = (deadline - time.monotonic()) * _SHORT_SEARCHES_SHARE / len(self.goals)
        for size in self._useful_sizes():
            if time.monotonic() >= deadline:
                break
            if size in self._fitted and any(point.proven for point in self.points[size : size + 1]):
                continue
            result = self._solve(size, min(seconds, _SHORT_SEARCH_SECONDS))
            if not result.size and result.ended != "finished":  # too short to get beyond a single leaf
                break
        self._find_first_trees(last_deadline)
        self.prove(deadline)

    def prove_size(self, size: int, deadline: float) -> None:
        if not self.points[size].proven and (left := deadline - time.monotonic()) > 0:
            self._solve(size, left)

    def prove(self, deadline: float) -> None:
        """Prove the sizes from the smallest up."""
        size, has_failed = 0, False
        while (left := deadline - time.monotonic()) > 0:
            if not (unproven := [point.size for point in self.points[size + 1 :] if not point.proven]):
                break
            # Once a proof fails, the larger sizes share the time evenly, to improve their trees.
            size, share = unproven[0], max(1 / len(unproven), 0 if has_failed else _PROOF_SHARE)
            if self._solve(size, left * share).status != "optimal":
                has_failed = True

    def _find_first_trees(self, deadline: float) -> None:
        """Search each size that has no tree until it has one. Each may take half of the time left."""
        for size in self._useful_sizes():
            if size not in self._fitted and (left := deadline - time.monotonic()) > 0:
                result = self._solve(size, left / 2, _stop_at_first_tree)
                if result.size and result.seconds < left / 2:  # otherwise it may be half grown
                    self._fitted.add(size)
            if size not in self._fitted:
                return

    def _useful_sizes(self) -> Iterator[int]:
        """From 1 up, until a smaller tree has only the unavoidable cost."""
        for size in range(1, len(self.goals)):
            if (smaller := self._best.get(size - 1)) and smaller.objective <= self._floor + self._slack:
                return
            yield size

    def _solve(self, size: int, seconds: float, on_progress: OnProgress | None = None) -> Result:
        self._on_size(size)
        try:
            result = self.pipeline.search(size, max(seconds, _LEAST_SECONDS), on_progress)
        except Interrupted as stop:
            self._keep(size, stop.result)
            raise
        self._keep(size, result)
        self._stops[size] = Stop.of(result)
        return result

    def _keep(self, size: int, result: Result) -> None:
        self._bounds[size] = max(self._bounds.get(size, 0), result.lower_bound or 0)
        if (tree := result.tree) is None or result.objective is None:
            return
        if tree.size == size or result.ended == "finished":
            self._fitted.add(size)
        if (known := self._best.get(tree.size)) is None or result.objective < known.objective:
            self._best[tree.size] = self._point(size, result)

    def _point(self, size: int, result: Result) -> Point:
        assert result.tree and result.objective is not None
        return Point(self.goals[size], size, result.tree, result.errors, result.objective, 0, Stop.of(result))


def _stop_at_first_tree(result: Result) -> None:
    if result.size:
        raise TimeoutError
