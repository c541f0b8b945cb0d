"""The solver `gosdt`: GOSDT (Lin, Zhong, Hu, Rudin and Seltzer, ICML 2020), through its package."""

import json
from functools import partial
from typing import Any

from mintree.encodings.cut_matrix import CutMatrix, NodeParts
from mintree.errors import SolverCrash
from mintree.problem.goal import Goal
from mintree.problem.options import Option
from mintree.solvers.one_call import Fit, OneCallSolver, cut_matrix
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.tree.rank_tree import RankTree

_DEPTH_CAP = 254  # it adds 1 to the limit, and keeps that in a byte


class GosdtSolver(OneCallSolver):
    """GOSDT, given every cut: the objective sparse."""

    handles = ("sparse", "max_size", "max_depth")
    libraries = (Library("gosdt", "gosdt"),)
    counts_whole_seconds = True
    depth_cap = _DEPTH_CAP
    options = (Option("similar_support", True, "bound a cut by its neighbours in the table"),)

    def fitter(self, run: Run) -> Fit:
        return partial(self._fit, cut_matrix(CutMatrix, run), run.goal)

    def _fit(self, encoded: CutMatrix, goal: Goal, seconds: float) -> tuple[RankTree | None, bool]:
        from gosdt import GOSDTClassifier, Status

        model = GOSDTClassifier(
            regularization=float(goal.objective_function.price_per_cut(1) or 0),
            allow_small_reg=True,  # else it raises lambda to 1 / rows
            depth_budget=None if goal.max_depth is None else min(encoded.budget.depth_limit, _DEPTH_CAP),
            time_limit=int(seconds),
            similar_support=bool(self.settings["similar_support"]),
        )
        try:
            model.fit(encoded.matrix.astype(bool), encoded.cuts.labels)
        except RuntimeError as error:
            raise SolverCrash(f"GOSDT failed: {error}") from error
        trees, status = json.loads(model.result_.model), model.result_.status
        if status not in (Status.CONVERGED, Status.TIMEOUT):
            raise SolverCrash(f"GOSDT stopped without an answer: {status.name}")
        return encoded.decode(trees[0], _node_parts) if trees else None, status == Status.CONVERGED


def _node_parts(node: dict[str, Any]) -> NodeParts:
    return int(node["prediction"]) if "prediction" in node else (node["feature"], node["false"], node["true"])
