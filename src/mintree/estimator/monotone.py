"""scikit-learn's `monotonic_cst`: its forms, and probabilities that keep it as the classes do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mintree.errors import InputError
from mintree.problem.rules import directions, rule_text
from mintree.tree.nodes import FlatTree, Leaf
from mintree.tree.rules_check import ordered_leaves
from mintree.tree.shares import leaf_shares


def monotone_text(given: Any, names: Sequence[str]) -> str | None:
    """The rule `monotone`, from -1, 0 or 1 for each column, or from the forms that `solve` takes."""
    if hasattr(given, "iloc") and all(isinstance(name, str) for name in given.index):  # a Series, by name
        given = given.to_dict()
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        if len(signs := list(given)) != len(names):
            raise InputError(f"monotonic_cst has {len(signs)} entries, but X has {len(names)} columns")
        given = dict(zip(names, signs, strict=True))
    return rule_text("monotone", given)


def monotone_shares(tree: FlatTree, monotone: str) -> NDArray[np.float64]:
    """For each node that is a leaf, the shares of two classes, moved so that they keep the rule.

    A tree with the fewest errors has monotone classes, but its leaves' shares need not be. Each share is
    brought to its class's side of one half. It then becomes the mean of the greatest share at or below its
    leaf, and the least at or above. So shares that already agree with the rule stay.
    """
    leaves = np.flatnonzero([isinstance(node, Leaf) for node in tree.nodes])
    own = np.zeros(len(tree.nodes))
    own[leaves] = leaf_shares(tree, leaves)[:, 1]
    own = np.where(tree.node_labels == 1, np.maximum(own, 0.5 + 1e-9), np.minimum(own, 0.5))
    lower, upper = np.array(list(ordered_leaves(tree, directions(monotone))), np.intp).reshape(-1, 2).T
    greatest, least = own.copy(), own.copy()
    while (greatest[lower] > greatest[upper]).any() or (least[lower] > least[upper]).any():
        np.maximum.at(greatest, upper, greatest[lower])
        np.minimum.at(least, lower, least[upper])
    second = (greatest + least) / 2
    return np.column_stack([1 - second, second])
