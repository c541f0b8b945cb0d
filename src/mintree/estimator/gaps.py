"""Lets a fitted tree take missing values in columns that had none in training."""

from dataclasses import replace

from mintree.tree.ensemble import Ensemble
from mintree.tree.nodes import row_counts
from mintree.tree.tree import Cut, Tree


def route_unseen_gaps_of_all(ensemble: Ensemble) -> Ensemble:
    """The trees of an ensemble share their features, so each gets those that any of them adds."""
    features, trees = ensemble.features, []
    for tree in ensemble.trees:
        trees.append(route_unseen_gaps(replace(tree, features=features)))
        features = trees[-1].features
    return Ensemble(tuple(replace(tree, features=features) for tree in trees))


def route_unseen_gaps(tree: Tree, always_left: bool = False) -> Tree:
    """A cut sends a missing number to its side with more rows. A missing category equals no category.

    A monotone tree stays so only if they go `always_left`, like a number below all others.
    """
    places = {feature: place for place, feature in enumerate(tree.features)}
    rows, nodes = row_counts(tree), list(tree.nodes)
    for position, cut in enumerate(tree.nodes):
        if not isinstance(cut, Cut):
            continue
        feature = tree.features[cut.feature]
        if feature.kind == "category":
            places.setdefault(replace(feature, category=""), len(places))
        elif feature.missing is None:
            goes_left = always_left or rows[cut.left] >= rows[cut.right]
            routed = replace(feature, missing="left" if goes_left else "right")
            nodes[position] = cut._replace(feature=places.setdefault(routed, len(places)))
    return replace(tree, nodes=tuple(nodes), features=tuple(places))
