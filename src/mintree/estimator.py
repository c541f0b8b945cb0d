"""The scikit-learn face."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mintree.api import as_solver, column_names
from mintree.data.dataset import Dataset
from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.reading.frames import encode, to_dataset
from mintree.reading.options import DateOrder, Missing, ReadOptions
from mintree.solving import registry
from mintree.solving.greedy import greedy_tree
from mintree.solving.run import Run
from mintree.solving.solver import Solver
from mintree.tree.exports import row_counts
from mintree.tree.tree import Cut, Leaf, Tree


class MinTreeClassifier(ClassifierMixin, BaseEstimator):
    """A provably optimal decision tree: by default, the smallest that gets every training row right.

    Where a perfect tree is asked for, equal rows with different classes take the class of their majority.

    Parameters
    ----------
    solver : str or Solver
        `NAME` or `NAME:key=value,...`, as `mintree solvers` lists them.
    objective : {"size", "depth", "errors", "regularized"}
        What to minimise. "errors" needs `max_size` or `max_depth`, and "regularized" needs `lambda_`.
    max_size, max_depth, max_errors : int or None
        The most cuts, cuts on one path, and wrong training rows (for "size" and "depth"; None means 0).
    lambda_ : float or None
        "regularized" minimises lambda_ * depth + errors / rows.
    time_limit, memory_limit, threads
        Seconds, megabytes and threads for one `fit`. At a limit, it keeps its best tree and warns.
    categorical : column names
        Coded columns to treat as categories, as text columns always are. An array's are x0, x1 and so on.
    missing : {"error", "value"}
        Whether a missing value is refused, or is a value of its own.
    dates : {"dmy", "mdy", "ymd"} or None
        The order in dates that are text, such as 01/02/24.

    Attributes
    ----------
    tree_ : Tree
    status_ : "optimal", or "feasible" if the tree is not proven best
    objective_, lower_bound_ : the objective that the search reached, and the proven bound on it
    classes_, n_features_in_, feature_names_in_ : as in every scikit-learn classifier
    """

    dates: DateOrder | None = None  # for pickles without it

    def __init__(
        self,
        *,
        solver: str | Solver = registry.DEFAULT,
        objective: str = "size",
        max_size: int | None = None,
        max_depth: int | None = None,
        max_errors: int | None = None,
        lambda_: float | None = None,
        time_limit: float = Limits.seconds,
        memory_limit: float = Limits.memory_mb,
        threads: int = Limits.threads,
        categorical: Iterable[str] | None = (),
        missing: Missing = "error",
        dates: DateOrder | None = None,
    ) -> None:
        self.solver = solver
        self.objective = objective
        self.max_size = max_size
        self.max_depth = max_depth
        self.max_errors = max_errors
        self.lambda_ = lambda_
        self.time_limit = time_limit
        self.memory_limit = memory_limit
        self.threads = threads
        self.categorical = categorical
        self.missing = missing
        self.dates = dates

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Raise InputError, a ValueError, if no tree meets the constraints or none is found in time."""
        self.__dict__.pop("tree_", None)  # a failed fit must not leave the old tree beside new columns
        goal = Goal(
            objective=self.objective,
            max_size=self.max_size,
            max_depth=self.max_depth,
            max_errors=self.max_errors,
            lambda_=self.lambda_,
        )
        limits = Limits(seconds=self.time_limit, memory_mb=self.memory_limit, threads=self.threads)
        data = self._training_data(X, y)
        asked = replace(data, labels=data.table.majority_labels) if goal.is_perfect else data
        result = _solve(as_solver(self.solver), Problem(asked, goal), limits)
        if result.tree is None:
            raise InputError(_why_no_tree(result))
        tree = _recount(result.tree, data)
        self.tree_ = _route_unseen_gaps(tree) if self.missing == "value" else tree
        self.status_, self.objective_, self.lower_bound_ = result.status, result.objective, result.lower_bound
        if result.ended in _LIMITS:
            warnings.warn(
                f"The tree is not proven optimal: its objective is {result.objective:g}, and the lower "
                f"bound {result.lower_bound:g}, but {_LIMITS[result.ended]}.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """For each row, the shares of `classes_` among the training rows in its leaf."""
        check_is_fitted(self)
        tree = self.tree_
        values = encode(
            self._frame(X, reset=False), tree.features, needed=tree.used_features, reading=tree.reading
        )
        leaves = self.tree_.apply(values)
        nothing = (0,) * len(self.classes_)
        counts = np.array([node.counts if isinstance(node, Leaf) else nothing for node in self.tree_.nodes])
        return counts[leaves] / counts[leaves].sum(axis=1, keepdims=True)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")  # scikit-learn's own guess would take `lambda_` for a fitted value

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "value"
        return tags

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> Dataset:
        if self.missing not in ("error", "value"):
            raise InputError(f"missing must be 'error' or 'value', not {self.missing!r}")
        labels = validate_data(self, y=y)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        reading = ReadOptions(
            categorical=column_names(self.categorical), missing=self.missing, dates=self.dates
        )
        return to_dataset(self._frame(X, reset=True), labels, reading)

    def _frame(self, X: ArrayLike, *, reset: bool) -> pd.DataFrame:
        """`X` under the column names of `fit`, since scikit-learn matches columns by position."""
        if isinstance(X, pd.DataFrame):
            cells = validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            cells = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
            if not _holds_text(cells):
                cells = check_array(cells, ensure_all_finite=self.missing == "error" or "allow-nan")
        unnamed = [f"x{column}" for column in range(self.n_features_in_)]
        return pd.DataFrame(cells).set_axis(getattr(self, "feature_names_in_", unnamed), axis="columns")


_LIMITS = {
    "timeout": "the time ran out; raise time_limit",
    "memory": "the memory ran out; raise memory_limit",
}


def _solve(solver: Solver, problem: Problem, limits: Limits) -> Result:
    """If a limit comes before the solver's first tree, a greedy tree is better than a failed fit."""
    result = solver.solve(problem, limits)
    if result.status != "unknown" or result.ended not in _LIMITS:
        return result
    run = Run(result.solver, problem, limits, None)
    run.prove(result.lower_bound or 0)
    run.offer(greedy_tree(run.table, run.goal))
    return run.result(result.ended)


def _why_no_tree(result: Result) -> str:
    if result.status == "infeasible":
        return (
            f"{result.message}; for the most accurate tree of a given size or depth, use objective='errors'"
        )
    cause = _LIMITS.get(result.ended, "it is not exact; use another solver")
    return f"{result.solver} found no tree within the constraints: {cause}"


def _holds_text(cells: NDArray) -> bool:
    return cells.dtype.kind in "OU" and any(isinstance(cell, str) for cell in cells.flat)


def _recount(tree: Tree, data: Dataset) -> Tree:
    """Leaves count the classes as they were given, overruled or not, and predict the commonest."""
    counts = np.zeros((len(tree.nodes), len(data.classes)), dtype=np.int64)
    np.add.at(counts, (tree.apply(data.values), data.labels), 1)
    nodes = (
        Leaf(int(here.argmax()), tuple(here.tolist())) if isinstance(node, Leaf) else node
        for node, here in zip(tree.nodes, counts, strict=True)
    )
    return replace(tree, nodes=tuple(nodes))


def _route_unseen_gaps(tree: Tree) -> Tree:
    """A column that was full in one fold has gaps in the next: cuts send those to their larger side."""
    places = {feature: place for place, feature in enumerate(tree.features)}
    rows, nodes = row_counts(tree), list(tree.nodes)
    for position, cut in enumerate(tree.nodes):
        if not isinstance(cut, Cut):
            continue
        feature = tree.features[cut.feature]
        if feature.kind == "category":
            places.setdefault(replace(feature, category=""), len(places))
        elif feature.missing is None:
            routed = replace(feature, missing="left" if rows[cut.left] >= rows[cut.right] else "right")
            nodes[position] = cut._replace(feature=places.setdefault(routed, len(places)))
    return replace(tree, nodes=tuple(nodes), features=tuple(places))
