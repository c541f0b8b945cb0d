"""Drives the search for ensembles: it finds the best single tree, and then tries each size below that."""

from collections.abc import Mapping

from mintree.problem.options import Option, Setting
from mintree.search.ensembles import EnsembleSearch, size_splits
from mintree.solvers.cores import perfect
from mintree.solving.run import Run
from mintree.solving.single_first import offer_single_trees

OPTIONS = (
    Option("tree_store", True, "for ensembles: keep the rows that each tree gets right, to settle subsets"),
    Option("vote_store", True, "for ensembles: keep why each unfinished one fails, to refute harder ones"),
    Option("lookahead", True, "for ensembles: test the required rows against each tree to come"),
)
SHARED_SWITCHES = ("core_store", "pooling", "interior", "liked_rows", "working_set")


def search(run: Run, settings: Mapping[str, Setting]) -> None:
    """Settle a goal with several trees."""
    on = {option.name: bool(settings[option.name]) for option in OPTIONS}
    on |= {name: bool(settings[name]) for name in SHARED_SWITCHES}
    offer_single_trees(run, lambda single: perfect.search(single, settings))
    exact = EnsembleSearch(run.table, on, perfect.store_bytes(run), lambda: run.seconds_left)
    try:
        while not run.is_settled:
            size = int(run.lower_bound)
            if found := next(filter(None, map(exact.decide, size_splits(size, run.goal.trees))), None):
                run.offer(found.padded(run.goal.trees))
            else:
                run.prove(size + 1)
    finally:
        run.stats |= exact.counters
