"""What both estimators do: read X and y as scikit-learn expects, and answer from a fitted tree."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix, hstack, issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mintree.api import column_names
from mintree.data.dataset import Dataset, DateOrder
from mintree.data.limits import check_shape
from mintree.errors import InputError
from mintree.estimator.leaves import route_unseen_gaps, route_unseen_gaps_of_all, with_heaviest_labels
from mintree.problem.class_weight import as_text, row_weights
from mintree.problem.limits import Limits
from mintree.reading.frames import to_dataset
from mintree.reading.options import Missing, ReadOptions
from mintree.tree.check import recounted
from mintree.tree.ensemble import Ensemble, Model, trees_of
from mintree.tree.shares import importances, leaf_shares
from mintree.tree.tree import Cut, Tree

ClassWeight = str | Mapping[Any, float] | None


class TreeClassifier(ClassifierMixin, BaseEstimator):
    time_limit: float
    memory_limit: float
    threads: int
    categorical: Iterable[str] | None
    missing: Missing
    # Pickles of release 0.1.0 lack these.
    class_weight: ClassWeight = None
    min_samples_leaf: int = 1
    keep: Iterable[str] | None = ()
    dates: DateOrder | None = None
    _column_labels: list[Any] | None = None  # a frame's, if they are not text

    def predict(self, X: ArrayLike) -> NDArray:
        values = self._values(X)
        return self.classes_[self._model.labels(values)]

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """For each row, the weighted shares of `classes_` among the training rows in its leaf.

        With several trees, the shares of their votes.
        """
        values = self._values(X)
        if isinstance(model := self._model, Ensemble):
            return model.votes(values) / len(model.trees)
        return leaf_shares(model, model.apply(values))

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """Each row's leaf, as a position in `tree_.nodes`. With several trees, a column for each."""
        values = self._values(X)
        if isinstance(model := self._model, Ensemble):
            return np.column_stack([tree.apply(values) for tree in model.trees])
        return model.apply(values)

    def decision_path(self, X: ArrayLike) -> csr_matrix:
        """Rows x nodes, with a 1 for each node of `tree_.nodes` that the row passes.

        With several trees, the nodes of each follow those of the one before.
        """
        values = self._values(X)
        return hstack([_passed(tree, tree.apply(values)) for tree in trees_of(self._model)], format="csr")

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the fall in Gini impurity; with several trees, its mean over them."""
        check_is_fitted(self)
        each = [importances(tree) for tree in trees_of(self._model)]
        sums = np.array([sum(shares.get(name, 0.0) for shares in each) for name in self._names])
        return sums / (sum(any(shares.values()) for shares in each) or 1)

    def __sklearn_is_fitted__(self) -> bool:
        # scikit-learn's own guess would take `lambda_` for a fitted value
        return hasattr(self, "tree_") or hasattr(self, "ensemble_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "value"
        tags.input_tags.sparse = True
        return tags

    @property
    def _model(self) -> Model:
        return self.ensemble_ if hasattr(self, "ensemble_") else self.tree_

    def _values(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self._model.values_of(self._frame(X, reset=False))

    @property
    def _limits(self) -> Limits:
        return Limits(seconds=self.time_limit, memory_mb=self.memory_limit, threads=self.threads)

    @property
    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", (f"x{n}" for n in range(self.n_features_in_))))

    def _training_data(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Dataset:
        for fitted in ("tree_", "ensemble_"):  # a failed fit must not leave the old one beside new columns
            self.__dict__.pop(fitted, None)
        if self.missing not in ("error", "value"):
            raise InputError(f"missing must be 'error' or 'value', not {self.missing!r}")
        labels = validate_data(self, y=y)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        reading = ReadOptions(
            keep=column_names(self.keep),
            categorical=column_names(self.categorical),
            missing=self.missing,
            dates=self.dates,
        )
        return to_dataset(self._frame(X, reset=True), labels, reading, sample_weight=sample_weight)

    def _constraints(self, data: Dataset) -> dict[str, Any]:
        """The keywords of a Goal that scikit-learn names in its own way."""
        least = self.min_samples_leaf
        if isinstance(least, float) and 0 < least < 1:
            least = int(np.ceil(least * len(data)))
        if isinstance(least, bool) or not isinstance(least, int | np.integer) or least < 1:
            raise InputError(f"min_samples_leaf must be 1 or more rows, or a share below 1, not {least!r}")
        weights = self.class_weight
        if isinstance(weights, Mapping) and all(name in weights for name in data.classes):
            weights = {name: weights[name] for name in data.classes}  # a fold may lack a rare class
        return {"min_leaf": None if least == 1 else least, "class_weight": as_text(weights)}

    def _adopt(self, tree: Tree, data: Dataset, class_weight: str | None) -> Tree:
        """Leaves count the classes as they were given, overruled or not, and predict the heaviest.

        Returns the tree over the features of `data`, to which `tree_` may add some.
        """
        tree = with_heaviest_labels(recounted(tree, data, row_weights(data, class_weight)))
        self.tree_ = route_unseen_gaps(tree) if self.missing == "value" else tree
        return tree

    def _adopt_ensemble(self, ensemble: Ensemble, data: Dataset) -> None:
        """A leaf keeps its class even against most of its rows, since the other trees outvote it there."""
        ensemble = Ensemble(tuple(recounted(tree, data, None) for tree in ensemble.trees))
        self.ensemble_: Ensemble = route_unseen_gaps_of_all(ensemble) if self.missing == "value" else ensemble

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """`X` under the column names of `fit`, since scikit-learn matches columns by position."""
        is_frame = isinstance(X, pd.DataFrame)
        if reset:
            is_numbered = is_frame and X.columns.is_unique and X.columns.inferred_type != "string"
            self._column_labels = list(X.columns) if is_numbered else None
        if is_frame:
            cells = validate_data(self, self._in_order(X), reset=reset, skip_check_array=True)
        else:
            if issparse(X) and X.ndim == 2:
                check_shape(*X.shape)  # before the zeros take memory
                X = X.toarray()
            cells = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
            if not _holds_text(cells):
                cells = check_array(cells, ensure_all_finite=self.missing == "error" or "allow-nan")
        return pd.DataFrame(cells).set_axis(self._names, axis="columns")

    def _in_order(self, X: pd.DataFrame) -> pd.DataFrame:
        """scikit-learn checks only names that are text. Plain 0, 1, 2... name nothing, and go by position."""
        known, given = self._column_labels, list(X.columns)
        if known is None or len(known) != len(given):
            return X
        if set(given) == set(known):
            return X[known]
        if list(range(len(known))) in (known, given):
            return X
        raise InputError(f"X has no column {next(x for x in known if x not in given)!r}, as in `fit`")


def _passed(tree: Tree, at: NDArray[np.intp]) -> csr_matrix:
    """Rows x nodes, for rows that end at these leaves."""
    parents = np.full(len(tree.nodes), -1)
    for position, node in enumerate(tree.nodes):
        if isinstance(node, Cut):
            parents[[node.left, node.right]] = position
    shape, rows, steps = (len(at), len(parents)), np.arange(len(at)), []
    while len(rows):
        steps.append((rows, at))
        rows, at = rows[at > 0], parents[at[at > 0]]
    passed = np.concatenate(steps, axis=1)
    return csr_matrix((np.ones(passed.shape[1], dtype=np.intp), passed), shape)


def _holds_text(cells: NDArray) -> bool:
    return cells.dtype.kind in "OU" and any(isinstance(cell, str) for cell in cells.flat)
