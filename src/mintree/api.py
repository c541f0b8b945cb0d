"""`mintree.solve`: the command of the same name, for arrays and DataFrames."""

from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from mintree.data.dataset import DateOrder
from mintree.errors import InputError
from mintree.frontier.noise import warn_of_noise
from mintree.problem.class_weight import as_text
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.reading.frames import to_dataset
from mintree.reading.options import Conflicts, Missing, ReadOptions
from mintree.solving import registry
from mintree.solving.run import OnProgress
from mintree.solving.solver import Solver


def solve(
    X: ArrayLike,
    y: ArrayLike,
    *,
    solver: str | Solver = registry.DEFAULT,
    objective: str = "size",
    max_size: int | None = None,
    max_depth: int | None = None,
    max_errors: int | None = None,
    lambda_: float | None = None,
    sample_weight: ArrayLike | None = None,
    class_weight: str | Mapping[Any, float] | None = None,
    min_leaf: int | None = None,
    min_leaf_share: float | None = None,
    trees: int = 1,
    certify: bool = False,
    time_limit: float = Limits.seconds,
    memory_limit: float = Limits.memory_mb,
    threads: int = Limits.threads,
    keep: Iterable[str] | None = (),
    categorical: Iterable[str] | None = (),
    missing: Missing = "error",
    conflicts: Conflicts = "keep",
    dates: DateOrder | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """The best tree for the rows `X` with the classes `y`: by default, the smallest without an error.

    Each keyword means what the flag of `mintree solve` with its name does; the limits are in seconds and
    megabytes. `certify` puts a proof in `Result.certificate`, and `on_progress` gets a Result for each
    better tree or bound. Bad input raises InputError, and Ctrl-C raises Interrupted with the best result.
    """
    goal = Goal(
        objective=objective,
        max_size=max_size,
        max_depth=max_depth,
        max_errors=max_errors,
        lambda_=lambda_,
        class_weight=as_text(class_weight),
        min_leaf=min_leaf,
        min_leaf_share=min_leaf_share,
        trees=trees,
        certify=certify,
    )
    limits = Limits(seconds=time_limit, memory_mb=memory_limit, threads=threads)
    reading = ReadOptions(
        keep=column_names(keep),
        categorical=column_names(categorical),
        missing=missing,
        conflicts=conflicts,
        dates=dates,
    )
    data = to_dataset(X, y, reading, sample_weight=sample_weight)
    result = as_solver(solver).solve(Problem(data, goal), limits, on_progress)
    warn_of_noise(result, goal)
    return result


def as_solver(solver: str | Solver) -> Solver:
    if isinstance(solver, str):
        return registry.get_solver(solver)
    if not isinstance(solver, Solver):
        raise InputError(f"solver must be a name such as 'cores', or an instance of Solver, not {solver!r}")
    return solver


def column_names(names: Iterable[str] | None) -> tuple[str, ...]:
    """A lone name is one column, not a column for each of its letters."""
    if names is None:
        return ()
    return (names,) if isinstance(names, str) else tuple(map(str, names))
