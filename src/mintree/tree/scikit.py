"""A tree as a fitted DecisionTreeClassifier, for tools such as SHAP and dtreeviz."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF, TREE_UNDEFINED  # no public call builds a tree
from sklearn.utils import check_array

from mintree.data.dataset import EDGE, Feature
from mintree.errors import InputError
from mintree.tree.conditions import BELOW_EDGE, Choice, categories_of, quote
from mintree.tree.new_rows import values_of
from mintree.tree.nodes import Cut, FlatTree, Leaf, row_counts
from mintree.tree.shares import gini, node_weights
from mintree.tree.sql.spellings import meaning, number_in

_ROUNDS = "scikit-learn rounds values to float32, about 7 digits"


class ExportedTree(DecisionTreeClassifier):
    """A DecisionTreeClassifier that keeps each value on its side of a threshold when it rounds to float32.

    Pickles name this class, so it must stay in this module.
    """

    thresholds_: dict[int, NDArray[np.float64]]  # for each column: the exact ones, in rising order
    missing_values_: dict[int, list[float]]  # for each column: the numbers that mean "missing"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Forget the exported tree, and grow one as scikit-learn does."""
        self.thresholds_, self.missing_values_ = {}, {}
        return super().fit(X, y, sample_weight=sample_weight, check_input=check_input)

    def _validate_X_predict(self, X: Any, check_input: bool) -> Any:
        """scikit-learn rounds here for `predict`, `predict_proba`, `apply` and `decision_path`."""
        rounded = super()._validate_X_predict(X, check_input)
        if issparse(rounded):
            X, rounded = X.toarray(), rounded.toarray()
        exact, rounded = check_array(X, dtype=np.float64, ensure_all_finite=False), rounded.copy()
        for column, thresholds in self.thresholds_.items():
            ends = np.array([-np.inf, *_rounded(thresholds), np.inf], dtype=np.float32)
            below = np.searchsorted(thresholds, exact[:, column])
            rounded[:, column] = rounded[:, column].clip(np.nextafter(ends[below], ends[-1]), ends[below + 1])
        for column, numbers in self.missing_values_.items():
            rounded[np.isin(exact[:, column], numbers), column] = np.nan
        return rounded


def to_sklearn(tree: FlatTree, X: Any = None) -> DecisionTreeClassifier:
    if not tree.classes:
        raise InputError("to_sklearn makes a classifier, but the leaves of this tree are numbers")
    if tree.fine_columns:
        raise InputError(
            f"{_ROUNDS}, so it cannot part the values of {', '.join(map(repr, tree.fine_columns))} as this "
            "tree does; make the tree from rounded or centred values"
        )
    names = _names(tree)
    # The attributes of a fitted model, and the arguments of its tree, change with scikit-learn's version.
    # So it fits one row itself, and only what we know is replaced.
    model = ExportedTree(random_state=0).fit(np.zeros((1, max(1, len(names)))), [0])
    model.random_state = None  # the seed only kept numpy's global generator untouched
    new_tree, (_, _, *other_arguments), _ = model.tree_.__reduce__()
    fitted = new_tree(len(names), np.array([len(tree.classes)], dtype=np.intp), *other_arguments)
    nodes, values = _arrays(tree)
    model.thresholds_, model.missing_values_ = _round_thresholds(nodes, names), _missing_values(tree)
    fitted.__setstate__({"max_depth": tree.depth, "node_count": len(nodes), "nodes": nodes, "values": values})
    model.tree_, model.classes_ = fitted, tree.class_array
    model.n_classes_ = np.intp(len(tree.classes))
    model.n_features_in_ = model.max_features_ = len(names)
    if _are_users_own(names):
        model.feature_names_in_ = np.array(names, dtype=object)
    if X is not None:
        rounded = encode(tree, X).to_numpy(np.float32)  # as the tools that read `tree_` themselves do
        differs = fitted.apply(rounded) != tree.apply(values_of(tree, X))
        if differs.any():
            raise InputError(f"{_ROUNDS}, which takes row {differs.argmax()} of X across a threshold")
    return model


