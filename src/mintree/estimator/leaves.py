"""Turns a solver's tree into one that answers as scikit-learn's do."""

from dataclasses import replace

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
