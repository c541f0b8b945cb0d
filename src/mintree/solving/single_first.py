"""The first upper bound for an ensemble: a single tree with leaves beside it, which is far easier to find."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from mintree.problem.problem import Problem
from mintree.solving.events import Event, TreeFound
from mintree.solving.run import Run

_SHARE = 0.4  # of the time


def offer_single_trees(run: Run, search: Callable[[Run], None]) -> None:
    """Gives `search` the same goal with one tree."""

    def pass_on(event: Event) -> None:
        if isinstance(event, TreeFound):
            run.apply(event)

    if not (seconds := _SHARE * run.seconds_left):
        raise TimeoutError
    limits = replace(run.limits, seconds=seconds)
    single = Run("the search for one tree", Problem(run.problem.searched, replace(run.goal, trees=1)), limits)
    single.table = run.table
    single.listeners.append(pass_on)
    with suppress(TimeoutError):
        search(single)
