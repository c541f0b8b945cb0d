"""What every estimator does, whatever it predicts: read X as scikit-learn expects, and find rows' leaves."""

import warnings
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix, hstack, issparse
from sklearn.base import BaseEstimator, is_regressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from mintree.api import Names, reading_settings
from mintree.data.dataset import Case, Dataset, DateOrder
from mintree.data.limits import check_shape
from mintree.errors import InputError
from mintree.estimator.gaps import route_unseen_gaps
from mintree.estimator.monotone import monotone_text
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.loss import Loss, loss_named
from mintree.problem.rules import ColumnRule
from mintree.reading.frames import to_dataset
from mintree.reading.options import EstimatorOptions, Missing
from mintree.reading.typed.tables import as_pandas
from mintree.solving import registry
from mintree.solving.advice import Stop, explain
from mintree.solving.solver import Solver
from mintree.tree.ensemble import Ensemble, Model, trees_of
from mintree.tree.shares import importances
from mintree.tree.tree import Cut, Tree


@dataclass(kw_only=True, eq=False, repr=False)
class TreeEstimator(BaseEstimator):
    """The fields are the constructor's keywords. Their defaults also serve the pickles that lack them."""

    solver: str | Solver = registry.DEFAULT
    max_size: int | None = None
    max_depth: int | None = None
    min_samples_leaf: float | None = 1
    time_limit: float = Limits.seconds
    memory_limit: float = Limits.memory_mb
    threads: int = Limits.threads
    keep: Names = ()
    categorical: Names = ()
    missing: Missing = "error"
    na_values: Names = ()
    case: Case | None = None
    dates: DateOrder | None = None
    thresholds: ColumnRule = None
    max_columns: int | None = None
    monotonic_cst: Any = None
    group_categories: bool = False
    _monotone: str | None = field(default=None, init=False)  # the rule of the last fit
    _column_labels: list[Any] | None = field(default=None, init=False)  # a frame's, if they are not text

    def apply(self, X: ArrayLike) -> NDArray[np.intp]:
        """Find the leaf that each row reaches.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            Rows with the columns that `fit` was given.

        Returns
        -------
        ndarray of shape (rows,), or (rows, trees) with several trees
            Positions in `tree_.nodes`.
        """
        values = self._values(X)
        if isinstance(model := self._model, Ensemble):
            return np.column_stack([tree.apply(values) for tree in model.trees])
        return model.apply(values)

    def decision_path(self, X: ArrayLike) -> csr_matrix:
        """Find the nodes that each row passes.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            Rows with the columns that `fit` was given.

        Returns
        -------
        sparse matrix of shape (rows, nodes)
            A 1 for each node of `tree_.nodes` on the row's path. With several trees, the nodes of each
            follow those of the one before.
        """
        values = self._values(X)
        return hstack([_paths(tree, tree.apply(values)) for tree in trees_of(self._model)], format="csr")

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the fall in Gini impurity or squared error; with several trees, the mean."""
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
        labels = self._targets(y)
        settings = {one.name: getattr(self, one.name) for one in fields(self)}
        reading = EstimatorOptions(**reading_settings(settings), numeric_target=is_regressor(self))
        frame = self._frame(X, reset=True)
        self._monotone = monotone_text(self.monotonic_cst, self._names)
        return to_dataset(frame, labels, reading, sample_weight=sample_weight)

    def _targets(self, y: ArrayLike) -> NDArray:
        return validate_data(self, y=y)

    def _constraints(self, data: Dataset) -> dict[str, Any]:
        """The keywords of a Goal that all estimators have, some under scikit-learn's names."""
        names = "max_size", "max_depth", "thresholds", "max_columns", "group_categories"
        same = {name: getattr(self, name) for name in names}
        return same | {"min_leaf": self._min_leaf(data), "monotone": self._monotone}

    def _checked_loss(self, loss: str | type[Loss]) -> str:
        name = getattr(loss, "name", str(loss))
        if (is_numeric := loss_named(name).has_numeric_target) != is_regressor(self):
            use = "numbers; use MinTreeRegressor" if is_numeric else "classes; use MinTreeClassifier"
            raise InputError(f"the loss {name} predicts {use} or its CV form")
        return name

    def _min_leaf(self, data: Dataset) -> int | None:
        least = 1 if self.min_samples_leaf is None else self.min_samples_leaf
        if isinstance(least, float) and 0 < least < 1:
            least = int(np.ceil(least * len(data)))
        if isinstance(least, bool) or not isinstance(least, int | np.integer) or least < 1:
            raise InputError(f"min_samples_leaf must be 1 or more rows, or a share below 1, not {least!r}")
        return None if least == 1 else int(least)

    def _keep_model(self, model: Model) -> None:
        if self.missing == "value":
            model = route_unseen_gaps(model, always_left=bool(self._monotone))
        if isinstance(model, Ensemble):
            self.ensemble_: Ensemble = model
        else:
            self.tree_: Tree = model

    def _warn_unproven(self, goal: Goal, stop: Stop) -> None:
        if self.objective_ is None:
            fault = f"The {goal.model_noun} was grown on a sample of the rows, and may get others wrong."
        else:
            gap = f"its objective is {self.objective_:g}, and the lower bound {self.lower_bound_:g}"
            fault = f"The {goal.model_noun} is not proven optimal: {gap}."
        warnings.warn(f"{fault} {explain([stop], self._limits)}", ConvergenceWarning, stacklevel=3)

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """`X` under the column names of `fit`, since scikit-learn matches columns by position."""
        is_frame = isinstance(X := as_pandas(X), pd.DataFrame)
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


def _paths(tree: Tree, at: NDArray[np.intp]) -> csr_matrix:
    """The matrix of `decision_path`, for rows that end at the leaves `at`."""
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
