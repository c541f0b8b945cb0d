"""Checks that a solver stops when it must, on a table too hard for it, and then claims no false proof.

Each runs in a child process, so that a solver which never stops fails the check rather than hanging it.
"""

import os
import signal
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import psutil

from mintree.data.dataset import Dataset
from mintree.errors import CheckError
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.objective import Value
from mintree.problem.problem import Problem
from mintree.problem.result import Interrupted, Result
from mintree.process.child import Child, wait
from mintree.process.child_side import Send
from mintree.solving.solver import Solver
from mintree.testing.answers import Trials
from mintree.testing.problems import accepted
from mintree.tree.check import Measures

_BRIEF_SECONDS = 0.25
_SLACK_SECONDS = 15  # generous, so that a busy machine fails no solver
_GOALS = (
    Goal(),
    Goal(objective="depth"),
    Goal(max_errors=1),
    Goal(objective="errors", max_depth=6),
    Goal(objective="errors", max_size=20),
    Goal(objective="regularized", lambda_=0.001),
    Goal(objective="sparse", lambda_=0.003),
)
_SHALLOW = range(6, 0, -1)


def time_limit(solver: Solver) -> Trials:
    yield partial(_check_stop, solver, Limits(seconds=_BRIEF_SECONDS), "at its time limit")


def memory_limit(solver: Solver) -> Trials:
    limits = Limits(seconds=_BRIEF_SECONDS, memory_mb=0.01)
    yield partial(_check_stop, solver, limits, "with almost no memory")


def ctrl_c(solver: Solver) -> Trials:
    yield partial(_check_stop, solver, Limits(seconds=3600), "after Ctrl-C", interrupt=True)


def _check_stop(solver: Solver, limits: Limits, when: str, interrupt: bool = False) -> None:
    problem, hidden = _hard_problem(solver)
    try:
        result, orphans = _in_child(partial(_solve, solver, problem, limits), interrupt)
    except TimeoutError:
        raise CheckError(f"{solver.spec} did not stop {when}") from None
    is_proven = result.status in ("optimal", "infeasible")
    if is_proven and (hidden is None or result.objective is None or result.objective > float(hidden)):
        raise CheckError(f"{solver.spec} claims the status {result.status} {when}")
    if result.ended == "finished" and solver.exact and not is_proven:
        raise CheckError(f"{solver.spec} does not say why it ended {when}")
    if orphans:
        raise CheckError(f"{solver.spec} leaves {orphans} processes behind {when}")


def _hard_problem(solver: Solver) -> tuple[Problem, Value | None]:
    """Noise, which nothing solves. A solver that is capped in depth might, so it gets a table with a hidden
    perfect tree instead. That tree's value comes with it, to judge any claim."""
    random = np.random.default_rng(0)
    values = random.random((400, 10))
    if uncapped := accepted(solver, _GOALS):
        return Problem(Dataset.from_arrays(values, random.integers(2, size=400)), uncapped[0]), None
    capped = accepted(solver, (replace(goal, max_depth=depth) for depth in _SHALLOW for goal in _GOALS))
    if not capped:
        raise CheckError(f"{solver.spec} declares no goal on which its limits can be tried")
    goal = capped[0]
    depth = min(goal.max_depth or 0, ((goal.max_size or 2**6) + 1).bit_length() - 1)
    parity = (values[:, :depth] > 0.5).sum(axis=1) % 2
    hidden = goal.value(Measures(2**depth - 1, depth, 0), len(values))
    return Problem(Dataset.from_arrays(values, parity), goal), hidden


def _solve(solver: Solver, problem: Problem, limits: Limits, send: Send) -> tuple[Result, int]:
    """Sends its process id whenever the search reports. Returns the result, and the processes left."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = solver.solve(problem, limits, lambda _: send(os.getpid()))
    except Interrupted as stop:
        result = stop.result
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return result, len(psutil.Process().children(recursive=True))


def _in_child(work: Callable[[Send], tuple[Result, int]], interrupt: bool) -> tuple[Result, int]:
    reports: list[tuple[int, float]] = []
    with Child(
        work,
        lambda pid: reports.append((pid, time.monotonic())),
        seconds=_BRIEF_SECONDS + _SLACK_SECONDS,
        memory_bytes=Limits().memory_bytes,
    ) as child:
        delay = _BRIEF_SECONDS
        while interrupt and not child.poll():
            if reports and time.monotonic() > reports[0][1] + delay:
                os.kill(reports[0][0], signal.SIGINT)
                delay += _SLACK_SECONDS / 2  # Python drops an interrupt that lands in a finalizer
            wait([child])
        return child.join()
