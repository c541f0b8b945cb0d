"""Describes a search on the terminal: its bounds while it runs, and its result at the end."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.recoding import FOR_THAT_ORDER
from mintree.problem.result import Result
from mintree.solving.advice import Stop, explain
from mintree.solving.run import OnProgress
from mintree.wording import FrontEnd


def describe(result: Result, problem: Problem, limits: Limits) -> str:
    """The status and the tree's measures; short of a proof, also the gap and what to do about it."""
    lines = [
        f"{result.status}: {finding(result, problem.goal)} ({result.solver}, {result.seconds:.2f} s)",
        _gap(result, problem.goal),
        _advice(result, problem, limits),
    ]
    return "\n".join(filter(None, lines))


def finding(result: Result, goal: Goal) -> str:
    if result.status == "infeasible":
        return result.message
    if result.model is None:
        return f"no {goal.model_noun} found, and none ruled out"
    measures = f"size {result.size}, depth {result.depth}"
    if result.errors is not None:
        measures += f", errors {result.errors}"
    if result.ensemble:
        measures = f"{goal.trees} trees, total {measures}"
    name = goal.quantity
    if goal.has_default_loss:
        name = "weighted errors" if name == "errors" else "objective"  # unweighted, they are a measure
    is_among_measures = goal.is_whole and goal.quantity in goal.objective_function.minds
    return measures if is_among_measures else f"{name} {number(result.objective)}, {measures}"


def _gap(result: Result, goal: Goal) -> str:
    if result.lower_bound is None or result.status == "optimal":
        return ""
    bound = f"Proven lower bound on the {goal.quantity}: {number(result.lower_bound)}."
    if result.objective is None:
        return bound
    if gap := result.objective - result.lower_bound:
        return f"{bound} Gap: {number(gap)} ({gap / result.objective:.0%})."
    return "This depth is the least, but a tree of this depth may have fewer cuts."


def _advice(result: Result, problem: Problem, limits: Limits) -> str:
    if result.status == "optimal":
        return f"The tree is {FOR_THAT_ORDER}." if result.message == FOR_THAT_ORDER else ""
    if result.status == "infeasible":
        return _advice_if_infeasible(problem)
    return explain([Stop.of(result)], limits).worded(FrontEnd.SHELL)


def _advice_if_infeasible(problem: Problem) -> str:
    table, goal = problem.searched.compact.table, problem.goal
    if goal.least_leaf > len(table):
        return "Lower --min-leaf."
    if (unavoidable := math.ceil(table.unavoidable_errors * table.unit)) > (goal.max_errors or 0):
        if goal.trees > 1:
            return "Go on with --conflicts majority."
        return f"Go on with --conflicts majority, or allow those errors with --max-errors {unavoidable}."
    if goal.trees > 1:
        return "Raise --max-size, which limits the cuts of all the trees together."
    return "For the most accurate tree within --max-size or --max-depth, use --objective errors."


def number(value: float | None) -> str:
    if value is None:
        return "none"
    return str(value) if isinstance(value, int) else f"{value:.6g}"


@contextmanager
def live_bounds(goal: Goal, limits: Limits) -> Iterator[OnProgress | None]:
    """On a terminal, yield the callback that keeps a line with the bounds and the clock up to date."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    start, bounds = time.monotonic(), "starting"

    def on_progress(result: Result) -> None:
        nonlocal bounds
        bounds = f"best {number(result.objective)}, lower bound {number(result.lower_bound)}"

    def line() -> Text:
        clock = f"{time.monotonic() - start:.0f} of {limits.seconds:g} s"
        return Text(f"{goal.quantity}: {bounds} | {clock} | Ctrl-C keeps the best tree", no_wrap=True)

    # Not redirected: a forked solver that prints would need a lock that the refreshing thread may hold.
    with Live(
        console=Console(stderr=True),
        get_renderable=line,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ):
        yield on_progress
