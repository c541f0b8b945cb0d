"""The solver `janota`: the SAT encoding of a tree by its root-to-leaf paths."""

from mintree.encodings.cuts import Cuts
from mintree.encodings.paths import ForkPaths, Paths, StepPaths
from mintree.problem.budget import Budget
from mintree.problem.options import Option
from mintree.solvers.models.base import presets_without
from mintree.solvers.models.sat import SatSolver
from mintree.solving.run import Run
from mintree.tree.rank_tree import RankTree


class JanotaSolver(SatSolver):
    """SAT: explicit paths, a reconstruction after Janota and Morgado (2020)."""

    options = (
        *SatSolver.options,
        Option(
            "forks", True, "hold each cut once, where two paths fork, and not at every step of every path"
        ),
    )
    our_switches = (*SatSolver.our_switches, "forks")
    presets = presets_without(our_switches)

    def encoding(self) -> type[Paths]:
        return ForkPaths if self.settings["forks"] else StepPaths

    def answer(self, cuts: Cuts, budget: Budget, run: Run) -> RankTree | None:
        if self.settings["forks"]:
            run.stats["forks"] = budget.size
        return super().answer(cuts, budget, run)
