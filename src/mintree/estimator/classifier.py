"""What both classifiers add to a tree estimator: classes, their weights and their probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.estimator.base import TreeEstimator
from mintree.estimator.monotone import monotone_shares
from mintree.problem.class_weight import as_text
from mintree.tree.ensemble import Ensemble, Model
from mintree.tree.shares import leaf_shares, leaf_weights
from mintree.tree.tree import Leaf, Tree


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(ClassifierMixin, TreeEstimator):
    class_weight: str | Mapping[Any, float] | None = None

    def predict(self, X: ArrayLike) -> NDArray:
        """Predict the class of each row.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            Rows with the columns that `fit` was given.

        Returns
        -------
        ndarray of shape (rows,)
            Members of `classes_`.
        """
        values = self._values(X)
        return self.classes_[self._model.labels(values)]

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Predict the probability of each class for each row.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            Rows with the columns that `fit` was given.

        Returns
        -------
        ndarray of shape (rows, classes)
            The weighted shares of `classes_` among the training rows in the row's leaf. With several trees,
            the shares of their votes.
        """
        values = self._values(X)
        if isinstance(model := self._model, Ensemble):
            return model.votes(values) / len(model.trees)
        if self._monotone and not model.is_probability_tree and len(model.classes) == 2:
            return monotone_shares(model, self._monotone)[model.apply(values)]
        return leaf_shares(model, model.apply(values))

    def _targets(self, y: ArrayLike) -> NDArray:
        labels = super()._targets(y)
        if labels.dtype == object and None in labels.tolist():  # scikit-learn would fail to sort them
            raise InputError(f"y has no class in row {labels.tolist().index(None)}; leave out such rows")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        return labels

    def _constraints(self, data: Dataset) -> dict[str, Any]:
        weights = self.class_weight
        if isinstance(weights, Mapping) and all(name in weights for name in data.classes):
            weights = {name: weights[name] for name in data.classes}  # a fold may lack a rare class
        return super()._constraints(data) | {"class_weight": as_text(weights)}

    def _keep_model(self, model: Model) -> None:
        # In an ensemble a leaf keeps its class even against most of its rows, since other trees outvote it.
        # So it does where `monotonic_cst` asks for that.
        if isinstance(model, Tree) and not self._monotone:
            model = _with_heaviest_classes(model)
        super()._keep_model(model)


def _with_heaviest_classes(tree: Tree) -> Tree:
    """Break ties for the first class, so that `predict` names the class that `predict_proba` puts first."""
    nodes = list(tree.nodes)
    for position, node in enumerate(tree.nodes):
        if isinstance(node, Leaf) and (weights := leaf_weights(node)):
            nodes[position] = node._replace(label=max(weights, key=weights.__getitem__))
    return replace(tree, nodes=tuple(nodes))
