"""The solver `contree`: ConTree (Brita, van der Linden and Demirović, AAAI 2025), through pycontree."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from mintree.problem.goal import Goal
from mintree.solvers.one_call import Fit, OneCallSolver
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.tree.rank_tree import RankTree

_DEPTH_CAP = 20  # pycontree refuses more


class ContreeSolver(OneCallSolver):
    """pycontree: the fewest errors within a depth."""

    libraries = (Library("pycontree", "pycontree"),)

    @classmethod
    def supports(cls, goal: Goal) -> bool:
        return super().supports(goal) and (goal.max_depth or 0) <= _DEPTH_CAP

    def fitter(self, run: Run) -> Fit:
        return partial(_fit, run)


def _fit(run: Run, seconds: float) -> tuple[RankTree, bool]:
    from pycontree import ConTree

    classes, labels = np.unique(run.table.labels, return_inverse=True)
    model = ConTree(max_depth=run.goal.max_depth, time_limit=seconds)
    # It takes values within 1e-7 as equal, which ranks never are. It only warns when it runs out of time.
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.fit(run.table.ranks.astype(np.float64), labels)
    finished = not any("time limit" in str(warning.message) for warning in caught)
    return _to_rank_tree(model.get_tree(), classes), finished


def _to_rank_tree(node: Any, classes: np.ndarray) -> RankTree:
    if node.is_leaf_node():
        return RankTree.leaf(classes[node.get_label()])
    left, right = (_to_rank_tree(child, classes) for child in (node.get_left(), node.get_right()))
    return RankTree.cut(node.get_split_feature(), node.get_split_threshold(), left, right)
