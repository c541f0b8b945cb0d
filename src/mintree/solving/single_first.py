"""The first upper bound for an ensemble: a single tree, padded with leaves whose votes cancel out."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from mintree.problem.problem import Problem
from mintree.solving.events import Event, TreeFound
from mintree.solving.run import Run

_SHARE_OF_TIME = 0.4  # a single tree is far easier to find, and the ensemble's proof needs the rest


def offer_single_trees(run: Run, search: Callable[[Run], None]) -> None:
    """Run `search` on the same goal with one tree, and offer `run` each tree that it finds."""

    def pass_on(event: Event) -> None:
        if isinstance(event, TreeFound):
            run.apply(event)

    if not (seconds := _SHARE_OF_TIME * run.seconds_left):
        raise TimeoutError
    limits = replace(run.limits, seconds=seconds)
    single = Run("the search for one tree", Problem(run.problem.searched, replace(run.goal, trees=1)), limits)
    single.table = run.table
    single.listeners.append(pass_on)
    with suppress(TimeoutError):
        search(single)
