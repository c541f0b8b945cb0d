"""Turns a solver's tree over ranks into the user's tree over values."""

from collections.abc import Callable
from ctypes import c_float

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import EDGE, Dataset, Feature
from mintree.errors import CheckError
from mintree.tree.check import LeafMaker, class_leaves
from mintree.tree.conditions import BELOW_EDGE
from mintree.tree.rank_tree import LEAF, RankTree
from mintree.tree.tree import Cut, Leaf, Tree

_NODES_WITHOUT_DEADLINE = 500  # so few take no time, so a small tree is kept even after the deadline


def midpoint(low: float, high: float) -> float:
    """A t with low <= t < high. Halving first cannot overflow; adjacent floats have only `low`."""
    middle = low / 2 + high / 2
    tidy = float(f"{middle:.15g}")  # 2.45 rather than 2.4500000000000002
    return next(t for t in (tidy, middle, low) if low <= t < high)


def threshold_between(low: float, high: float, feature: Feature) -> float:
    """A threshold near the midpoint. For dates and times it is a whole day, minute or second if possible."""
    if feature.missing and low == -EDGE:
        return -EDGE
    if feature.missing and high == EDGE:
        return BELOW_EDGE
    middle = midpoint(low, high)
    if feature.kind == "ordered":
        return middle // 1
    if feature.kind in ("date", "time"):
        units = (86_400, 60, 1) if feature.kind == "date" else (60, 1)
        round_times = (middle - middle % seconds for seconds in units)
        return next((time for time in round_times if low <= time < high), low)
    return middle


def as_float32(number: float) -> float:
    """Rounded as scikit-learn rounds it. numpy would warn of an overflow, and silencing that is slow."""
    return c_float(number).value


def place_thresholds(
    tree: RankTree,
    data: Dataset,
    check_time: Callable[[], object] = bool,
    make_leaf: LeafMaker | None = None,
    aligned: bool = False,
) -> Tree:
    """Put each cut midway between the rows that it separates, and drop the cuts that separate none.

    If `aligned`, a cut lies midway between its rank and the next in the whole column. The tree then parts all
    possible rows as its ranks say, on which its being monotone depends.
    """
    make_leaf = make_leaf or class_leaves(data, data.weights)
    nodes: list[Cut | Leaf] = []
    fine_columns = set()
    # Each entry: the rows that reach a coming node, and the cut whose right child it is.
    waiting: list[tuple[NDArray[np.intp], int | None]] = [(np.arange(len(data)), None)]
    for column, value in tree.nodes:
        if len(nodes) > _NODES_WITHOUT_DEADLINE:
            check_time()
        known = 0 <= value < len(data.classes) if column == LEAF else 0 <= column < len(data.features)
        if not waiting or not known:
            raise CheckError(f"the solver's tree is malformed at its node {(column, value)}")
        rows, parent = waiting.pop()
        if parent is not None and isinstance(cut := nodes[parent], Cut):
            nodes[parent] = Cut(cut.feature, cut.threshold, cut.left, right=len(nodes))
        if column == LEAF:
            if len(rows):
                nodes.append(make_leaf(value, rows))
            continue
        ranks, values = data.table.ranks[:, column], data.values[:, column]
        goes_left = ranks[rows] <= value
        left, right = rows[goes_left], rows[~goes_left]
        separates = len(left) > 0 and len(right) > 0
        waiting += [(right, len(nodes) if separates else None), (left, None)]
        if separates:
            if aligned:
                left, right = ranks == value, ranks == value + 1
            low, high = float(values[left].max()), float(values[right].min())
            threshold = threshold_between(low, high, data.features[column])
            nodes.append(Cut(column, threshold, len(nodes) + 1, right=-1))
            if high < EDGE and as_float32(high) == as_float32(threshold):
                fine_columns.add(data.features[column].column)
    if waiting:
        raise CheckError("the solver's tree is malformed: a cut lacks a child")
    classes = data.classes if isinstance(last := nodes[-1], Leaf) and last.value is None else ()
    return Tree(tuple(nodes), data.features, classes, data.reading, tuple(sorted(fine_columns)))
