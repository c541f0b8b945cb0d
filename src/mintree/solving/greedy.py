"""A greedy tree as the first upper bound: scikit-learn's, or one that can be stopped."""

import warnings
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mintree.data.ranks import RankedTable
from mintree.problem.budget import Budget
from mintree.problem.goal import Goal
from mintree.problem.problem import Problem
from mintree.search.costs import CostTable
from mintree.search.exits import searching
from mintree.search.local import LocalSearch
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.tree.rank_tree import LEAF, RankTree

SCIKIT_LEARN = Library("sklearn.tree", "scikit-learn")
_QUICK_ROWS_TIMES_CELLS = 2e8  # at worst, a tree has a level for each row


@cache
def warm_up() -> None:
    """scikit-learn's first fit imports more modules, which would be timed as search."""
    two_rows = np.arange(2, dtype=np.int32)
    greedy_tree(RankedTable(two_rows[:, None], two_rows), Goal())


def is_quick(table: RankedTable) -> bool:
    """Whether scikit-learn's fit, which nothing can stop, is sure to be short."""
    return len(table) * table.ranks.size <= _QUICK_ROWS_TIMES_CELLS


def stoppable_tree(run: Run) -> RankTree:
    """Like `greedy_tree`, as far as it has grown when the time is up."""
    goal = run.goal
    with searching():
        search = LocalSearch(CostTable.of(run.table, goal), lambda: run.seconds_left)
        return search.greedy(Budget.tight(goal.max_size, goal.max_depth), run.max_errors)


def greedy_tree(table: RankedTable, goal: Goal) -> RankTree:
    """Grown within the goal's size and depth, so it may have too many errors."""
    return grow(table, goal)(len(table))


def grow_for(problem: Problem) -> Callable[[int], RankTree]:
    """`grow` under any loss. Gini impurity is the Brier score; a numeric target is cut by squared error."""
    data, goal = problem.searched, problem.goal
    return grow(data.table, goal, data.numeric_targets if goal.loss_function.has_numeric_target else None)


def _least_share(table: RankedTable, goal: Goal) -> float:
    """Half a unit below the least weight, so that scikit-learn's rounding neither adds nor loses a cut."""
    return max(0, goal.min_leaf_weight(table.total_weight) - 0.5) / table.total_weight


def grow(table: RankedTable, goal: Goal, numbers: NDArray | None = None) -> Callable[[int], RankTree]:
    """Fit once, and give the tree as it was after any number of cuts.

    Under a size limit the best cut is made first, so that is also the tree of a fit with fewer leaves.
    With `numbers`, they are the target in place of the table's classes.
    """
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    if goal.max_size == 0 or goal.max_depth == 0 or _least_share(table, goal) > 0.5 or not table.ranks.size:
        return lambda _: RankTree.leaf(table.commonest_label)
    # scikit-learn casts to float32, which merges close values but keeps ranks apart.
    model = (DecisionTreeClassifier if numbers is None else DecisionTreeRegressor)(
        max_depth=goal.max_depth and min(goal.max_depth, len(table)),
        max_leaf_nodes=goal.max_size and min(goal.max_size, len(table)) + 1,
        min_samples_leaf=goal.least_leaf,
        min_weight_fraction_leaf=_least_share(table, goal),
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about many classes
        fitted = model.fit(
            table.ranks, table.labels if numbers is None else _standardised(numbers), table.units
        ).tree_
    left, right, columns, thresholds = (
        fitted.children_left,
        fitted.children_right,
        fitted.feature,
        fitted.threshold,
    )
    labels = model.classes_[fitted.value[:, 0].argmax(axis=1)] if numbers is None else np.zeros_like(left)

    def after(cuts: int) -> RankTree:
        nodes, waiting = [], [0]
        while waiting:
            node = waiting.pop()
            if not 0 < left[node] < 2 * cuts:  # the k-th cut makes the nodes 2k - 1 and 2k
                nodes.append((LEAF, labels[node]))
            else:
                nodes.append((columns[node], thresholds[node]))
                waiting += [right[node], left[node]]
        return RankTree.from_preorder(nodes)

    return after


def _standardised(numbers: NDArray) -> NDArray:
    """scikit-learn's sums of squares drown in a large offset, and it takes a tiny variance for none."""
    centred = numbers - np.median(numbers)
    return centred / (np.abs(centred).max() or 1)
