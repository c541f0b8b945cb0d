"""scikit-learn's greedy trees of each size, under a time limit."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from mintree.problem.narrowing import narrowed
from mintree.problem.problem import Problem
from mintree.process.child import Child
from mintree.solving.greedy import grow
from mintree.tree.rank_tree import RankTree

_QUICK = 200_000  # cells x sizes: a fit that takes about as long as starting a process


def is_quick(problem: Problem, largest: int) -> bool:
    return problem.data.values.size * largest <= _QUICK


def greedy_trees(problem: Problem, largest: int, deadline: float, memory_bytes: int) -> list[RankTree]:
    """From size 0 up, as far as the limits let it come. A fit cannot be stopped, but a process can."""
    table = narrowed(problem, memory_bytes).problem.searched.table

    def work(send: Callable[[RankTree], object]) -> None:
        after = grow(table, replace(problem.goal, max_size=largest))
        for size in range(largest + 1):
            send(after(size))

    trees: list[RankTree] = []
    if is_quick(problem, largest):
        work(trees.append)
    elif (seconds := deadline - time.monotonic()) > 0:
        with suppress(TimeoutError, MemoryError):
            Child(work, trees.append, seconds=seconds, memory_bytes=memory_bytes).join()
    return trees
