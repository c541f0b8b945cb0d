"""The estimators that find the best tree for one goal."""

import time
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

from numpy.typing import ArrayLike

from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.estimator.base import TreeEstimator
from mintree.estimator.classifier import TreeClassifier
from mintree.estimator.default_goal import goal_for
from mintree.estimator.regressor import TreeRegressor
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.loss import Errors, Loss, Squared
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.solving import registry
from mintree.solving.advice import Stop, explain, warn_of_noise
from mintree.solving.pipeline import Pipeline
from mintree.solving.solver import Solver, accepts

_PICKLE_FORMAT = 2  # in the first, which has no number, `objective` was "size" unless it was named


@dataclass(kw_only=True, eq=False, repr=False)
class _OptimalEstimator(TreeEstimator):
    objective: str | None = None
    loss: str | type[Loss] = Errors.name
    lambda_: float | None = None
    min_weight_fraction_leaf: float = 0.0

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Search for the best tree.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            The features. A frame of any library keeps its types, and text columns are categories.
        y : array-like
            The class of each row, or for a regressor its number.
        sample_weight : array-like, optional
            A weight of 0 or more for each row. Errors and rows are then sums of weights.

        Returns
        -------
        self

        Raises
        ------
        InputError
            A ValueError, for bad input or if no tree within the constraints is found.

        Warns
        -----
        ConvergenceWarning
            If a limit comes before the proof.
        """
        data = self._training_data(X, y, sample_weight)
        solver, limits = registry.as_solver(self.solver), self._limits
        problem = Problem(data, self._goal(data, solver))
        goal, deadline = problem.goal, time.monotonic() + limits.seconds
        pipeline = Pipeline(problem, solver, limits, deadline)
        result = pipeline.solve()
        if result.model is None:
            raise InputError(_why_no_tree(result, goal, limits))
        self.status_, self.objective_, self.lower_bound_ = result.status, result.objective, result.lower_bound
        self._keep_model(result.model)

        is_most_accurate = self.objective is None and goal.counts_errors and goal.has_default_loss
        if is_most_accurate and result.objective == pipeline.unavoidable_cost:
            # The limits are loose enough for a perfect tree, so the time left goes to finding the smallest.
            goal = replace(goal, objective="size", max_size=result.size)
            if accepts(solver, goal) and time.monotonic() < deadline:
                smallest = Pipeline(Problem(data, goal), solver, limits, deadline).solve()
                if smallest.tree and smallest.objective is not None and not smallest.narrowed:
                    self._keep_model(smallest.tree)
                    warn_of_noise(smallest, goal)
            return self
        warn_of_noise(result, goal)
        # Whoever names a heuristic expects no proof from it.
        if result.status != "optimal" and (solver.exact or result.narrowed or result.ended != "finished"):
            self._warn_unproven(goal, Stop.of(result))
        return self

    def _goal(self, data: Dataset, solver: Solver) -> Goal:
        if not (isinstance(share := self.min_weight_fraction_leaf, Real) and 0 <= share <= 0.5):
            raise InputError(f"min_weight_fraction_leaf must be from 0 to 0.5, not {share!r}")
        # The regressor has neither of these two.
        settings = {"max_errors": getattr(self, "max_errors", None), "trees": getattr(self, "trees", 1)}
        if share and settings["trees"] != 1:
            raise InputError("min_weight_fraction_leaf is for a single tree, so it does not go with trees")
        settings |= self._constraints(data) | {"min_leaf_share": share or None, "lambda_": self.lambda_}
        settings["loss"] = self._checked_loss(self.loss)
        return goal_for(self.objective, settings, len(data), solver)


@dataclass(kw_only=True, eq=False, repr=False)
class MinTreeClassifier(_OptimalEstimator, TreeClassifier):
    """A provably optimal decision tree.

    By default it is the smallest tree that gets every training row right, where equal rows with different
    classes take the class of their majority. Given a limit on its size, depth or leaves, it is the most
    accurate tree within that limit.

    Parameters
    ----------
    solver : str or Solver, default="cores"
        `NAME` or `NAME:key=value,...`, as `mintree solvers` lists them, or an instance.
    objective : {"size", "depth", "errors", "sparse", "regularized"}, optional
        What to minimise. "errors" needs a limit on the size, depth or leaves, and the last two need
        `lambda_`. By default it is "errors" if there is such a limit, and otherwise "size". It is also "size"
        with `max_errors`, with `trees`, and for a solver that cannot minimise errors.
    loss : {"errors", "brier"}, default="errors"
        "brier" fits the probabilities, as a risk score needs: the Brier score takes the place of the errors.
        Without any limit on the size, depth or leaves, the depth is then at most 3.
    max_size : int, optional
        The most cuts. It is scikit-learn's `max_leaf_nodes` less one.
    max_depth : int, optional
        The most cuts on one path.
    max_errors : int, optional
        For "size" and "depth": the most training rows that the tree may get wrong, by default 0.
    lambda_ : float, optional
        The price of a cut or a level: "sparse" minimises ``errors / rows + lambda_ * cuts``, and
        "regularized" minimises ``errors / rows + lambda_ * depth``.
    trees : int, default=1
        An odd number of trees that vote, with the fewest cuts in total. It needs two classes and "size".
    min_samples_leaf : int or float, default=1
        The fewest training rows in a leaf, whatever their weights; or below 1, their share.
    min_weight_fraction_leaf : float, default=0
        The least share of the total weight in a leaf, from 0 to 0.5.
    class_weight : "balanced" or dict, optional
        A factor for the weights of each class. "balanced" gives all classes the same total weight.
    time_limit : float, default=60
        Seconds for one `fit`. At any limit, it keeps its best tree and warns.
    memory_limit : float, default=4096
        The megabytes that the search may add to the table as it was read.
    threads : int, default=1
        The most threads that the solver may use.
    keep : str or iterable of str, optional
        The columns to cut on; by default all. The columns of an array are named x0, x1 and so on.
    categorical : str or iterable of str, optional
        Columns of numbers that are codes for categories. Text columns are always categories.
    missing : {"error", "value"}, default="error"
        Whether a missing value is refused, or is a value of its own.
    na_values : str, number or iterable of those, optional
        Further values in X that mean "missing", such as -9.
    case : {"fold", "keep"}, optional
        Whether spellings in X that differ in letter case are one value. By default those of a plain word
        are, such as Yes and yes, with a warning. Each distinct value of y is always a class of its own.
    dates : {"dmy", "mdy", "ymd"}, optional
        The order of day, month and year in dates that are text, such as 01/02/24.
    thresholds : dict, optional
        For some columns, the only thresholds at which they may be cut, such as {"age": [30, 50]}.
    max_columns : int, optional
        The most columns that the tree may cut on. With this or `monotonic_cst`, the default objective is
        "errors", and without any limit on the size, depth or leaves, the depth is at most 3.
    monotonic_cst : array-like of shape (n_features,) or dict, optional
        For each column, or by name: 1 if the prediction must never fall as that column alone rises, -1 if it
        must never rise, or 0. A classifier needs two classes, and the probability is that of the second.
    group_categories : bool, default=False
        Whether a cut parts a column's categories in two, in the order of their training rate or mean.

    Attributes
    ----------
    tree_ : Tree
        The fitted tree, which can print, draw, export and save itself.
    ensemble_ : Ensemble
        Takes the place of `tree_` if `trees` is above 1.
    status_ : {"optimal", "feasible", "unknown"}
        "feasible" is not proven best. "unknown" is a tree that a limit left to be grown on a sample.
    objective_ : float or None
        The objective that the search reached: the cuts, the errors or the Brier sum, for example. None if
        the status is "unknown".
    lower_bound_ : float
        The proven bound on the objective.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the fall in weighted Gini impurity. Its categories count together.
    classes_ : ndarray
        The classes, in the order of the columns of `predict_proba`.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of str
        The names of those columns, if X has names that are text.

    See Also
    --------
    MinTreeClassifierCV : Chooses the size by cross-validation, as noisy data needs.

    Notes
    -----
    If the most accurate tree within a limit is perfect, the time left goes to finding the smallest such tree.

    Where equal rows take the class of their weighted majority, a tie goes to the first class.
    `predict_proba` still gives the shares of the classes as they were given.

    Whole-number weights equal repeated rows, and a weight of 0 a removed row, unless `min_samples_leaf`
    counts them. Up to a million cells, rows are sorted and merged first, so a search that finishes quickly
    gives the same tree in any order of the rows.

    With ``missing="value"``, a missing value in a column that had none in training goes to the side of a cut
    with more training rows. In a column of categories, it is none of them.

    If the solver has no tree at a limit, `fit` spends 0.4 seconds more on a greedy one. If that is too
    little, or the table has no room in the memory limit, it grows one on a sample, which may err.

    Some tables of scikit-learn's ``check_estimator`` have random classes, which are too hard to prove. A low
    `time_limit` saves waiting for them.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = MinTreeClassifier().fit(X, y)
    >>> model.status_, model.tree_.size, model.score(X, y)
    ('optimal', 7, 1.0)
    >>> MinTreeClassifier(max_depth=2).fit(X, y).score(X, y)
    0.96
    """

    max_errors: int | None = None
    trees: int = 1

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_format": _PICKLE_FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({name: value for name, value in state.items() if name != "_format"})
        if "_format" not in state and self.objective == "size":
            # It becomes the default again wherever the default means the same.
            limits = self.max_size, self.max_depth, self.min_samples_leaf, self.min_weight_fraction_leaf
            self.objective = None if limits == (None, None, 1, 0) else "size"


@dataclass(kw_only=True, eq=False, repr=False)
class MinTreeRegressor(_OptimalEstimator, TreeRegressor):
    """The regression tree with provably the least squared error.

    Without any limit on its size, depth or leaves, its depth is at most 3.

    Parameters
    ----------
    objective : {"errors", "sparse"}, optional
        "errors", the default, minimises the squared error. "sparse" minimises 1 - R² + `lambda_` * cuts.
    loss : str or subclass of Loss, default="squared"
        What a leaf predicts and costs.
    solver, max_size, max_depth, lambda_, min_samples_leaf, min_weight_fraction_leaf
        As in `MinTreeClassifier`.
    time_limit, memory_limit, threads, keep, categorical, missing, na_values, case, dates
        As in `MinTreeClassifier`.
    thresholds, max_columns, monotonic_cst, group_categories
        As in `MinTreeClassifier`.

    Attributes
    ----------
    tree_ : Tree
        The fitted tree, whose leaves are numbers.
    objective_, lower_bound_ : float
        The weighted sum of squared errors, or the value under "sparse"; and the proven bound on it.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the fall in squared error.
    status_, n_features_in_, feature_names_in_
        As in `MinTreeClassifier`.

    See Also
    --------
    MinTreeRegressorCV : Chooses the size by cross-validation, as noisy data needs.

    Examples
    --------
    >>> model = MinTreeRegressor(max_size=1).fit([[0], [1], [2]], [1.0, 2.0, 9.0])
    >>> model.status_, model.objective_, model.predict([[0.5]]).tolist()
    ('optimal', 0.5, [1.5])
    """

    loss: str | type[Loss] = Squared.name


def _why_no_tree(result: Result, goal: Goal, limits: Limits) -> str:
    if result.status != "infeasible":
        cause = explain([Stop.of(result)], limits)
        return f"{result.solver} found no {goal.model_noun} within the constraints. {cause}"
    if goal.trees > 1:
        return f"{result.message}; raise max_size, which limits the cuts of all the trees together"
    if goal.counts_errors:
        return f"{result.message}; lower min_samples_leaf"
    return f"{result.message}; for the most accurate tree within the limits, use objective='errors'"
