"""`mintree.solve` and `mintree.alternatives`: the commands of the same names, for arrays and DataFrames."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from numpy.typing import ArrayLike

from mintree.data.dataset import Case, DateOrder
from mintree.problem.goal import Goal, default_objective
from mintree.problem.limits import Limits
from mintree.problem.loss import Errors, Loss
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.problem.rules import ColumnRule
from mintree.reading.frames import to_dataset
from mintree.reading.options import Conflicts, Missing, ReadOptions
from mintree.solving import registry
from mintree.solving.advice import warn_of_noise
from mintree.solving.alternatives import Alternatives
from mintree.solving.alternatives.request import Request
from mintree.solving.pipeline import Pipeline
from mintree.solving.run import OnProgress
from mintree.solving.solver import Solver

Names = str | float | Iterable[str | float] | None  # of columns or cells: one, several or none


def solve(
    X: ArrayLike,
    y: ArrayLike,
    *,
    solver: str | Solver = registry.DEFAULT,
    objective: str | None = None,
    loss: str | type[Loss] = Errors.name,
    max_size: int | None = None,
    max_depth: int | None = None,
    max_errors: int | None = None,
    lambda_: float | None = None,
    sample_weight: ArrayLike | None = None,
    class_weight: str | Mapping[Any, float] | None = None,
    min_leaf: int | None = None,
    min_leaf_share: float | None = None,
    thresholds: ColumnRule = None,
    max_columns: int | None = None,
    monotone: ColumnRule = None,
    group_categories: bool = False,
    trees: int = 1,
    certify: bool = False,
    time_limit: float = Limits.seconds,
    memory_limit: float = Limits.memory_mb,
    threads: int = Limits.threads,
    keep: Names = (),
    categorical: Names = (),
    missing: Missing = "error",
    na_values: Names = (),
    case: Case | None = None,
    conflicts: Conflicts = "keep",
    dates: DateOrder | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Find the best decision tree for a table: by default, the smallest that gets every row right.

    Parameters
    ----------
    X : DataFrame, array, list of rows or sparse matrix
        The features. A frame of any library keeps its types, and text columns are categories. The columns
        of an array are named x0, x1 and so on.
    y : array-like
        The class of each row, or under the loss "squared" its number.
    solver : str or Solver, default="cores"
        `NAME` or `NAME:key=value,...`, as `mintree solvers` lists them, or an instance.
    objective : {"size", "depth", "errors", "sparse", "regularized"}, optional
        What to minimise. "errors" needs `max_size` or `max_depth`, and the last two need `lambda_`.
        By default it is "size", and with another `loss` "errors".
    loss : {"errors", "squared", "brier"} or subclass of Loss, default="errors"
        What a leaf predicts and costs: a class, a mean, or probabilities. Your own loss can also be named as
        `package.module.Class`; y then holds numbers.
    max_size : int, optional
        The most cuts in the tree, which is one less than its leaves.
    max_depth : int, optional
        The most cuts on one path.
    max_errors : int, optional
        For "size" and "depth": the most rows that the tree may get wrong, by default 0.
    lambda_ : float, optional
        The price of a cut or a level: "sparse" minimises ``errors / rows + lambda_ * cuts``, and
        "regularized" minimises ``errors / rows + lambda_ * depth``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. Errors and rows are then sums of weights.
    class_weight : "balanced" or dict, optional
        A factor for the weights of each class. "balanced" gives all classes the same total weight.
    min_leaf : int, optional
        The fewest rows in a leaf, whatever their weights.
    min_leaf_share : float, optional
        The least share of the total weight in a leaf.
    thresholds : dict, optional
        For some columns, the only thresholds at which they may be cut, such as {"age": [30, 50]}.
    max_columns : int, optional
        The most columns that the tree may cut on.
    monotone : dict, optional
        For some columns, "+" if the prediction must never fall as that column alone rises, or "-" if it must
        never rise. It needs a numeric target, or two classes, of which the later in sorted order is higher.
    group_categories : bool, default=False
        Whether a cut parts a column's categories in two, in the order of their training rate or mean.
    trees : int, default=1
        An odd number of trees that vote, with the fewest cuts in total. It needs two classes and "size".
    certify : bool, default=False
        Whether to put a proof for `mintree verify` in `Result.certificate`. It needs a perfect tree.
    time_limit : float, default=60
        Seconds. At any limit, the result has the best tree so far and a proven bound.
    memory_limit : float, default=4096
        The megabytes that the search may add to the table as it was read.
    threads : int, default=1
        The most threads that the solver may use.
    keep : str or iterable of str, optional
        The columns to cut on; by default all.
    categorical : str or iterable of str, optional
        Columns of numbers that are codes for categories.
    missing : {"error", "drop", "value"}, default="error"
        Whether a missing value is refused, drops its row, or is a value of its own.
    na_values : str, number or iterable of those, optional
        Further values in X and y that mean "missing", such as -9.
    case : {"fold", "keep"}, optional
        Whether spellings in X and y that differ in letter case are one value. By default those of a plain
        word are, such as Yes and yes, with a warning.
    conflicts : {"keep", "majority"}, default="keep"
        Whether equal rows with different classes stay as they are, or take the class of their majority.
    dates : {"dmy", "mdy", "ymd"}, optional
        The order of day, month and year in dates that are text, such as 01/02/24.
    on_progress : callable, optional
        Called with a `Result` for each better tree or bound.

    Returns
    -------
    Result
        Its `status` is "optimal", "feasible" (a tree without a proof), "infeasible" (no tree meets the
        constraints) or "unknown" (neither a tree nor a proof). `ended` says why the search stopped.

    Raises
    ------
    InputError
        For bad data or arguments, or a problem that the solver does not support.
    Interrupted
        On Ctrl-C. Its `result` is the best so far.

    See Also
    --------
    MinTreeClassifier : The same search as a scikit-learn estimator.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> result = solve(X, y)
    >>> result.status, result.size, result.errors
    ('optimal', 7, 0)
    >>> solve(X, y, objective="errors", max_depth=2).errors
    6
    """
    problem, limits = _set_up(locals())
    result = Pipeline(problem, registry.as_solver(solver), limits, is_fit=False).solve(on_progress)
    warn_of_noise(result, problem.goal)
    return result


