"""mintree encode: write a solver's model to a file, for outside solvers."""

from pathlib import Path
from typing import Annotated

from mintree.benchmarks.sources import ReadOptions, load
from mintree.cli import options
from mintree.cli.data_options import DataArgument, notify, read_options
from mintree.cli.flag_groups import flag, with_flags
from mintree.cli.outputs import check_paths
from mintree.errors import InputError
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.solvers.maxsat import MaxSatSolver
from mintree.solvers.models.base import WritingSolver
from mintree.solving import registry
from mintree.solving.solver import accepting, accepts


@with_flags(reading=read_options)
def encode(
    source: DataArgument,
    *,
    spec: options.SolverSpec,
    out: Annotated[Path, flag("--out FILE", "The file: DIMACS, WCNF, LP or CP-SAT text.")],
    size: Annotated[int | None, flag("--size K", "The most cuts. Needed by all but maxsat.", min=1)] = None,
    max_depth: options.MaxDepth = None,
    max_errors: options.MaxErrors = None,
    memory_limit: options.MemoryLimit = Limits.memory_mb,
    reading: ReadOptions,
) -> None:
    """Write a model of the trees with at most K cuts; for maxsat, of the fewest errors within a depth."""
    limits = Limits(seconds=float("inf"), memory_mb=memory_limit)
    check_paths({"--out": out}, source)
    solver = registry.get_solver(spec)
    if isinstance(solver, MaxSatSolver):
        goal = _fewest_errors(size, max_depth, max_errors)
    else:
        goal = Goal(max_size=size, max_depth=max_depth, max_errors=max_errors)
        if not (isinstance(solver, WritingSolver) and accepts(solver, goal)):
            able = [
                name for name in accepting(goal) if issubclass(registry.solver_class(name), WritingSolver)
            ]
            advice = f"use {', '.join(able)}, or maxsat for the fewest errors"
            raise InputError(f"{solver.name} has no model to write for this problem; {advice}")
        if size is None:
            raise InputError(f"the model of {solver.name} needs --size")
    solver.load()
    try:
        variables, constraints = solver.write_model(Problem(load(source, reading, notify), goal), limits, out)
    except MemoryError as error:
        raise InputError(str(error) or "the model does not fit into memory") from error
    notify(f"Wrote {out}: {variables:,} variables, {constraints:,} constraints")


def _fewest_errors(size: int | None, max_depth: int | None, max_errors: int | None) -> Goal:
    if max_depth is not None and max_errors is None:
        goal = Goal(objective="errors", max_size=size, max_depth=max_depth)
        if accepts(MaxSatSolver, goal):
            return goal
    raise InputError("the model of maxsat needs --max-depth, and can limit neither the size nor the errors")
