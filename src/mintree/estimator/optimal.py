"""The estimator that solves one goal."""

import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from mintree.api import as_solver
from mintree.data.dataset import DateOrder
from mintree.errors import InputError
from mintree.estimator.base import ClassWeight, TreeClassifier
from mintree.estimator.fallback import with_greedy_tree
from mintree.estimator.leaves import without_light_leaves
from mintree.frontier.canonical import as_asked, canonical, is_large
from mintree.frontier.noise import warn_of_noise
from mintree.problem.class_weight import row_weights
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits, watch
from mintree.problem.narrowing import narrowed
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.reading.options import Missing
from mintree.solving import registry
from mintree.solving.solver import Solver
from mintree.tree.check import Measures, wrong_rows
from mintree.tree.ensemble import trees_of
from mintree.tree.tree import Tree


class MinTreeClassifier(TreeClassifier):
    """A provably optimal decision tree: by default, the smallest that gets every training row right.

    Where a perfect tree is asked for, equal rows with different classes take the class of their majority.

    Parameters
    ----------
    solver : str or Solver
        `NAME` or `NAME:key=value,...`, as `mintree solvers` lists them.
    objective : {"size", "depth", "errors", "sparse", "regularized"}
        What to minimise. "errors" needs `max_size` or `max_depth`, and the last two need `lambda_`.
    max_size, max_depth, max_errors : int or None
        The most cuts, cuts on one path, and wrong training rows (for "size" and "depth"; None means 0).
    lambda_ : float or None
        "sparse" minimises errors / rows + lambda_ * cuts, and "regularized" errors / rows + lambda_ * depth.
    trees : int
        An odd number of trees that vote, with the fewest cuts in total; for two classes and a perfect fit.
    min_samples_leaf : int or float
        The fewest training rows in a leaf, whatever their weights; or below 1, their share.
    min_weight_fraction_leaf : float
        After the search, and no part of it: a cut with less than this share of the weight on one side goes.
    class_weight : "balanced", dict or None
        Multiplies `sample_weight`. Errors and rows are then sums of weights.
    time_limit, memory_limit, threads
        Seconds, megabytes and threads for one `fit`. At a limit, it keeps its best tree and warns.
    keep : column names
        The columns to cut on; by default all.
    categorical : column names
        Coded columns to treat as categories, as text columns always are. An array's are x0, x1 and so on.
    missing : {"error", "value"}
        Whether a missing value is refused, or is a value of its own.
    dates : {"dmy", "mdy", "ymd"} or None
        The order in dates that are text, such as 01/02/24.

    Attributes
    ----------
    tree_ : Tree; or with several trees, ensemble_ : Ensemble
    status_ : "optimal", or "feasible" if not proven best; docs/python.md explains "pruned" and "unknown"
    objective_, lower_bound_ : the objective that the search reached, and the proven bound on it
    feature_importances_ : each column's share of the fall in Gini impurity
    classes_, n_features_in_, feature_names_in_ : as in every scikit-learn classifier
    """

    status_: str
    objective_: float | None
    # Earlier pickles lack these.
    min_weight_fraction_leaf: float = 0.0
    trees: int = 1

    def __init__(
        self,
        *,
        solver: str | Solver = registry.DEFAULT,
        objective: str = "size",
        max_size: int | None = None,
        max_depth: int | None = None,
        max_errors: int | None = None,
        lambda_: float | None = None,
        trees: int = 1,
        min_samples_leaf: int = 1,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: ClassWeight = None,
        time_limit: float = Limits.seconds,
        memory_limit: float = Limits.memory_mb,
        threads: int = Limits.threads,
        keep: Iterable[str] | None = (),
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
        self.trees = trees
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.class_weight = class_weight
        self.time_limit = time_limit
        self.memory_limit = memory_limit
        self.threads = threads
        self.keep = keep
        self.categorical = categorical
        self.missing = missing
        self.dates = dates

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Raise InputError, a ValueError, if no tree meets the constraints or none is found in time."""
        data = self._training_data(X, y, sample_weight)
        if not (isinstance(share := self.min_weight_fraction_leaf, Real) and 0 <= share <= 0.5):
            raise InputError(f"min_weight_fraction_leaf must be from 0 to 0.5, not {share!r}")
        goal = Goal(
            objective=self.objective,
            max_size=self.max_size,
            max_depth=self.max_depth,
            max_errors=self.max_errors,
            lambda_=self.lambda_,
            trees=self.trees,
            **self._constraints(data),
        )
        if share and goal.trees > 1:
            raise InputError("min_weight_fraction_leaf prunes a single tree, so it does not go with trees")
        solver, asked, limits = as_solver(self.solver), Problem(data, goal), self._limits
        result = _fit(solver, asked, limits)
        if result.tree:
            self._adopt(result.tree, data, goal.class_weight)
        elif result.ensemble:
            self._adopt_ensemble(result.ensemble, data)
        else:
            raise InputError(_why_no_tree(result, goal))
        self.status_ = result.status
        self.objective_ = None if result.objective is None else as_asked(result.objective, asked)
        self.lower_bound_ = as_asked(result.lower_bound or 0, asked)
        if share and result.tree:
            self._prune(result.tree, asked)
        warn_of_noise(result.with_trees(trees_of(self._model)), goal)
        if cause := _cause(result):
            warnings.warn(f"{_shortfall(result, goal)}, but {cause}.", ConvergenceWarning, stacklevel=2)
        return self

    def _prune(self, tree: Tree, asked: Problem) -> None:
        data, goal = asked.data, asked.goal
        weights = row_weights(data, goal.class_weight)
        weights = np.ones(len(data)) if weights is None else weights
        pruned = without_light_leaves(
            tree, data.values, weights, self.min_weight_fraction_leaf * weights.sum()
        )
        if pruned.size < tree.size:
            pruned = self._adopt(pruned, data, goal.class_weight)
            errors = weights[wrong_rows(pruned, data)].sum()
            value = goal.value(Measures(pruned.size, pruned.depth, errors), weights.sum())
            self.status_, self.objective_ = "pruned", as_asked(float(value), asked)


_LEAST_SECONDS = 0.1
_LIMITS = {
    "timeout": "the time ran out; raise time_limit",
    "memory": "the memory ran out; raise memory_limit",
}


def _cause(result: Result) -> str:
    """Why there is no proof, if a limit is to blame."""
    return f"{result.message}; leave it out of X" if result.narrowed else _LIMITS.get(result.ended, "")


def _fit(solver: Solver, asked: Problem, limits: Limits) -> Result:
    deadline, goal = time.monotonic() + limits.seconds, asked.goal
    narrowing = narrowed(asked, limits.memory_bytes) if goal.is_perfect and goal.least_leaf == 1 else None
    problem, check_time = narrowing.problem if narrowing else asked, watch(deadline)
    with suppress(TimeoutError):
        problem = _overruled(problem, check_time) if goal.is_perfect else canonical(problem, solver)
    seconds = max(deadline - time.monotonic(), min(limits.seconds / 2, _LEAST_SECONDS))
    result = solver.solve(problem, replace(limits, seconds=seconds))
    if result.status == "unknown" and result.ended in _LIMITS:
        result = with_greedy_tree(result, problem)
    if narrowing and result.model:
        result = result.with_trees([narrowing.widened(tree) for tree in result.trees])
    if not (narrowing and narrowing.rare):
        return result
    # Rows that differ only in rare categories were overruled too, so the tree may not even be perfect.
    return replace(
        result,
        status="unknown" if result.objective is None else "feasible",
        lower_bound=float(narrowing.bounds(0, 0)[0]),
        message=str(narrowing),
        narrowed=narrowing.columns,
    )


def _overruled(problem: Problem, check_time: Callable[[], None]) -> Problem:
    """Equal rows take their heaviest class. Then only the distinct ones matter, and no weights."""
    searched, goal = problem.searched, problem.goal
    table = searched.compact.ranked(check_time)
    if is_large(problem) and not goal.has_weights and not table.unavoidable_errors:
        return problem
    overruled = replace(searched, labels=table.majority_labels)
    if goal.least_leaf == 1:
        overruled = replace(overruled.take(np.unique(table.groups, return_index=True)[1]), weights=None)
    return Problem(overruled, replace(goal, class_weight=None))


def _shortfall(result: Result, goal: Goal) -> str:
    if result.objective is None:
        return "The tree was grown on a sample, and may err. All rows should have been used"
    return (
        f"The {goal.sought} is not proven optimal: its objective is {result.objective:g}, and the lower "
        f"bound {result.lower_bound:g}"
    )


def _why_no_tree(result: Result, goal: Goal) -> str:
    if result.status == "infeasible" and goal.trees > 1:
        return f"{result.message}; raise max_size, which limits the cuts of all the trees together"
    if result.status == "infeasible":
        return (
            f"{result.message}; for the most accurate tree of a given size or depth, use objective='errors'"
        )
    cause = _cause(result) or result.message or "it is not exact; use another solver"
    return f"{result.solver} found no {goal.sought} within the constraints: {cause}"
