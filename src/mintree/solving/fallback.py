"""Grows a greedy tree when a limit stops the solver before its first tree, so that a fit does not fail."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mintree.problem.limits import Limits
from mintree.problem.narrowing import narrowed
from mintree.problem.problem import Problem
from mintree.problem.result import Result
from mintree.solving.greedy import grow_for, is_quick, stoppable_tree
from mintree.solving.run import Run
from mintree.tree.rank_tree import RankEnsemble, RankTree
from mintree.tree.thresholds import place_thresholds

_SECONDS = 0.4  # beyond the time limit
_SAMPLE_CELLS = 20_000  # few enough to grow a tree on without a limit
_LEAST_SAMPLE_ROWS = 100


def with_greedy_tree(result: Result, problem: Problem, limits: Limits) -> Result:
    """If the limits do not allow all rows, the tree is grown on a sample, and the status stays unknown."""
    run = Run(result.solver, problem, replace(limits, seconds=_SECONDS))
    run.prove(result.lower_bound or 0)
    run.message = result.message
    data = run.problem.searched
    with suppress(TimeoutError, MemoryError):
        limits.check_room_for(*data.values.shape)
        if (tree := _greedy(run)) and run.seconds_left:  # otherwise the tree is only half grown
            run.offer(tree)
            return run.result(result.ended)

    wanted = max(_SAMPLE_CELLS // max(len(data.features), 1), _LEAST_SAMPLE_ROWS, run.goal.least_leaf)
    rows = np.random.default_rng(0).permutation(len(data))[:wanted]
    sample = data.take(np.union1d(rows, [data.unranked.weights.argmax()]))  # so that it has some weight
    tree = _greedy(Run(result.solver, Problem(sample, run.goal), Limits(seconds=math.inf)))
    assert tree
    trees = RankEnsemble.around(tree, run.goal.trees, len(data.classes)).trees
    narrowing = narrowed(problem, limits.memory_bytes)
    make_leaf = run.goal.loss_function.leaves(sample, sample.weights)
    placed = [place_thresholds(tree, sample, make_leaf=make_leaf) for tree in trees]
    return result.with_trees(list(map(narrowing.widened, placed)))


def _greedy(run: Run) -> RankTree | None:
    """Only the search for few errors can be stopped, so under another loss a large table gets no tree."""
    if run.goal.has_default_loss:
        return stoppable_tree(run)
    if run.seconds_left < math.inf and not is_quick(run.table):
        return None
    return grow_for(run.problem)(len(run.table))
