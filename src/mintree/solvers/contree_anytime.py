"""The solver `contree-anytime`: anytime ConTree (Kiossou, Schaus and Nijssen, 2026), through pytrees-rs."""

from functools import partial

import numpy as np

from mintree.problem.goal import Goal
from mintree.problem.options import Option
from mintree.solvers.one_call import Fit, OneCallSolver, from_arrays
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.tree.rank_tree import RankTree


class AnytimeContreeSolver(OneCallSolver):
    """pytrees-rs: the fewest errors within a depth, by limited discrepancy search."""

    libraries = (Library("pytrees", "pytrees-rs"),)
    options = (
        Option("gini", False, "try columns and thresholds in the order of their Gini index"),
        Option("split_selection", "mid", "try the middle threshold next, or the first", ("mid", "first")),
    )

    def is_anytime(self, goal: Goal) -> bool:
        return True

    def fitter(self, run: Run) -> Fit:
        return partial(self._fit, run)

    def _fit(self, run: Run, seconds: float) -> tuple[RankTree, bool]:
        from pytrees import ConTreeClassifier

        model = ConTreeClassifier(
            max_depth=min(run.goal.max_depth or 0, len(run.table) - 1),
            max_time=seconds,
            sort_by_heuristic=self.settings["gini"],
            split_selection=self.settings["split_selection"],
        )
        # During the search it reports each better tree's errors, but not the tree. Fetching that by a second
        # search would delay both the curve and the proof. The status that it reports then is not final.
        rows = run.table.ranks.astype(np.float64)
        model.fit_anytime(rows, run.table.labels, lambda errors, _seconds, _status: run.announce(errors))
        return from_arrays(model.tree_, lambda value: model.classes_[value]), model.status_ == "optimal"