def encode(tree: FlatTree, X: Any) -> pd.DataFrame:
    read, names = values_of(tree, X), _names(tree)
    in_groups = [read[:, group].max(axis=1) for group in _groups(tree).values()]
    values = np.column_stack([read[:, list(_inputs(tree).values())], *in_groups])
    values[np.abs(values) == EDGE] = np.nan
    index = X.index if isinstance(X, pd.DataFrame) else None
    return pd.DataFrame(values, columns=names if _are_users_own(names) else None, index=index)


def _names(tree: FlatTree) -> list[str]:
    """Those of all the model's columns."""
    return [*_inputs(tree), *_groups(tree)]


def _groups(tree: FlatTree) -> dict[str, tuple[int, ...]]:
    """A column for each group of categories that is cut on, with the positions of its features."""
    return {_cut_name(tree, node): node.group for node in tree.nodes if isinstance(node, Cut) and node.group}


def _cut_name(tree: FlatTree, cut: Cut) -> str:
    feature = tree.features[cut.feature]
    return str(Choice(feature.column, categories_of(tree, cut))) if cut.group else _name(feature)


def _inputs(tree: FlatTree) -> dict[str, int]:
    """The model's first columns, each with the position of its feature. A column with missing values has two
    features, of which the model needs one."""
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


def _are_users_own(names: list[str]) -> bool:
    """False for the names that the columns of an array get."""
    return names != [f"x{place}" for place in range(len(names))]


def _arrays(tree: FlatTree) -> tuple[NDArray, NDArray[np.float64]]:
    columns = {name: column for column, name in enumerate(_names(tree))}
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
            _make_largest(shares, node.label)
            continue
        feature = tree.features[node.feature]
        entry["left_child"], entry["right_child"] = node.left, node.right
        entry["feature"], entry["threshold"] = columns[_cut_name(tree, node)], node.threshold
        if feature.missing and node.threshold in (-EDGE, BELOW_EDGE):
            entry["threshold"] = np.copysign(np.inf, node.threshold)
        larger = "left" if rows[node.left] >= rows[node.right] else "right"
        entry["missing_go_to_left"] = (feature.missing or larger) == "left"
    if "split_kind" in NODE_DTYPE.names:  # from scikit-learn 1.10 on: 0 for a threshold, and -1 for a leaf
        nodes["split_kind"][nodes["left_child"] == TREE_LEAF] = -1
    return nodes, values


def _make_largest(shares: NDArray[np.float64], label: int) -> None:
    """scikit-learn predicts the first of the largest shares, whereas a leaf may name any class."""
    if not shares.any() or not np.isclose(shares[label], shares.max(), rtol=1e-12, atol=0):
        shares[:] = np.arange(len(shares)) == label
    elif shares.argmax() != label:
        shares[label] = np.nextafter(shares.max(), 1)


def _round_thresholds(nodes: NDArray, names: list[str]) -> dict[int, NDArray[np.float64]]:
    """Round the nodes' thresholds in place, and return each column's exact ones."""
    exact = {}
    is_cut = (nodes["left_child"] != TREE_LEAF) & np.isfinite(nodes["threshold"])
    for column in np.unique(nodes["feature"][is_cut]).tolist():
        own = is_cut & (nodes["feature"] == column)
        exact[column], places = np.unique(nodes["threshold"][own], return_inverse=True)
        if np.abs(exact[column]).max() >= np.finfo(np.float32).max:
            raise InputError(f"{_ROUNDS}, and cannot hold the thresholds of {names[column]!r}")
        nodes["threshold"][own] = _rounded(exact[column])[places]
    return exact


def _rounded(thresholds: NDArray[np.float64]) -> NDArray[np.float32]:
    """Rounded as the values will be, so that a value equal to a threshold still goes left. No two merge."""
    rounded = thresholds.astype(np.float32)
    for place in range(1, len(rounded)):
        rounded[place] = max(rounded[place], np.nextafter(rounded[place - 1], np.float32(np.inf)))
    return rounded


def _missing_values(tree: FlatTree) -> dict[int, list[float]]:
    """For each column, the numbers that `na_values` declared to be missing."""
    found = {}
    for column, place in enumerate(_inputs(tree).values()):
        feature = tree.features[place]
        if feature.kind == "number":
            numbers = [number for number in map(number_in, feature.notation.missing) if number is not None]
            found[column] = [number for number in numbers if meaning(tree, [feature], number) == ""]
    return {column: numbers for column, numbers in found.items() if numbers}
