"""ConTree (Brita, van der Linden and Demirovic 2025) as a rival, through pycontree."""

import time
import warnings
from typing import Any

import numpy as np

from mintree.problem.goal import Goal
from mintree.solving.run import Run
from mintree.solving.solver import Library, Solver
from mintree.tree.rank_tree import RankTree

_DEEPEST = 20  # pycontree refuses more
_SHARE_OF_TIME = 0.95  # it reports a tree only on returning, so it has to stop before it is stopped


class ContreeSolver(Solver):
    """pycontree: the fewest errors within a depth."""

    handles = ("errors", "max_size", "max_depth")
    libraries = (Library("pycontree", "pycontree"),)
    isolated = True

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        if not super().supports(goal) or goal.max_depth is None or goal.max_depth > _DEEPEST:
            return False
        return goal.max_size is None or goal.max_size >= 2**goal.max_depth - 1

    def search(self, run: Run) -> None:
        from pycontree import ConTree

        table = run.table
        if run.goal.max_depth == 0 or not table.ranks.any():
            run.prove(run.upper_bound)  # only the single leaf is possible
            return
        classes, labels = np.unique(table.labels, return_inverse=True)
        seconds = min(run.seconds_left * _SHARE_OF_TIME, 1e6)
        model = ConTree(max_depth=run.goal.max_depth, time_limit=seconds)
        start = time.perf_counter()
        # It takes values within 1e-7 as equal, which ranks never are. It only warns when it runs out of time.
        with warnings.catch_warnings(record=True, action="always") as caught:
            model.fit(table.ranks.astype(np.float64), labels)
        warned = any("time limit" in str(warning.message) for warning in caught)
        finished = not warned and time.perf_counter() - start < seconds
        errors = run.offer(_to_rank_tree(model.get_tree(), classes)).errors
        if not finished:
            raise TimeoutError
        run.prove(errors)


def _to_rank_tree(node: Any, classes: np.ndarray) -> RankTree:
    if node.is_leaf_node():
        return RankTree.leaf(classes[node.get_label()])
    left, right = (_to_rank_tree(child, classes) for child in (node.get_left(), node.get_right()))
    return RankTree.cut(node.get_split_feature(), node.get_split_threshold(), left, right)
