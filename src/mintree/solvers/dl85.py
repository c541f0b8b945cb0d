"""The solver `dl85`: DL8.5 (Aglin, Nijssen and Schaus, AAAI 2020), through pydl8.5."""

from functools import partial
from typing import Any

from mintree.encodings.cut_matrix import CutMatrix, NodeParts
from mintree.problem.goal import Goal
from mintree.problem.options import Option
from mintree.solvers.one_call import Fit, OneCallSolver, cut_matrix
from mintree.solving.run import Run
from mintree.solving.solver import Library
from mintree.tree.rank_tree import RankTree


class Dl85Solver(OneCallSolver):
    """pydl8.5, given every cut: the fewest errors within a depth."""

    libraries = (Library("pydl85", "pydl8.5"),)
    counts_whole_seconds = True
    options = (
        Option("gain", False, "try columns in the order of their information gain"),
        Option(
            "depth_two",
            False,
            "its solver for depth 2: much faster, but it can miss the optimum",
            is_risky=True,
        ),
    )

    def our_variant(self, goal: Goal) -> str | None:
        return None if self.settings["depth_two"] else "without its solver for depth 2"

    def fitter(self, run: Run) -> Fit:
        return partial(self._fit, cut_matrix(CutMatrix, run))

    def _fit(self, encoded: CutMatrix, seconds: float) -> tuple[RankTree | None, bool]:
        from pydl85 import DL85Classifier

        model = DL85Classifier(
            max_depth=encoded.budget.depth_limit,
            time_limit=int(seconds),
            desc=self.settings["gain"],
            depth_two_special_algo=self.settings["depth_two"],
        )
        model.fit(encoded.matrix, encoded.cuts.labels)
        return model.tree_ and encoded.decode(model.tree_, _node_parts), not model.timeout_


def _node_parts(node: dict[str, Any]) -> NodeParts:
    return (node["feat"], node["right"], node["left"]) if "feat" in node else int(node["value"])
