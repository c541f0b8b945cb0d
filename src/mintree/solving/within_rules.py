"""Lets an exact solver keep the rules `max_columns` and `monotone`, by calling it on simpler problems."""

from functools import partial

from mintree.solving.few_columns import search_few_columns
from mintree.solving.monotone.search import search_monotone
from mintree.solving.run import Run
from mintree.solving.subsearch import Search

CLAIMS = ("max_columns", "monotone")


def search_within_rules(run: Run, search: Search) -> None:
    """Like `search(run)`, which is given only goals without those rules."""
    if run.goal.max_columns is not None:
        search_few_columns(run, partial(search_within_rules, search=search))
    elif run.goal.monotone:
        search_monotone(run, search)
    else:
        search(run)
