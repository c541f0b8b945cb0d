"""The metrics that score a classification tree on held-out rows."""

import math
import re
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.tree.shares import leaf_shares
from mintree.tree.tree import Tree


class Metric(NamedTuple):
    name: str
    title: str
    score: Callable[[Tree, Dataset], float]  # weighted by the rows' weights
    least_classes: int = 1  # that the held-out rows must have


def accuracy(tree: Tree, test: Dataset) -> float:
    return float(np.average(tree.labels(test.values) == test.labels, weights=test.weights))


def balanced_accuracy(tree: Tree, test: Dataset) -> float:
    from sklearn.metrics import recall_score

    leaves, labels, weights = _merged(tree, test)
    predicted = tree.node_labels[leaves]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about many classes
        return recall_score(
            labels, predicted, labels=np.unique(labels), average="macro", sample_weight=weights
        )


def auc(tree: Tree, test: Dataset) -> float:
    """Rows are ranked by the class's share in their leaf. It is the mean of each class against the rest."""
    from sklearn.metrics import roc_auc_score

    leaves, labels, weights = _merged(tree, test)
    shares, present = leaf_shares(tree, leaves), np.unique(labels)
    areas = [roc_auc_score(labels == label, shares[:, label], sample_weight=weights) for label in present]
    return math.fsum(areas) / len(areas)


def _merged(tree: Tree, test: Dataset) -> tuple[NDArray, NDArray, NDArray]:
    """Merge the rows of one leaf and one class. Return the leaves, the classes and their total weights."""
    pairs, pair_of = np.unique(tree.apply(test.values) * len(test.classes) + test.labels, return_inverse=True)
    return *np.divmod(pairs, len(test.classes)), np.bincount(pair_of, test.weights)


METRICS = (
    Metric("accuracy", "accuracy", accuracy),
    Metric("balanced_accuracy", "balanced accuracy", balanced_accuracy, least_classes=2),
    Metric("auc", "AUC", auc, least_classes=2),
)


def metric_named(name: object) -> Metric:
    """Accepts hyphens for underscores, and scikit-learn's name "roc_auc"."""
    wanted = re.sub("[- ]", "_", str(name).lower()).removeprefix("roc_")
    for metric in METRICS:
        if metric.name == wanted:
            return metric
    raise InputError(f"there is no metric {name!r}; use {', '.join(metric.name for metric in METRICS)}")
