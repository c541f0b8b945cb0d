"""The estimators that choose their tree by cross-validation."""

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.estimator.base import TreeEstimator
from mintree.estimator.classifier import TreeClassifier
from mintree.estimator.regressor import TreeRegressor
from mintree.problem.goal import Goal
from mintree.problem.loss import Loss, Squared
from mintree.problem.problem import Problem
from mintree.selection.choice import Rule, with_least_leaves
from mintree.selection.folds import Split
from mintree.selection.frontier import Frontier
from mintree.selection.metrics import metric_named
from mintree.selection.search import frontier
from mintree.solving import registry


@dataclass(kw_only=True, eq=False, repr=False)
class _TunedEstimator(TreeEstimator):
    max_size: int = 8
    loss: str | type[Loss] | None = None
    min_samples_leaf: float | None = None
    cv: Any = 5
    scoring: str | None = None
    rule: Rule | None = None
    random_state: Any = 0

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose a size by cross-validation, and fit the tree of that size to all rows.

        Parameters
        ----------
        X, y, sample_weight
            As in `MinTreeClassifier.fit`.
        groups : array-like, optional
            The group of each row, for a splitter such as `GroupKFold`.

        Returns
        -------
        self

        Raises
        ------
        InputError
            A ValueError, for bad input or if a limit comes before any fold is finished.

        Warns
        -----
        ConvergenceWarning
            If the tree is not proven optimal, or some folds or sizes have no score.
        """
        data = self._training_data(X, y, sample_weight)
        loss = metric_named(self.scoring or "accuracy").loss if self.loss is None else self.loss
        goal = Goal(objective="errors", loss=self._checked_loss(loss), **self._constraints(data))
        seed, solver = self.random_state, registry.as_solver(self.solver)
        found = frontier(
            data,
            with_least_leaves(Problem(data, goal), solver) if self.min_samples_leaf is None else [goal],
            solver,
            self._limits,
            folds=self._folds(data, groups),
            seed=int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31),
            metric=self.scoring,
            rule=self.rule,
        )
        if found.interrupted:
            raise KeyboardInterrupt
        if (chosen := found.chosen) is None:
            raise InputError(str(found.shortfall))
        self._keep_model(chosen.tree)
        self.size_, self.best_score_ = chosen.size, found.candidates[chosen.goal, chosen.is_greedy].mean
        self.min_leaf_share_, self.greedy_ = chosen.goal.min_leaf_share or 0.0, chosen.is_greedy
        self.status_ = "optimal" if chosen.proven else "feasible"
        self.objective_, self.lower_bound_ = chosen.objective, chosen.lower_bound
        self.cv_results_ = _results(found)
        if shortfall := found.shortfall:
            warnings.warn(
                f"The cross-validation is incomplete: {shortfall}", ConvergenceWarning, stacklevel=2
            )
        if not (chosen.proven or chosen.is_greedy):
            self._warn_unproven(goal, chosen.stop)
        return self

    def _folds(self, data: Dataset, groups: ArrayLike | None) -> int | list[Split]:
        if len(data) == 1:
            raise InputError("cross-validation needs more than one sample")
        if self.cv is not None and not isinstance(self.cv, Integral):
            splits = check_cv(self.cv).split(data.values, data.labels, groups)
            rows = np.arange(len(data))
            return [(rows[train], rows[test]) for train, test in splits]
        if groups is not None:
            raise InputError("groups need a splitter that uses them, such as cv=GroupKFold()")
        return 5 if self.cv is None else int(self.cv)


@dataclass(kw_only=True, eq=False, repr=False)
class MinTreeClassifierCV(_TunedEstimator, TreeClassifier):
    """The best decision tree of the size that does best on held-out rows.

    It chooses as `mintree frontier` does. Asked for AUC, Brier score or log loss, it fits probability trees,
    and also chooses a least leaf, and the greedy tree where that scores better.

    Parameters
    ----------
    max_size : int, default=8
        Each size from 0 cuts to this is tried.
    loss : {"errors", "brier"}, optional
        What each tree minimises. By default it is "errors" for the two accuracies, and otherwise "brier".
    max_depth : int, optional
        The most cuts on one path.
    min_samples_leaf : int or float, optional
        The fewest training rows in a leaf, whatever their weights; or below 1, their share. By default it is
        1 under the loss "errors", and otherwise chosen.
    class_weight : "balanced" or dict, optional
        A factor for the weights of each class, in the fit and in the score.
    cv : int, splitter or iterable of (train, test), default=5
        A number deals the rows of each class evenly into that many folds.
    scoring : {"accuracy", "balanced_accuracy", "roc_auc", "neg_brier_score", "neg_log_loss"}, optional
        The score on held-out rows, which are weighted as in the fit. By default it is the accuracy, or under
        the loss "brier" that score.
    rule : {"one-se", "best"}, optional
        Choose the smallest size within one standard error of the best score, or with that score. By default
        it is the first under the loss "errors", and otherwise the second.
    random_state : int, RandomState or None, default=0
        Shuffles the rows, if `cv` is a number.
    time_limit : float, default=60
        Seconds for all sizes and folds together.
    solver, memory_limit, threads, keep, categorical, missing, na_values, case, dates
        As in `MinTreeClassifier`.
    thresholds, max_columns, monotonic_cst, group_categories
        As in `MinTreeClassifier`.

    Attributes
    ----------
    tree_ : Tree
        The tree of the chosen size, fitted to all rows.
    size_ : int
        The chosen size.
    min_leaf_share_ : float
        The chosen least share of the total weight in a leaf, or 0.
    greedy_ : bool
        Whether `tree_` is scikit-learn's greedy tree, because that scored better.
    best_score_ : float
        Its mean score on held-out rows.
    cv_results_ : dict of ndarray
        An entry for each size with a score, at the chosen least leaf: "size", "errors", "objective",
        "proven", "proven_folds", "score", "standard_error", "sklearn_score", "split0_score" and so on.
    status_ : {"optimal", "feasible"}
        Whether `tree_` is proven best for its size. If not, and it is not the greedy tree, `fit` warns.
    objective_, lower_bound_ : float
        The weight of the training errors, or the Brier sum, and the proven bound on it.
    feature_importances_, classes_, n_features_in_, feature_names_in_
        As in `MinTreeClassifier`.

    See Also
    --------
    MinTreeClassifier : The best tree for one goal.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> model = MinTreeClassifierCV(max_size=4).fit(*load_iris(return_X_y=True))
    >>> model.size_, model.status_
    (3, 'optimal')
    >>> model.cv_results_["errors"].tolist()
    [100, 50, 6, 3, 2]
    """


@dataclass(kw_only=True, eq=False, repr=False)
class MinTreeRegressorCV(_TunedEstimator, TreeRegressor):
    """The regression tree that does best on held-out rows.

    Cross-validation chooses its size, its least leaf, and between the optimal tree and the greedy one.

    Parameters
    ----------
    loss : str or subclass of Loss, default="squared"
        What a leaf predicts and costs.
    cv : int, splitter or iterable of (train, test), default=5
        A number deals the rows at random into that many folds.
    scoring : {"r2"}, default="r2"
        One less a fold's mean squared error over the variance of all rows.
    max_size, max_depth, min_samples_leaf, rule, random_state, time_limit
        As in `MinTreeClassifierCV` under the loss "brier".
    solver, memory_limit, threads, keep, categorical, missing, na_values, case, dates
        As in `MinTreeClassifier`.
    thresholds, max_columns, monotonic_cst, group_categories
        As in `MinTreeClassifier`.

    Attributes
    ----------
    tree_, size_, min_leaf_share_, greedy_, best_score_, cv_results_, status_
        As in `MinTreeClassifierCV`.
    objective_, lower_bound_, feature_importances_, n_features_in_, feature_names_in_
        As in `MinTreeRegressor`.

    See Also
    --------
    MinTreeRegressor : The best tree for one goal.

    Examples
    --------
    >>> X = [[x] for x in range(20)]
    >>> model = MinTreeRegressorCV(max_size=3).fit(X, [1.5] * 10 + [4.0] * 10)
    >>> model.size_, model.greedy_, model.predict([[3], [15]]).tolist()
    (1, False, [1.5, 4.0])
    """

    loss: str | type[Loss] = Squared.name
    scoring: str = "r2"


def _results(found: Frontier) -> dict[str, np.ndarray]:
    """Every score is the better the higher it is, as scikit-learn expects."""
    scored = [point for point in found.curve if point.goal in found.scores]
    facts = list(map(found.facts_of, scored))
    results = {
        name: np.array([one[name] for one in facts])
        for name in ("size", "errors", "objective", "proven", "proven_folds")
    }
    for name in ("score", "standard_error", "sklearn_score"):
        sign = found.metric.sign if name.endswith("score") else 1
        results[name] = sign * np.array([one[name] for one in facts], dtype=np.float64)
    by_fold = np.array([found.scores[point.goal].by_fold for point in scored]).T
    return results | {f"split{number}_score": scores for number, scores in enumerate(by_fold)}
