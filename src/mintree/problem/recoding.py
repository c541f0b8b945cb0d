"""Keeps the rules `thresholds` and `group_categories` by recoding columns, so that any solver can search.

A column with given thresholds becomes the number of each value's interval. A column of categories becomes
each category's place in an order. The cuts on the new column are then exactly those that the rule allows.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.coded import CodedValues
from mintree.data.dataset import Dataset, Feature
from mintree.problem.class_weight import row_weights
from mintree.problem.problem import Problem
from mintree.problem.rules import allowed_thresholds
from mintree.tree.thresholds import as_float32
from mintree.tree.tree import Cut, Leaf, Tree

PRIOR_ROWS = 5  # each category counts this many further rows at the table's mean, which shrinks rare ones
MOST_ORDERS = 8  # of one column: with more than two classes, one for each of the heaviest
FOR_THAT_ORDER = "optimal for this order of the categories; another order may give a better tree"


class _Intervals(NamedTuple):
    place: int  # of the feature, in the table as it was given
    thresholds: list[float]


class _Order(NamedTuple):
    places: list[int]  # of the categories' features, from the lowest rate or mean to the highest
    typical: int  # the position of the category nearest to the table's mean, which an unseen one follows


_Source = int | _Intervals | _Order  # a number is the place of a feature that stays as it is


@dataclass(frozen=True, eq=False)
class Recoding:
    whole: Problem
    problem: Problem  # what is searched; its goal has neither of the two rules
    sources: tuple[_Source, ...] = ()  # one for each of its features; none if it has the table as given

    @property
    def has_groups(self) -> bool:
        return any(isinstance(source, _Order) for source in self.sources)

    def restored(self, tree: Tree) -> Tree:
        """The same tree, over the features of the table as it was given."""
        if not self.sources:
            return tree
        data, fine_columns = self.whole.data, set(tree.fine_columns)
        nodes: list[Any] = []
        waiting = [(0, 0, "")]  # a node, and its parent's new position and side
        while waiting:
            position, parent, side = waiting.pop()
            if side:
                nodes[parent] = nodes[parent]._replace(**{side: len(nodes)})
            if not isinstance(node := tree.nodes[position], Leaf):
                source = self.sources[node.feature]
                node = _restored_cut(node, source)
                waiting += [(node.right, len(nodes), "right"), (node.left, len(nodes), "left")]
                if isinstance(source, _Intervals):
                    values = data.values[:, node.feature]
                    if as_float32(values[values > node.threshold].min()) == as_float32(node.threshold):
                        fine_columns.add(data.features[node.feature].column)
            nodes.append(node)
        columns = tuple(sorted(fine_columns))
        return replace(tree, nodes=tuple(nodes), features=data.features, fine_columns=columns)


def _restored_cut(cut: Cut, source: _Source) -> Cut:
    if isinstance(source, int):
        return cut._replace(feature=source)
    last_left = int(cut.threshold)
    if isinstance(source, _Intervals):
        return cut._replace(feature=source.place, threshold=source.thresholds[last_left])
    # The categories that a cut names go right, so it names the part that an unseen one does not follow.
    if source.typical <= last_left:
        named, left, right = sorted(source.places[last_left + 1 :]), cut.left, cut.right
    else:
        named, left, right = sorted(source.places[: last_left + 1]), cut.right, cut.left
    return Cut(named[0], 0.5, left, right, tuple(named) if len(named) > 1 else ())


def recoded(problem: Problem) -> Recoding:
    data, goal = problem.data, problem.goal
    if not (goal.thresholds or goal.group_categories):
        return Recoding(problem, problem)
    allowed = allowed_thresholds(goal.thresholds, data.features)
    by_column = defaultdict(list)
    for place, feature in enumerate(data.features):
        by_column[feature.column].append(place)
    kept: list[int] = []
    new: list[tuple[_Source, Feature, NDArray]] = []
    for column, places in by_column.items():
        if column in allowed:
            for place in places:  # a missing value joins the first interval or the last
                intervals = np.searchsorted(allowed[column], data.values[:, place])
                feature = Feature(column, missing=data.features[place].missing)
                new.append((_Intervals(place, allowed[column]), feature, intervals))
        elif goal.group_categories and (codes := _category_codes(data, places)) is not None:
            new += [(order, Feature(column), ranks) for order, ranks in _orders(problem, places, codes)]
        else:
            kept += places
    plain_goal = replace(goal, thresholds=None, group_categories=False)
    if not new:
        return Recoding(problem, Problem(data, plain_goal))
    sources, features, columns = zip(*new, strict=True)
    rest = data.with_features(kept)
    table = replace(rest, values=_beside(rest.values, columns), features=rest.features + features)
    return Recoding(problem, Problem(table, plain_goal), (*kept, *sources))


def _beside(values: Any, columns: tuple[NDArray, ...]) -> Any:
    if not isinstance(values, CodedValues) or np.isnan(values.codes).all():
        return np.column_stack([np.asarray(values), *columns]).astype(np.float64)
    sources = np.append(values.sources, values.held.shape[1] + np.arange(len(columns)))
    codes = np.append(values.codes, np.full(len(columns), np.nan))
    return CodedValues(np.column_stack([values.held, *columns]), sources, codes)


def _category_codes(data: Dataset, places: list[int]) -> NDArray[np.intp] | None:
    """Each row's category, as a position in `places`. None if the column has nothing to group."""
    if data.features[places[0]].kind != "category" or len(places) < 3:
        return None
    values: Any = data.values
    if isinstance(values, CodedValues) and not np.isnan(codes := values.codes[places]).any():
        by_code = np.argsort(codes)
        return by_code[np.searchsorted(codes[by_code], values.held[:, values.sources[places[0]]])]
    is_category = values[:, places] > 0
    return is_category.argmax(axis=1) if (is_category.sum(axis=1) == 1).all() else None


def _orders(problem: Problem, places: list[int], codes: NDArray[np.intp]) -> list[tuple[_Order, NDArray]]:
    """The orders of a column's categories, each with every row's position in it."""
    data, goal = problem.data, problem.goal
    weights = np.ones(len(data)) if (given := row_weights(data, goal.class_weight)) is None else given
    weights = weights / weights[weights > 0].mean()
    if goal.loss_function.has_numeric_target:
        targets = [goal.loss_function.targets(data)]
    elif len(data.classes) <= 2:
        targets = [data.labels == 1]
    else:
        heaviest = np.argsort(-np.bincount(data.labels, weights), kind="stable")[:MOST_ORDERS]
        targets = [data.labels == label for label in heaviest]
    present, codes = np.unique(codes, return_inverse=True)  # a fold may lack some categories
    orders = []
    for target in targets:
        excess = weights * (target - np.average(target, weights=weights))
        scores = np.bincount(codes, excess) / (np.bincount(codes, weights) + PRIOR_ROWS)
        # Rounded, so that the order of the rows cannot decide a tie.
        scores = (scores / (float(target.max()) - float(target.min()) or 1)).round(12)
        rising = np.argsort(scores, kind="stable")
        order = _Order([places[at] for at in present[rising]], int(np.abs(scores[rising]).argmin()))
        orders.append((order, np.argsort(rising)[codes]))
    return orders
