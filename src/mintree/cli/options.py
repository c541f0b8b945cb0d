"""The flags for a goal and its limits, which several commands share. Goal and Limits validate them."""

from typing import Annotated, Any

import typer

from mintree.problem.goal import Goal, default_objective
from mintree.problem.limits import Limits
from mintree.problem.objectives import BUILT_IN

SolverSpec = Annotated[
    str,
    typer.Option("--solver", metavar="SPEC", help="NAME or NAME:key=value,...; see `mintree solvers`."),
]
TimeLimit = Annotated[
    float, typer.Option("--time-limit", metavar="S", help="Seconds of search; inf for no limit.")
]
MemoryLimit = Annotated[
    float, typer.Option("--memory-limit", metavar="MB", help="Megabytes that the search may use.")
]
Threads = Annotated[int, typer.Option("--threads", metavar="N", help="Threads that the search may use.")]

ObjectiveName = Annotated[
    str | None,
    typer.Option(
        "--objective",
        metavar="NAME",
        help=f"What to minimise: {', '.join(BUILT_IN)}. Default: size, or errors with another --loss.",
    ),
]
LossName = Annotated[
    str,
    typer.Option(
        "--loss", metavar="NAME", help="What a leaf costs: errors, squared, brier, or your own module.Class."
    ),
]
MaxSize = Annotated[int | None, typer.Option("--max-size", metavar="K", help="The most cuts.")]
MaxDepth = Annotated[
    int | None, typer.Option("--max-depth", metavar="D", help="The most cuts on the longest path.")
]
MaxErrors = Annotated[
    int | None,
    typer.Option(
        "--max-errors", metavar="E", help="The most wrong rows, for size and depth; 0 unless given."
    ),
]
Lambda = Annotated[
    float | None,
    typer.Option("--lambda", metavar="L", help="The price of a cut for sparse, of a level for regularized."),
]
MinLeaf = Annotated[int | None, typer.Option("--min-leaf", metavar="N", help="The fewest rows in a leaf.")]
MinLeafShare = Annotated[
    float | None,
    typer.Option("--min-leaf-share", metavar="F", help="A leaf's least share of the total weight."),
]
Trees = Annotated[
    int, typer.Option("--trees", metavar="L", help="An odd number of trees that vote; for two classes.")
]
ClassWeight = Annotated[
    str | None,
    typer.Option(
        "--class-weight",
        metavar="WEIGHTS",
        help="balanced, or pairs such as yes=5,no=1. Write a comma in a name as %2C.",
    ),
]


def _rule(flag: str, metavar: str | None, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Rules")


Thresholds = Annotated[
    list[str] | None, _rule("--thresholds", "COLUMN=10:20", "Cut that column only at these; repeatable.")
]
MaxColumns = Annotated[int | None, _rule("--max-columns", "K", "The most columns to cut on.")]
Monotone = Annotated[
    list[str] | None,
    _rule("--monotone", "COLUMN=+|-", "The prediction never falls (+) or rises (-) with it; repeatable."),
]
GroupCategories = Annotated[
    bool, _rule("--group-categories", None, "Cut categories into groups, ordered by their rate or mean.")
]


def goal(
    objective: ObjectiveName = None,
    loss: LossName = Goal.loss,
    max_size: MaxSize = None,
    max_depth: MaxDepth = None,
    max_errors: MaxErrors = None,
    lambda_: Lambda = None,
    min_leaf: MinLeaf = None,
    min_leaf_share: MinLeafShare = None,
    class_weight: ClassWeight = None,
    thresholds: Thresholds = None,
    max_columns: MaxColumns = None,
    monotone: Monotone = None,
    group_categories: GroupCategories = False,
    trees: Trees = 1,
) -> Goal:
    """The group of flags for a goal. Each is the field of the same name."""
    objective = default_objective(loss) if objective is None else objective
    return Goal(**locals())


def limits(
    time_limit: TimeLimit = Limits.seconds,
    memory_limit: MemoryLimit = Limits.memory_mb,
    threads: Threads = Limits.threads,
) -> Limits:
    """The group of flags for the limits."""
    return Limits(seconds=time_limit, memory_mb=memory_limit, threads=threads)
