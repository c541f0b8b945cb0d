"""The first upper bound for an ensemble: a single tree, padded with leaves whose votes cancel out."""

from dataclasses import replace

from mintree.problem.problem import Problem
from mintree.solving.events import Event, TreeFound
from mintree.solving.run import Run
from mintree.solving.subsearch import Search, subsearch

_SHARE_OF_TIME = 0.4  # a single tree is far easier to find, and the ensemble's proof needs the rest


def offer_single_trees(run: Run, search: Search) -> None:
    """Run `search` on the same goal with one tree, and offer `run` each tree that it finds."""

    def pass_on(_: Run, event: Event) -> None:
        if isinstance(event, TreeFound):
            run.apply(event)

    problem = Problem(run.problem.searched, replace(run.goal, trees=1))
    subsearch(run, search, problem, _SHARE_OF_TIME * run.seconds_left, pass_on)
