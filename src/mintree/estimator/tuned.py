"""The estimator that chooses its size by cross-validation."""

import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from mintree.api import as_solver
from mintree.data.dataset import Dataset, DateOrder
from mintree.errors import InputError
from mintree.estimator.base import ClassWeight, TreeClassifier
from mintree.frontier.choice import DEFAULT_RULE, Rule
from mintree.frontier.folds import Split
from mintree.frontier.points import goal_for
from mintree.frontier.study import FrontierStudy, study_frontier
from mintree.problem.limits import Limits
from mintree.reading.options import Missing
from mintree.solving import registry
from mintree.solving.solver import Solver


class MinTreeClassifierCV(TreeClassifier):
    """The tree with the fewest errors, at the size that does best on held-out rows: `mintree frontier`.

    Parameters
    ----------
    max_size : int
        Each size from 0 cuts to this is tried.
    cv : int, splitter or iterable of (train, test)
        A number deals the rows of each class evenly into that many folds, shuffled by `random_state`.
    scoring : {"accuracy", "balanced_accuracy", "roc_auc"}
        It weighs rows by `sample_weight` and `class_weight`, as the fit does.
    rule : {"best", "one-se"}
        The smallest size with the best score, or within one standard error of it.
    time_limit : float
        Seconds for all sizes and folds together.
    the others
        As in MinTreeClassifier.

    Attributes
    ----------
    size_, best_score_ : the chosen size, and its held-out score
    cv_results_ : dict of arrays with an entry for each size, for `pandas.DataFrame`
    tree_, status_, objective_, lower_bound_, feature_importances_ : as in MinTreeClassifier, for that size
    classes_, n_features_in_, feature_names_in_ : as in every scikit-learn classifier
    """

    def __init__(
        self,
        *,
        max_size: int = 8,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        class_weight: ClassWeight = None,
        cv: Any = 5,
        scoring: str = "accuracy",
        rule: Rule = DEFAULT_RULE,
        random_state: Any = 0,
        solver: str | Solver = registry.DEFAULT,
        time_limit: float = Limits.seconds,
        memory_limit: float = Limits.memory_mb,
        threads: int = Limits.threads,
        keep: Iterable[str] | None = (),
        categorical: Iterable[str] | None = (),
        missing: Missing = "error",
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
        self.dates = dates

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """`groups` go to the splitter. Raise InputError, a ValueError, if no fold is finished in time."""
        data = self._training_data(X, y, sample_weight)
        goal = goal_for(self.max_size, max_depth=self.max_depth, **self._constraints(data))
        seed = self.random_state
        study = study_frontier(
            data,
            goal,
            as_solver(self.solver),
            self._limits,
            folds=self._folds(data, groups),
            seed=int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31),
            metric=self.scoring,
            rule=self.rule,
        )
        if study.interrupted:
            raise KeyboardInterrupt
        if (chosen := study.chosen) is None:
            raise InputError(f"a limit came first, so {study.shortfall}; raise time_limit")
        self._adopt(chosen.tree, data, goal.class_weight)
        self.size_, self.best_score_ = chosen.size, study.scores[chosen.size].mean
        self.status_ = "optimal" if chosen.proven else "feasible"
        self.objective_, self.lower_bound_ = chosen.objective, chosen.lower_bound
        self.cv_results_ = _results(study)
        if study.shortfall:
            message = f"A limit came first, so {study.shortfall}; raise time_limit."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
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


def _results(study: FrontierStudy) -> dict[str, np.ndarray]:
    points = study.to_dict()["points"][: len(study.scores)]
    results = {name: np.array([point[name] for point in points]) for name in ("size", "errors", "proven")}
    for name in ("score", "standard_error", "sklearn_score"):
        results[name] = np.array([point[name] for point in points], dtype=np.float64)
    by_fold = np.array([score.by_fold for score in study.scores]).T
    return results | {f"split{number}_score": scores for number, scores in enumerate(by_fold)}
