"""The share of each class among a node's training rows, and the columns' importances."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.errors import InputError
from mintree.tree.nodes import Cut, FlatTree, Leaf, row_counts
from mintree.tree.tally import nonzero


def leaf_weights(leaf: Leaf) -> dict[int, float]:
    """The weight of each class in a leaf. A leaf that was read without its counts stands for one row."""
    return nonzero(leaf.weights) if leaf.weights else nonzero(leaf.counts) or {leaf.label: 1}


def shares_of(leaf: Leaf, classes: int) -> NDArray[np.float64]:
    """The weighted share of each class. An empty leaf has only its own class."""
    weights = nonzero(leaf.probabilities) or leaf_weights(leaf) or {leaf.label: 1}
    shares = np.zeros(classes)
    shares[list(weights)] = list(weights.values())
    return shares / shares.sum()


def leaf_shares(tree: FlatTree, leaves: NDArray[np.intp]) -> NDArray[np.float64]:
    """A row of `shares_of` for each of these positions."""
    distinct, inverse = np.unique(leaves, return_inverse=True)
    shares = np.zeros((len(distinct), len(tree.classes)))
    for row, position in zip(shares, distinct, strict=True):
        leaf = tree.nodes[position]
        assert isinstance(leaf, Leaf)
        row[:] = shares_of(leaf, len(row))
    return shares[inverse]


def check_has_probabilities(tree: FlatTree) -> None:
    if not tree.classes:
        raise InputError("the leaves of this tree are numbers, so it has no probabilities")
    if not (tree.is_probability_tree or row_counts(tree)[0]):
        raise InputError(
            "this tree has no counts of its rows to give probabilities; `solve --out` keeps them"
        )


def probability_names(tree: FlatTree) -> list[str]:
    """The names of the columns of probabilities, in a file or a query."""
    return [f"probability_{label}" for label in tree.classes]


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
    """Each column's share of the fall in weighted Gini impurity or squared error, as in scikit-learn."""
    gains = dict.fromkeys((feature.column for feature in tree.features), 0.0)
    for cut, gain in _gains(tree):
        gains[tree.features[cut.feature].column] += gain
    total = sum(gains.values()) or 1
    return {column: gain / total for column, gain in gains.items()}


def _gains(tree: FlatTree) -> Iterator[tuple[Cut, float]]:
    """Each cut's fall in squared error. Gini impurity is the squared error of the classes' indicators."""
    below: dict[int, tuple[float, Any]] = {}  # a node's weight, and its mean or its shares of the classes
    for position, node in reversed(list(enumerate(tree.nodes))):
        if isinstance(node, Leaf):
            mean = shares_of(node, len(tree.classes)) if tree.classes else node.value
            below[position] = sum(leaf_weights(node).values()), mean
            continue
        (left, left_mean), (right, right_mean) = below.pop(node.left), below.pop(node.right)
        share, step = right / (left + right or 1), right_mean - left_mean
        below[position] = left + right, left_mean + share * step
        yield node, left * share * float(np.dot(step, step))
