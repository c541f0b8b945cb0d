"""Turns a solver's tree into one that answers as scikit-learn's do."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mintree.tree.ensemble import Ensemble
from mintree.tree.exports import row_counts
from mintree.tree.shares import leaf_weights
from mintree.tree.tree import Cut, Leaf, Tree


def with_heaviest_labels(tree: Tree) -> Tree:
    """Of tied classes the first, so that `predict` names the class that `predict_proba` puts first."""
    nodes = list(tree.nodes)
    for position, node in enumerate(tree.nodes):
        if isinstance(node, Leaf) and (weights := leaf_weights(node)):
            nodes[position] = node._replace(label=max(weights, key=weights.__getitem__))
    return replace(tree, nodes=tuple(nodes))


def without_light_leaves(tree: Tree, values: NDArray, weights: NDArray, least: float) -> Tree:
    """From the root down, a cut with less than `least` on one side gives way to its other side.

    The leaves keep their old counts.
    """
    nodes: list[Cut | Leaf] = []
    # Each entry: a node, the rows that now reach it, and the new cut whose right child it is.
    waiting: list[tuple[int, NDArray, int | None]] = [(0, np.arange(len(values)), None)]
    while waiting:
        position, rows, parent = waiting.pop()
        node = tree.nodes[position]
        if isinstance(node, Cut):
            goes_left = values[rows, node.feature] <= node.threshold
            left, right = rows[goes_left], rows[~goes_left]
            if min(on_left := weights[left].sum(), on_right := weights[right].sum()) < least:
                waiting.append((node.left if on_left >= on_right else node.right, rows, parent))
                continue
            waiting += [(node.right, right, len(nodes)), (node.left, left, None)]
            node = node._replace(left=len(nodes) + 1)
        if parent is not None and isinstance(cut := nodes[parent], Cut):
            nodes[parent] = cut._replace(right=len(nodes))
        nodes.append(node)
    return replace(tree, nodes=tuple(nodes))


def route_unseen_gaps_of_all(ensemble: Ensemble) -> Ensemble:
    """Each tree adds features after those of the others, and all end up with the same."""
    features, trees = ensemble.features, []
    for tree in ensemble.trees:
        trees.append(route_unseen_gaps(replace(tree, features=features)))
        features = trees[-1].features
    return Ensemble(tuple(replace(tree, features=features) for tree in trees))


def route_unseen_gaps(tree: Tree) -> Tree:
    """A column that was full in one fold has gaps in the next: cuts send those to their larger side."""
    places = {feature: place for place, feature in enumerate(tree.features)}
    rows, nodes = row_counts(tree), list(tree.nodes)
    for position, cut in enumerate(tree.nodes):
        if not isinstance(cut, Cut):
            continue
        feature = tree.features[cut.feature]
        if feature.kind == "category":
            places.setdefault(replace(feature, category=""), len(places))
        elif feature.missing is None:
            routed = replace(feature, missing="left" if rows[cut.left] >= rows[cut.right] else "right")
            nodes[position] = cut._replace(feature=places.setdefault(routed, len(places)))
    return replace(tree, nodes=tuple(nodes), features=tuple(places))
