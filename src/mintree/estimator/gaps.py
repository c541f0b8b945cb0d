"""Lets a fitted tree take missing values in columns that had none in training."""

from dataclasses import replace

from mintree.data.dataset import Feature
from mintree.tree.ensemble import Model, model_of, trees_of
from mintree.tree.nodes import Cut, Leaf, row_counts
from mintree.tree.tree import Tree


def route_unseen_gaps(model: Model, always_left: bool) -> Model:
    """A cut sends a missing number to its side with more rows. A missing category equals no category.

    A monotone tree stays so only if they go `always_left`, like a number below all others.
    """
    places = {feature: place for place, feature in enumerate(model.features)}  # all the trees share these
    routed = [(tree, _routed_nodes(tree, places, always_left)) for tree in trees_of(model)]
    return model_of([replace(tree, nodes=nodes, features=tuple(places)) for tree, nodes in routed])


def _routed_nodes(tree: Tree, places: dict[Feature, int], always_left: bool) -> tuple[Cut | Leaf, ...]:
    """Each new feature is added to `places`."""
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
    return tuple(nodes)
