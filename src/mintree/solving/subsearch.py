"""Runs a solver's search on a related problem, as one step of a larger search."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from mintree.problem.problem import Problem
from mintree.solving.events import Event
from mintree.solving.run import Run

Search = Callable[[Run], None]


def subsearch(
    run: Run,
    search: Search,
    problem: Problem,
    seconds: float,
    listener: Callable[[Run, Event], object] | None = None,
    is_optional: bool = False,
) -> Run:
    """The inner run, once it is settled, or its seconds are over, or the listener raises TimeoutError.

    If the larger search can do without its answer, it may also run out of memory.
    """
    run.check_time()
    inner = Run(
        "an inner search", problem, replace(run.limits, seconds=min(seconds, run.seconds_left) or 1e-9)
    )
    if listener:
        inner.listeners.append(lambda event: listener(inner, event))
    with suppress(TimeoutError, MemoryError) if is_optional else suppress(TimeoutError):
        inner.offer_fallback_leaf()
        if not problem.goal.counts_errors and inner.table.unavoidable_errors > inner.max_errors:
            inner.refute()
        if not inner.is_settled:
            search(inner)
    return inner
