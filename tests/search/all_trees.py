"""Lists every tree of a small table, with no pruning, as the reference for near-optimal trees."""

from fractions import Fraction
from functools import cache

import numpy as np

from mintree.tree.check import Measures
from mintree.tree.rank_tree import LEAF


def all_trees(data, goal):
    """Each tree's nodes, with its objective. Leaves have the label 0 unless the target is a class."""
    table, loss = data.table, goal.loss_function
    targets, least_weight = loss.targets(data), goal.min_leaf_weight(table.total_weight)

    @cache
    def trees(rows, depth, size):
        rows = np.array(rows)
        if len(rows) < goal.least_leaf or table.weights[rows].sum() < least_weight:
            return []
        label = (
            0 if loss.has_numeric_target else np.bincount(table.labels[rows], table.weights[rows]).argmax()
        )
        found = [(((LEAF, int(label)),), 0, loss.leaf_cost(targets[rows], table.weights[rows]))]
        parted = set()
        for column, ranks in enumerate(table.ranks[rows].T if depth and size else ()):
            for rank in np.unique(ranks)[:-1].tolist():
                cut = data.features[column].column, tuple((ranks <= rank) == (ranks[0] <= rank))
                if cut in parted:
                    continue
                parted.add(cut)
                for left, deep, cost in trees(tuple(rows[ranks <= rank]), depth - 1, size - 1):
                    found += [
                        (((column, rank), *left, *right), 1 + max(deep, deeper), cost + more)
                        for right, deeper, more in trees(
                            tuple(rows[ranks > rank]), depth - 1, size - 1 - len(left) // 2
                        )
                    ]
        return found

    @cache
    def objective(size, depth, cost):
        measures = Measures(size, depth, Fraction(cost) * table.unit)
        return (
            goal.value(measures, Fraction(loss.scale(data)) * table.unit) if goal.allows(measures) else None
        )

    depth = len(data) if goal.max_depth is None else goal.max_depth
    size = 2**depth - 1 if goal.max_size is None else goal.max_size
    values = {
        nodes: objective(len(nodes) // 2, *rest)
        for nodes, *rest in trees(tuple(range(len(data))), depth, size)
    }
    return {nodes: value for nodes, value in values.items() if value is not None}
