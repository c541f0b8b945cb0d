"""The solver `fastsmalltree`: FastSmallTree, through the package imodels."""

import warnings
from functools import cache, partial

import numpy as np

from mintree.solvers.one_call import Fit, OneCallSolver, from_arrays
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.tree.rank_tree import RankTree


class FastSmallTreeSolver(OneCallSolver):
    """imodels' FastSmallTree: the objective sparse, with no limit on size or depth."""

    handles = ("sparse",)
    libraries = (Library("imodels", "imodels"), Library("numba", "numba"))

    def load(self) -> None:
        super().load()
        _compile()

    def fitter(self, run: Run) -> Fit:
        price = float(run.goal.objective_function.price_per_cut(1) or 0)
        return partial(_fit, run.table.ranks, run.table.labels, price)


@cache
def _compile() -> None:
    """numba compiles the search at its first use, which must not count as a run's time."""
    _fit(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0]), 0.01, 60)


def _fit(ranks: np.ndarray, labels: np.ndarray, price: float, seconds: float) -> tuple[RankTree, bool]:
    from imodels import FastSmallTreeClassifier

    # It prices leaves, not cuts. That ranks the trees alike, as each has one leaf more than it has cuts.
    model = FastSmallTreeClassifier(regularization=price, time_limit=seconds)
    with warnings.catch_warnings(action="ignore"):  # it warns when it runs out of time
        model.fit(ranks.astype(np.float64), labels)
    return from_arrays(model.estimator_.tree_, lambda shares: model.classes_[shares.argmax()]), model.optimal_
