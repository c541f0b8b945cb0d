"""A tree as a fitted DecisionTreeClassifier, for tools such as SHAP and dtreeviz."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF, TREE_UNDEFINED  # no public call builds a tree
from sklearn.tree._tree import Tree as FittedTree

from mintree.data.dataset import EDGE, Feature
from mintree.errors import InputError
from mintree.tree.conditions import BELOW_EDGE, quote
from mintree.tree.exports import row_counts
from mintree.tree.shares import gini, node_weights
from mintree.tree.thresholds import as_float32
from mintree.tree.tree import Cut, Leaf, Tree

_ROUNDS = "scikit-learn rounds values to float32, about 7 digits"


def to_sklearn(tree: Tree, X: Any = None) -> DecisionTreeClassifier:
    if tree.fine_columns:
        raise InputError(
            f"{_ROUNDS}, so it cannot part the values of {', '.join(map(repr, tree.fine_columns))} as this "
            "tree does; make the tree from rounded or centred values"
        )
    names = list(_inputs(tree))
    fitted = FittedTree(len(names), np.array([len(tree.classes)], dtype=np.intp), 1)
    nodes, values = _arrays(tree)
    fitted.__setstate__({"max_depth": tree.depth, "node_count": len(nodes), "nodes": nodes, "values": values})
    model = DecisionTreeClassifier()
    model.tree_, model.classes_ = fitted, tree.class_array
    model.n_classes_, model.n_outputs_ = np.intp(len(tree.classes)), 1
    model.n_features_in_ = model.max_features_ = len(names)
    if _are_given(names):
        model.feature_names_in_ = np.array(names, dtype=object)
    if X is not None:
        differs = model.apply(encode(tree, X)) != tree.apply(tree.values_of(X))
        if differs.any():
            raise InputError(f"{_ROUNDS}, which takes row {differs.argmax()} of X across a threshold")
    return model


def encode(tree: Tree, X: Any) -> pd.DataFrame:
    inputs = _inputs(tree)
    values = tree.values_of(X, every_column=True)[:, list(inputs.values())]
    values[np.abs(values) == EDGE] = np.nan
    names = list(inputs) if _are_given(list(inputs)) else None
    return pd.DataFrame(values, columns=names, index=X.index if isinstance(X, pd.DataFrame) else None)


def _inputs(tree: Tree) -> dict[str, int]:
    """The model's columns, each with a feature that has its values. Those with `missing` share one."""
    inputs: dict[str, int] = {}
    for place, feature in enumerate(tree.features):
        known = tree.features[inputs.setdefault(name := _name(feature), place)]
        if known.column != feature.column:
            raise InputError(f"{known.column!r} and {feature.column!r} both become {name!r}; rename one")
        if feature.missing:
            inputs[name] = place
    return inputs


def _name(feature: Feature) -> str:
    if feature.category is None:
        return feature.column
    return f"{feature.column} is {quote(feature.category) if feature.category else 'missing'}"


def _are_given(names: list[str]) -> bool:
    return names != [f"x{place}" for place in range(len(names))]


def _arrays(tree: Tree) -> tuple[NDArray, NDArray[np.float64]]:
    columns = {name: column for column, name in enumerate(_inputs(tree))}
    nodes = np.zeros(len(tree.nodes), dtype=NODE_DTYPE)
    values = np.zeros((len(tree.nodes), 1, len(tree.classes)))
    rows = row_counts(tree)
    for position, weights in node_weights(tree):
        node, entry, shares = tree.nodes[position], nodes[position], values[position, 0]
        entry["impurity"], entry["weighted_n_node_samples"] = gini(weights), weights.total()
        entry["n_node_samples"] = rows[position] if rows[0] else weights.total()
        shares[list(weights)] = [weight / weights.total() for weight in weights.values()]
        if isinstance(node, Leaf):
            entry["left_child"] = entry["right_child"] = TREE_LEAF
            entry["feature"] = entry["threshold"] = TREE_UNDEFINED
            _make_first(shares, node.label)
            continue
        feature = tree.features[node.feature]
        entry["left_child"], entry["right_child"] = node.left, node.right
        entry["feature"], entry["threshold"] = columns[_name(feature)], _threshold(node, feature)
        larger = "left" if rows[node.left] >= rows[node.right] else "right"
        entry["missing_go_to_left"] = (feature.missing or larger) == "left"
    return nodes, values


def _make_first(shares: NDArray[np.float64], label: int) -> None:
    """scikit-learn predicts the first of the largest shares, whereas a leaf may name any class."""
    if not shares.any() or not np.isclose(shares[label], shares.max(), rtol=1e-12, atol=0):
        shares[:] = np.arange(len(shares)) == label
    elif shares.argmax() != label:
        shares[label] = np.nextafter(shares.max(), 1)


def _threshold(cut: Cut, feature: Feature) -> float:
    """Rounded as the values will be, so that a value equal to the threshold still goes left."""
    rounded = float(as_float32(cut.threshold))
    if np.isinf(rounded) and not (feature.missing and cut.threshold in (-EDGE, BELOW_EDGE)):
        raise InputError(f"{_ROUNDS}, and cannot hold the threshold {cut.threshold:g} of {feature.column!r}")
    return rounded
