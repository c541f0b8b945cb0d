"""Checks a finished tree against the user's rules, from its conditions alone. No solver uses this code."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from mintree.data.dataset import EDGE
from mintree.tree.conditions import BELOW_EDGE, Choice, Condition, Range
from mintree.tree.nodes import Cut, FlatTree, Leaf
from mintree.tree.text import leaf_conditions

_ROUNDING = 1e-12  # of the range of the predictions: two means that differ by less are equal


def used_columns(tree: FlatTree) -> set[str]:
    return {tree.features[place].column for place in tree.used_features}


def keeps_thresholds(tree: FlatTree, allowed: Mapping[str, Sequence[float]]) -> bool:
    cuts = [(tree.features[n.feature].column, n.threshold) for n in tree.nodes if isinstance(n, Cut)]
    return all(threshold in allowed[column] for column, threshold in cuts if column in allowed)


def is_monotone(tree: FlatTree, directions: Mapping[str, int]) -> bool:
    """Whether no possible row's prediction moves against a column's direction as that column alone rises."""
    values = {at: _prediction(node) for at, node in enumerate(tree.nodes) if isinstance(node, Leaf)}
    low, high = min(values.values()), max(values.values())
    rounding = _ROUNDING * (high - low) + 4 * math.ulp(max(-low, high))
    return all(values[lower] - values[upper] <= rounding for lower, upper in ordered_leaves(tree, directions))


def ordered_leaves(tree: FlatTree, directions: Mapping[str, int]) -> Iterator[tuple[int, int]]:
    """The positions of each two leaves of which the first may predict no more than the second."""
    if not used_columns(tree) & directions.keys():
        return
    for (before, _, first), (after, _, second) in product(leaf_conditions(tree), repeat=2):
        if (column := _way_up(first, second)) is not None and column in directions:
            yield (before, after) if directions[column] > 0 else (after, before)


def _prediction(leaf: Leaf) -> float:
    if leaf.value is not None:
        return leaf.value
    return 1 - leaf.probabilities[0] if leaf.probabilities else leaf.label


def _way_up(first: Mapping[str, Condition], second: Mapping[str, Condition]) -> str | None:
    """The column, if any, whose rise alone takes some row from the first leaf to the second."""
    apart = [name for name in first.keys() & second.keys() if not _is_possible(first[name] & second[name])]
    if len(apart) == 1:
        low, high = first[apart[0]], second[apart[0]]
        is_ordered = isinstance(low, Range) and isinstance(high, Range) and low.high <= high.low
        if is_ordered and _holds_values(low) and _holds_values(high):
            return apart[0]
    return None


def _is_possible(condition: Condition) -> bool:
    if isinstance(condition, Choice):
        return condition.among != ()  # an unseen category is none of the others
    return bool(condition.missing) or _holds_values(condition)


def _holds_values(condition: Condition) -> bool:
    return isinstance(condition, Range) and max(condition.low, -EDGE) < min(condition.high, BELOW_EDGE)
