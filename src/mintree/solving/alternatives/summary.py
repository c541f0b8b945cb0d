"""Summarises near-optimal trees: the columns that they use, and how far their predictions differ."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mintree.problem.problem import Problem
from mintree.tree.rank_tree import LEAF, RankTree


@dataclass(frozen=True)
class Summary:
    """What the near-optimal trees have in common, from all of them or from a uniform sample."""

    trees: int  # that were looked at
    used: dict[str, float]  # the share of them that cut on each column, the commonest first
    at_root: dict[str, float]
    disagreement: float | None  # the share of the rows to which two of them give different classes
    spread: float | None  # for a numeric target: the mean distance of a row's highest and lowest prediction


def columns_cut_on(tree: RankTree, problem: Problem) -> list[str]:
    """The user's column behind each cut, from the root on."""
    return [problem.data.features[place].column for place, _ in tree.nodes if place != LEAF]


def summarise(trees: list[RankTree], problem: Problem, seconds_left: Callable[[], float]) -> Summary:
    used, at_root = Counter[str](), Counter[str]()
    lowest, highest = np.full(len(problem.searched), math.inf), np.full(len(problem.searched), -math.inf)
    for tree in trees:
        if not seconds_left():
            raise TimeoutError
        columns = columns_cut_on(tree, problem)
        used.update(list(dict.fromkeys(columns)))
        at_root.update(columns[:1])
        predicted = _predictions(tree, problem)
        lowest, highest = np.minimum(lowest, predicted), np.maximum(highest, predicted)
    is_numeric = problem.goal.loss_function.has_numeric_target
    return Summary(
        trees=len(trees),
        used={name: count / len(trees) for name, count in used.most_common()},
        at_root={name: count / len(trees) for name, count in at_root.most_common()},
        disagreement=None if is_numeric else float(np.mean(highest > lowest)),
        spread=float(np.mean(highest - lowest)) if is_numeric else None,
    )


def _predictions(tree: RankTree, problem: Problem) -> NDArray[np.float64]:
    """Each searched row's number, or the position of its class."""
    data, loss = problem.searched, problem.goal.loss_function
    predicted, waiting = np.empty(len(data)), [np.arange(len(data))]
    for column, value in tree.nodes:
        rows = waiting.pop()
        if column != LEAF:
            goes_left = data.table.ranks[rows, column] <= value
            waiting += [rows[~goes_left], rows[goes_left]]
        elif loss.has_numeric_target:
            rows_with_weight = rows[data.table.weights[rows] > 0]
            own = loss.targets(data)[rows_with_weight], data.table.weights[rows_with_weight].astype(float)
            predicted[rows] = loss.predict(loss.sums(*own)) if len(rows_with_weight) else 0
        else:
            predicted[rows] = value
    return predicted
