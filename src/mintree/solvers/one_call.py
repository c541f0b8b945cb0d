"""The base class of the rivals that optimise in one call of an outside library, and its helpers."""

import time
from abc import abstractmethod
from collections.abc import Callable, Collection
from typing import Any, ClassVar, TypeVar

from mintree.encodings.base import of_exact_size
from mintree.encodings.cut_matrix import CutMatrix
from mintree.encodings.cuts import Cuts
from mintree.problem.budget import Budget
from mintree.problem.goal import Goal
from mintree.solvers.models.base import build
from mintree.solving.run import Run
from mintree.solving.solver import Solver
from mintree.solving.strategies import widest_budget
from mintree.tree.check import Measures
from mintree.tree.rank_tree import RankTree

# Given its seconds, returns the library's tree if it has one, and whether the library says that it finished.
Fit = Callable[[float], tuple[RankTree | None, bool]]
AnyMatrix = TypeVar("AnyMatrix", bound=CutMatrix)

SHARE_OF_TIME = 0.95  # a library hands over its tree as it returns, so it must stop before it is killed
_MOST_SECONDS = 1e6  # stands for no limit, and fits every library's number type


class OneCallSolver(Solver):
    """A solver whose library takes a limit on depth, but none on size. A subclass writes `fitter`."""

    handles: ClassVar[Collection[str]] = ("errors", "max_size", "max_depth")
    isolated = True
    counts_whole_seconds: ClassVar[bool] = False
    depth_cap: ClassVar[int | None] = None  # the largest limit on the depth that the library takes

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        return super().supports(goal) and has_no_size_limit(goal)

    def is_anytime(self, goal: Goal) -> bool:
        return False

    @abstractmethod
    def fitter(self, run: Run) -> Fit:
        """Prepare the library's input, and return the function that calls the library."""

    def search(self, run: Run) -> None:
        if not settle_single_leaf(run):
            is_capped = self.depth_cap is not None and (run.goal.max_depth or 0) > self.depth_cap
            fit_once(run, self.fitter(run), self.depth_cap if is_capped else None, self.counts_whole_seconds)


def has_no_size_limit(goal: Goal) -> bool:
    """Whether the goal limits the size no further than its depth does."""
    if goal.max_size is None:
        return True
    return goal.max_depth is not None and (goal.max_size + 1).bit_length() > goal.max_depth


def settle_single_leaf(run: Run) -> bool:
    """Prove a single leaf optimal if no cut is allowed or can help, and return whether the run is settled.

    Libraries fail on such a table or goal.
    """
    least = Measures(1, 1, _unavoidable(run))
    if 0 in (run.goal.max_depth, run.goal.max_size) or run.value(least) >= run.upper_bound:
        _prove(run, run.upper_bound)
    return run.is_settled


def _prove(run: Run, value: Any) -> None:
    run.prove(run.goal.loss_function.rounded_down(value))


def _unavoidable(run: Run) -> Any:
    return run.goal.loss_function.unavoidable_cost(run.problem.searched)


def cut_matrix(kind: type[AnyMatrix], run: Run) -> AnyMatrix:
    cuts = Cuts.of(run.table, ordered=False, merged=False)
    return build(kind, cuts, usable_budget(cuts, run), run)


def from_arrays(tree: Any, label_of: Callable[[Any], int], node: int = 0) -> RankTree:
    """Convert a tree in the arrays of scikit-learn. `label_of` takes a leaf's entry in `value`."""
    children = tree.children_left[node], tree.children_right[node]
    if children[0] < 0:
        return RankTree.leaf(label_of(tree.value[node]))
    left, right = (from_arrays(tree, label_of, child) for child in children)
    return RankTree.cut(tree.feature[node], tree.threshold[node], left, right)


def usable_budget(cuts: Cuts, run: Run) -> Budget:
    """Return the goal's limits, reduced to what the table's rows and cuts can use."""
    return of_exact_size(widest_budget(run), cuts)


def seconds_for_library(run: Run) -> float:
    """Return a library's time limit. It is never 0, which some refuse and others take for no limit."""
    if not (seconds := run.seconds_left):
        raise TimeoutError
    return min(seconds * SHARE_OF_TIME, _MOST_SECONDS)


def fit_once(run: Run, fit: Fit, depth_cap: int | None = None, whole_seconds: bool = False) -> None:
    """Call the library, and report its tree and the bound that follows.

    A finished call proves its tree optimal, unless a tree deeper than `depth_cap` could beat it. A call
    that lasts until its time limit proves nothing, whatever the library says.
    """
    with run.timing("solve_seconds"):
        seconds, start = seconds_for_library(run), time.perf_counter()
        if whole_seconds:
            seconds = max(1, int(seconds))  # 0 would mean no limit
        tree, finished = fit(seconds)
        in_time = time.perf_counter() - start < seconds
    found = tree and run.offer(tree)
    if not (found and finished and in_time):
        raise TimeoutError
    bound = run.value(found)
    if depth_cap is not None:
        bound = min(bound, run.value(Measures(depth_cap + 1, depth_cap + 1, _unavoidable(run))))
    _prove(run, bound)
    if not run.is_settled:
        run.message = f"a better tree would be deeper than {depth_cap}, where this library cannot search"
