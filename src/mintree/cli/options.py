"""The flags for a goal and its limits, which several commands share. Goal and Limits validate them."""

from typing import Annotated

from mintree.cli.flag_groups import flag
from mintree.problem.goal import Goal, default_objective
from mintree.problem.limits import Limits
from mintree.problem.objectives import BUILT_IN

SolverSpec = Annotated[str, flag("--solver SPEC", "NAME or NAME:key=value,...; see `mintree solvers`.")]
MaxDepth = Annotated[int | None, flag("--max-depth D", "The most cuts on the longest path.")]
MaxErrors = Annotated[
    int | None, flag("--max-errors E", "The most wrong rows, for size and depth; 0 unless given.")
]
MemoryLimit = Annotated[float, flag("--memory-limit MB", "Megabytes that the search may use.")]

_OBJECTIVE = f"What to minimise: {', '.join(BUILT_IN)}. Default: size, or errors with another --loss."
_LOSS = "What a leaf costs: errors, squared, brier, or your own module.Class."
_LAMBDA = "The price of a cut for sparse, of a level for regularized."
_SHARE = "A leaf's least share of the total weight."
_CLASS_WEIGHT = "balanced, or pairs such as yes=5,no=1. Write a comma in a name as %2C."
_THRESHOLDS = "Cut that column only at these; repeatable."
_MONOTONE = "The prediction never falls (+) or rises (-) with it; repeatable."
_GROUPS = "Cut categories into groups, ordered by their rate or mean."


def goal(
    objective: Annotated[str | None, flag("--objective NAME", _OBJECTIVE)] = None,
    loss: Annotated[str, flag("--loss NAME", _LOSS)] = Goal.loss,
    max_size: Annotated[int | None, flag("--max-size K", "The most cuts.")] = None,
    max_depth: MaxDepth = None,
    max_errors: MaxErrors = None,
    lambda_: Annotated[float | None, flag("--lambda L", _LAMBDA)] = None,
    min_leaf: Annotated[int | None, flag("--min-leaf N", "The fewest rows in a leaf.")] = None,
    min_leaf_share: Annotated[float | None, flag("--min-leaf-share F", _SHARE)] = None,
    class_weight: Annotated[str | None, flag("--class-weight WEIGHTS", _CLASS_WEIGHT)] = None,
    thresholds: Annotated[list[str] | None, flag("--thresholds COLUMN=10:20", _THRESHOLDS)] = None,
    max_columns: Annotated[int | None, flag("--max-columns K", "The most columns to cut on.")] = None,
    monotone: Annotated[list[str] | None, flag("--monotone COLUMN=+|-", _MONOTONE)] = None,
    group_categories: Annotated[bool, flag("--group-categories", _GROUPS)] = False,
    trees: Annotated[int, flag("--trees L", "An odd number of trees that vote; for two classes.")] = 1,
) -> Goal:
    """The group of flags for a goal. Each is the field of the same name."""
    objective = default_objective(loss) if objective is None else objective
    return Goal(**locals())


def limits(
    time_limit: Annotated[
        float, flag("--time-limit S", "Seconds of search; inf for no limit.")
    ] = Limits.seconds,
    memory_limit: MemoryLimit = Limits.memory_mb,
    threads: Annotated[int, flag("--threads N", "Threads that the search may use.")] = Limits.threads,
) -> Limits:
    """The group of flags for the limits."""
    return Limits(seconds=time_limit, memory_mb=memory_limit, threads=threads)