def alternatives(
    X: ArrayLike,
    y: ArrayLike,
    *,
    within: float | None = None,
    top: int | None = None,
    all: bool = False,
    **settings: Any,
) -> Alternatives:
    """Find the trees that are almost as good as the best: the Rashomon set. See docs/alternatives.md.

    Parameters
    ----------
    X, y
        As in `solve`.
    within : float, optional
        Take the trees whose objective is at most the optimum plus this; it may be infinite. By default, it is
        as much as the `top` trees need.
    top : int, optional
        The most trees to list. By default there is no limit, or 5 without `within`.
    all : bool, default=False
        Whether to list every tree, and not only the best on each set of columns. The count is of all.
    **settings
        The keywords of `solve`, except `trees`, `certify` and `monotone`.

    Returns
    -------
    Alternatives
        An iterable of a `Result` for each tree, the best first, with their `count` and `summary`. Only the
        optimum is found at once, and the rest when it is asked for.

    Raises
    ------
    InputError, Interrupted
        As in `solve`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> near = alternatives(X, y, objective="errors", max_depth=2, within=1, top=3)
    >>> [result.errors for result in near], near.complete
    ([6, 6, 6], True)
    """
    given = inspect.signature(solve).bind(X, y, **settings)
    given.apply_defaults()
    problem, limits = _set_up(given.arguments)
    (request := Request(within, top, all)).check(problem.goal)
    solver = registry.as_solver(given.arguments["solver"])
    best = Pipeline(problem, solver, limits, is_fit=False).solve(given.arguments["on_progress"])
    return Alternatives(solver, problem, best, limits, request)


def _set_up(given: Mapping[str, Any]) -> tuple[Problem, Limits]:
    """From the arguments of `solve`, by name."""
    settings = {one.name: given[one.name] for one in fields(Goal) if one.name in given}
    if settings["objective"] is None:
        settings["objective"] = default_objective(given["loss"])
    goal = Goal(**settings)
    limits = Limits(seconds=given["time_limit"], memory_mb=given["memory_limit"], threads=given["threads"])
    reading = ReadOptions(**reading_settings(given), numeric_target=goal.loss_function.has_numeric_target)
    data = to_dataset(given["X"], given["y"], reading, sample_weight=given["sample_weight"])
    return Problem(data, goal), limits


def reading_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those arguments of `solve`, or of an estimator, that are fields of ReadOptions."""
    lists = {name: _as_names(given[name]) for name in ("keep", "categorical", "na_values")}
    return {one.name: given[one.name] for one in fields(ReadOptions) if one.name in given} | lists


def _as_names(names: Names) -> tuple[str, ...]:
    """A lone string is one name, not a name for each of its letters."""
    if names is None:
        return ()
    if isinstance(names, str) or not isinstance(names, Iterable):
        return (str(names),)
    return tuple(map(str, names))
