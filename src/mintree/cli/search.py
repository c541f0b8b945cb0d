"""Reads the problem of a command, and searches it while the terminal shows the bounds."""

from collections.abc import Iterable
from dataclasses import replace

from mintree.benchmarks.sources import ReadOptions, load
from mintree.cli.data_options import notify
from mintree.cli.outcome import live_bounds
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.result import Interrupted, Result
from mintree.solving import registry
from mintree.solving.pipeline import Pipeline
from mintree.solving.solver import Solver


def set_up(spec: str, goal: Goal, source: str, reading: ReadOptions) -> tuple[Solver, Problem]:
    """A solver that cannot take the goal is refused before the table is read."""
    solver = registry.get_solver(spec)
    solver.prepare(goal)
    reading = replace(reading, numeric_target=goal.loss_function.has_numeric_target)
    return solver, Problem(load(source, reading, notify), goal)


def search(solver: Solver, problem: Problem, limits: Limits) -> tuple[Result, Iterable[bytes] | None]:
    """The result, also after Ctrl-C, and the pieces of its certificate."""
    pipeline = Pipeline(problem, solver, limits, is_fit=False)
    with live_bounds(problem.goal, limits) as on_progress:
        try:
            return pipeline.solve(on_progress, pack=False), pipeline.certificate
        except Interrupted as stop:
            return stop.result, None
