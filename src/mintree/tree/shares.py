"""The share of each class among a node's training rows, and the columns' Gini importances."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from mintree.tree.nodes import Cut, FlatTree, Leaf
from mintree.tree.tally import nonzero


def leaf_weights(leaf: Leaf) -> dict[int, float]:
    """The weight of each class in a leaf. A leaf that was read without its counts stands for one row."""
    return nonzero(leaf.weights) if leaf.weights else nonzero(leaf.counts) or {leaf.label: 1}


def leaf_shares(tree: FlatTree, leaves: NDArray[np.intp]) -> NDArray[np.float64]:
    """The weighted share of each class, in each of these leaves. An empty leaf has only its own class."""
    distinct, inverse = np.unique(leaves, return_inverse=True)
    shares = np.zeros((len(distinct), len(tree.classes)))
    for row, position in zip(shares, distinct, strict=True):
        leaf = tree.nodes[position]
        assert isinstance(leaf, Leaf)
        weights = nonzero(leaf.probabilities) or leaf_weights(leaf) or {leaf.label: 1}
        row[list(weights)] = list(weights.values())
    return (shares / shares.sum(axis=1, keepdims=True))[inverse]


def node_weights(tree: FlatTree) -> Iterator[tuple[int, Counter[int]]]:
    """Each node's position and its weights by label, children before parents."""
    below: dict[int, Counter[int]] = {}
    for position, node in reversed(list(enumerate(tree.nodes))):
        if isinstance(node, Leaf):
            below[position] = Counter(leaf_weights(node))
        else:
            below[position] = below.pop(node.left) + below.pop(node.right)
        yield position, below[position]


def gini(weights: Counter[int]) -> float:
    total = weights.total()
    return 1 - sum((weight / total) ** 2 for weight in weights.values()) if total else 0


def importances(tree: FlatTree) -> dict[str, float]:
    """Each column's share of the fall in weighted Gini impurity, as in scikit-learn's trees."""
    impurity = {position: weights.total() * gini(weights) for position, weights in node_weights(tree)}
    gains = dict.fromkeys((feature.column for feature in tree.features), 0.0)
    for position, cut in enumerate(tree.nodes):
        if isinstance(cut, Cut):
            gain = impurity[position] - impurity[cut.left] - impurity[cut.right]
            gains[tree.features[cut.feature].column] += max(gain, 0)
    total = sum(gains.values()) or 1
    return {column: gain / total for column, gain in gains.items()}
