"""Fits scikit-learn's greedy tree of each size, within the limits on time and memory."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from mintree.problem.problem import Problem
from mintree.process.child import Child
from mintree.solving.greedy import grow_for
from mintree.solving.pipeline import Pipeline
from mintree.tree.rank_tree import RankTree

_QUICK = 200_000  # cells x sizes: a fit that takes about as long as starting a process


def is_quick(pipeline: Pipeline, largest: int) -> bool:
    return pipeline.problem.data.values.size * largest <= _QUICK


def cart_trees(pipeline: Pipeline, largest: int, deadline: float) -> list[RankTree]:
    """The trees from size 0 up, as far as the limits allow. Only a child process lets us stop a fit."""
    data, limits = pipeline.searched, pipeline.limits

    def work(send: Callable[[RankTree], object]) -> None:
        tree_of_size = grow_for(Problem(data, replace(pipeline.problem.goal, max_size=largest)))
        for size in range(largest + 1):
            send(tree_of_size(size))

    trees: list[RankTree] = []
    with suppress(TimeoutError, MemoryError):
        limits.check_room_for(*data.values.shape)
        if is_quick(pipeline, largest):
            work(trees.append)
        elif (seconds := deadline - time.monotonic()) > 0:
            Child(work, trees.append, seconds=seconds, memory_bytes=limits.memory_bytes).join()
    return trees
