"""If a limit comes before the solver's first tree, a greedy tree is better than a failed fit."""

import math
from contextlib import suppress

import numpy as np

from mintree.data.ranks import RankedTable
from mintree.problem.budget import Budget
from mintree.problem.limits import Limits
from mintree.problem.narrowing import narrowed
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.search.costs import CostTable
from mintree.search.local import LocalSearch
from mintree.solving.run import Run
from mintree.tree.rank_tree import RankEnsemble, RankTree
from mintree.tree.thresholds import place_thresholds

_SECONDS = 0.4  # beyond the time limit
_SAMPLE_CELLS = 20_000


def with_greedy_tree(result: Result, problem: Problem) -> Result:
    """If there is no time for all rows, the tree is that of a sample, and the status stays unknown."""
    run = Run(result.solver, problem, Limits(seconds=_SECONDS))
    run.prove(result.lower_bound or 0)
    data = run.problem.searched
    with suppress(TimeoutError, MemoryError):
        tree = _greedy(run.table, run, run.max_errors, run.seconds_left)
        if run.seconds_left:  # or it is only half grown
            run.offer(tree)
            return run.result(result.ended)
    wanted = max(_SAMPLE_CELLS // max(len(data.features), 1), 100, run.goal.least_leaf)
    rows = np.random.default_rng(0).permutation(len(data))[:wanted]
    sample = data.take(np.union1d(rows, [data.unranked.weights.argmax()]))  # so that it has some weight
    grown = RankEnsemble.around(_greedy(sample.table, run, 0, math.inf), run.goal.trees, len(data.classes))
    narrowing = narrowed(problem, run.limits.memory_bytes)
    return result.with_trees([narrowing.widened(place_thresholds(tree, sample)) for tree in grown.trees])


def _greedy(table: RankedTable, run: Run, enough: int, seconds: float) -> RankTree:
    search = LocalSearch(CostTable.of(table, run.goal), lambda: seconds)
    return search.greedy(Budget.tight(run.goal.max_size, run.goal.max_depth), enough)
