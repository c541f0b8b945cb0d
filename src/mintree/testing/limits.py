"""Checks that a solver stops when it must, on a table that nothing can solve, and then claims no proof.

Each runs in a child process, so that a solver which never stops fails the check rather than hanging it.
"""

import os
import signal
import time
from collections.abc import Callable

import numpy as np
import psutil

from mintree.data.dataset import Dataset
from mintree.errors import CheckError
from mintree.problem.goal import Goal
from mintree.problem.limits import Limits
from mintree.problem.problem import Problem
from mintree.problem.result import Interrupted, Result
from mintree.solving.process.child import Child, wait
from mintree.solving.process.inside import Send
from mintree.solving.solver import Solver

_BRIEF_SECONDS = 0.5
_SLACK_SECONDS = 15  # generous, so that a busy machine fails no solver
_GOALS = (
    Goal(),
    Goal(max_depth=15),
    Goal(objective="depth"),
    Goal(max_errors=1),
    Goal(objective="errors", max_depth=6),
    Goal(objective="errors", max_size=20),
    Goal(objective="regularized", lambda_=0.001),
    Goal(objective="sparse", lambda_=0.003),
)


def time_limit(solver: Solver) -> None:
    _check_stop(solver, Limits(seconds=_BRIEF_SECONDS), "at its time limit")


def memory_limit(solver: Solver) -> None:
    _check_stop(solver, Limits(seconds=_BRIEF_SECONDS, memory_mb=0.01), "with almost no memory")


def ctrl_c(solver: Solver) -> None:
    _check_stop(solver, Limits(seconds=3600), "after Ctrl-C", interrupt=True)


def _check_stop(solver: Solver, limits: Limits, when: str, interrupt: bool = False) -> None:
    problem = _hopeless_problem(solver)
    try:
        result, orphans = _in_child(lambda send: _solve(solver, problem, limits, send), interrupt)
    except TimeoutError:
        raise CheckError(f"{solver.spec} did not stop {when}") from None
    if result.status in ("optimal", "infeasible"):
        raise CheckError(f"{solver.spec} claims the status {result.status} {when}")
    if result.ended == "finished" and solver.exact:
        raise CheckError(f"{solver.spec} does not say why it ended {when}")
    if orphans:
        raise CheckError(f"{solver.spec} leaves {orphans} processes behind {when}")


def _hopeless_problem(solver: Solver) -> Problem:
    if not (goal := next(filter(solver.accepts, _GOALS), None)):
        raise CheckError(f"{solver.spec} declares no goal on which its limits can be tried")
    random = np.random.default_rng(0)
    return Problem(Dataset.from_arrays(random.random((400, 10)), random.integers(2, size=400)), goal)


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
        while interrupt and not child.poll():
            if reports and time.monotonic() > reports[0][1] + _BRIEF_SECONDS:
                os.kill(reports[0][0], signal.SIGINT)
                break
            wait([child])
        return child.join()
