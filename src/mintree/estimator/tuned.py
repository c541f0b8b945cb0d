"""The classifier that chooses its size by cross-validation."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from mintree.api import Names
from mintree.data.dataset import Case, Dataset, DateOrder
from mintree.errors import InputError
from mintree.estimator.classifier import ClassWeight, TreeClassifier
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.reading.options import Missing
from mintree.selection.choice import DEFAULT_RULE, Rule
from mintree.selection.folds import Split
from mintree.selection.frontier import Frontier
from mintree.selection.search import frontier
from mintree.solving import registry
from mintree.solving.pipeline import as_solver
from mintree.solving.solver import Solver


class MinTreeClassifierCV(TreeClassifier):
    """The decision tree with the fewest errors, at the size that does best on held-out rows.

    It chooses as `mintree frontier` does.

    Parameters
    ----------
    max_size : int, default=8
        Each size from 0 cuts to this is tried.
    max_depth : int, optional
        The most cuts on one path.
    min_samples_leaf : int or float, default=1
        The fewest training rows in a leaf, whatever their weights; or below 1, their share.
    class_weight : "balanced" or dict, optional
        A factor for the weights of each class, in the fit and in the score.
    cv : int, splitter or iterable of (train, test), default=5
        A number deals the rows of each class evenly into that many folds.
    scoring : {"accuracy", "balanced_accuracy", "roc_auc"}, default="accuracy"
        The score on held-out rows, which are weighted as in the fit.
    rule : {"one-se", "best"}, default="one-se"
        Choose the smallest size within one standard error of the best score, or with that score.
    random_state : int, RandomState or None, default=0
        Shuffles the rows, if `cv` is a number.
    time_limit : float, default=60
        Seconds for all sizes and folds together.
    solver, memory_limit, threads, keep, categorical, missing, na_values, case, dates
        As in `MinTreeClassifier`.

    Attributes
    ----------
    tree_ : Tree
        The tree of the chosen size, fitted to all rows.
    size_ : int
        The chosen size.
    best_score_ : float
        Its mean score on held-out rows.
    cv_results_ : dict of ndarray
        An entry for each size with a score, under "size", "errors", "proven", "score", "standard_error",
        "sklearn_score", "split0_score" and so on. `pandas.DataFrame` takes it.
    status_ : {"optimal", "feasible"}
        Whether `tree_` is proven to have the fewest errors for its size. If not, `fit` warns.
    objective_, lower_bound_ : float
        The weight of the training errors, and the proven bound on it.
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

    def __init__(
        self,
        *,
        max_size: int = 8,
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        class_weight: ClassWeight = None,
        cv: Any = 5,
        scoring: str = "accuracy",
        rule: Rule = DEFAULT_RULE,
        random_state: Any = 0,
        solver: str | Solver = registry.DEFAULT,
        time_limit: float = Limits.seconds,
        memory_limit: float = Limits.memory_mb,
        threads: int = Limits.threads,
        keep: Names = (),
        categorical: Names = (),
        missing: Missing = "error",
        na_values: Names = (),
        case: Case | None = None,
        dates: DateOrder | None = None,
    ) -> None:
        self.max_size = max_size
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.class_weight = class_weight
        self.cv = cv
        self.scoring = scoring
        self.rule = rule
        self.random_state = random_state
        self.solver = solver
        self.time_limit = time_limit
        self.memory_limit = memory_limit
        self.threads = threads
        self.keep = keep
        self.categorical = categorical
        self.missing = missing
        self.na_values = na_values
        self.case = case
        self.dates = dates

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
        goal = Goal(
            objective="errors", max_size=self.max_size, max_depth=self.max_depth, **self._constraints(data)
        )
        seed = self.random_state
        found = frontier(
            data,
            [goal],
            as_solver(self.solver),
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
        self.size_, self.best_score_ = chosen.size, found.scores[chosen.goal].mean
        self.status_ = "optimal" if chosen.proven else "feasible"
        self.objective_, self.lower_bound_ = chosen.objective, chosen.lower_bound
        self.cv_results_ = _results(found)
        if shortfall := found.shortfall:
            warnings.warn(
                f"The cross-validation is incomplete: {shortfall}", ConvergenceWarning, stacklevel=2
            )
        if not chosen.proven:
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


def _results(found: Frontier) -> dict[str, np.ndarray]:
    points = [found.facts_of(point) for point in found.points if point.goal in found.scores]
    results = {name: np.array([point[name] for point in points]) for name in ("size", "errors", "proven")}
    for name in ("score", "standard_error", "sklearn_score"):
        results[name] = np.array([point[name] for point in points], dtype=np.float64)
    by_fold = np.array([score.by_fold for score in found.scores.values()]).T
    return results | {f"split{number}_score": scores for number, scores in enumerate(by_fold)}
