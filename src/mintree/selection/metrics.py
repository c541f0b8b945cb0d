"""The metrics that score a tree on held-out rows."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.problem.loss import Brier, Errors, Squared, loss_named
from mintree.tree.shares import leaf_shares
from mintree.tree.tree import Tree
from mintree.wording import Keyword

_LEAST_PROBABILITY = float(np.finfo(float).eps)  # as in scikit-learn's log loss


class Metric(NamedTuple):
    name: str
    title: str
    score: Callable[[Tree, Dataset], float]  # weighted by the rows' weights; more is better
    loss: str = Errors.name  # that the trees minimise, unless the user names another
    least_classes: int = 1  # that the held-out rows must have
    sign: int = 1  # -1 if the score is the negative of what the title names
    is_relative: bool = False  # if so, it is reported as the share of the table's variance that is explained

    @property
    def is_share(self) -> bool:
        """Whether it counts right rows, and is shown in percent."""
        return self.loss == Errors.name


def accuracy(tree: Tree, test: Dataset) -> float:
    return float(np.average(tree.labels(test.values) == test.labels, weights=test.weights))


def balanced_accuracy(tree: Tree, test: Dataset) -> float:
    is_right = tree.labels(test.values) == test.labels
    weights = np.ones(len(test)) if test.weights is None else test.weights
    right, total = np.bincount(test.labels, weights * is_right), np.bincount(test.labels, weights)
    return float(np.mean(right[total > 0] / total[total > 0]))


def auc(tree: Tree, test: Dataset) -> float:
    """Rows are ranked by the class's share in their leaf. It is the mean of each class against the rest."""
    leaves, labels, weights = _merged(tree, test)
    shares = leaf_shares(tree, leaves)
    areas = [_area(shares[:, label], labels == label, weights) for label in np.unique(labels)]
    return math.fsum(areas) / len(areas)


def _area(scores: NDArray, is_positive: NDArray, weights: NDArray) -> float:
    """scikit-learn's `roc_auc_score` checks its input for longer than a small tree takes to find."""
    ranks = np.unique(scores, return_inverse=True)[1]
    positive, negative = np.bincount(ranks, weights * is_positive), np.bincount(ranks, weights * ~is_positive)
    return float(positive @ (negative.cumsum() - negative / 2) / (positive.sum() * negative.sum()))


def negative_brier_score(tree: Tree, test: Dataset) -> float:
    """As in scikit-learn, two classes count as one, so that the score lies from 0 to 1."""
    return -_mean_cost(Brier(), tree, test) / (2 if len(test.classes) == 2 else 1)


def negative_log_loss(tree: Tree, test: Dataset) -> float:
    leaves, labels, weights = _merged(tree, test)
    shares = leaf_shares(tree, leaves)[np.arange(len(labels)), labels]
    return float(np.average(np.log(np.maximum(shares, _LEAST_PROBABILITY)), weights=weights))


def negative_squared_error(tree: Tree, test: Dataset) -> float:
    return -_mean_cost(Squared(), tree, test)


def _mean_cost(loss: Brier | Squared, tree: Tree, test: Dataset) -> float:
    return loss.assess(tree, test, test.weights).cost / test.total_weight


def _merged(tree: Tree, test: Dataset) -> tuple[NDArray, NDArray, NDArray]:
    """Merge the rows of one leaf and one class. Return the leaves, the classes and their total weights."""
    pairs, pair_of = np.unique(tree.apply(test.values) * len(test.classes) + test.labels, return_inverse=True)
    return *np.divmod(pairs, len(test.classes)), np.bincount(pair_of, test.weights)


METRICS = (
    Metric("accuracy", "accuracy", accuracy),
    Metric("balanced_accuracy", "balanced accuracy", balanced_accuracy, least_classes=2),
    Metric("auc", "AUC", auc, Brier.name, least_classes=2),
    Metric("brier", "Brier score", negative_brier_score, Brier.name, sign=-1),
    Metric("log_loss", "log loss", negative_log_loss, Brier.name, sign=-1),
    Metric("r2", "R²", negative_squared_error, Squared.name, is_relative=True),
)


def metric_named(name: object) -> Metric:
    """Accepts hyphens for underscores, and scikit-learn's names, such as "roc_auc" and "neg_log_loss"."""
    wanted = re.sub("^(roc|neg)_|_score$", "", re.sub("[- ]", "_", str(name).lower())).replace("²", "2")
    for metric in METRICS:
        if metric.name == wanted:
            return metric
    raise InputError(f"there is no metric {name!r}; use {', '.join(metric.name for metric in METRICS)}")


def metric_for(name: object, loss: str) -> Metric:
    """The metric of that name, which must suit the loss; without a name, the loss's own."""
    is_numeric = loss_named(loss).has_numeric_target
    metric = metric_named(
        ("r2" if is_numeric else "brier" if loss == Brier.name else "accuracy") if name is None else name
    )
    if is_numeric != loss_named(metric.loss).has_numeric_target:
        scored = "classes" if is_numeric else "numbers"
        raise InputError(f"{metric.title} scores {scored}, so it does not go with ", Keyword("loss", loss))
    return metric
