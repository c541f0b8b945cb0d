"""The solver `ilp`: our two integer programs, solved through PuLP."""

from dataclasses import replace
from typing import TYPE_CHECKING

from mintree.encodings.cuts import Cuts
from mintree.encodings.templates import templates
from mintree.problem.budget import Budget
from mintree.problem.goal import Goal
from mintree.problem.options import Option
from mintree.solvers.models.base import LAZY, ORDER, OWN_MODEL, REDUCE, WritingSolver, build
from mintree.solvers.models.pulp_backend import BACKEND, PULP, find_solution, require_backend
from mintree.solving.greedy import SCIKIT_LEARN
from mintree.solving.run import Run
from mintree.solving.strategies import STRATEGY
from mintree.tree.rank_tree import RankModel

if TYPE_CHECKING:
    from mintree.encodings.ilp import SlotIlp, TreeIlp


class IlpSolver(WritingSolver):
    """Two integer programs of our own, solved by HiGHS or another back end of PuLP."""

    handles = (*WritingSolver.handles, "max_errors")
    libraries = (SCIKIT_LEARN, PULP)
    options = (
        STRATEGY,
        BACKEND,
        Option("split", True, "solve a small program for each shape of tree, not one for all"),
        REDUCE,
        replace(ORDER, default=False),
        LAZY,
    )

    def encoding(self) -> type["SlotIlp"]:
        from mintree.encodings.ilp import SlotIlp

        return SlotIlp

    def load(self) -> None:
        super().load()
        require_backend(str(self.settings["backend"]))

    def our_variant(self, goal: Goal) -> str:
        return OWN_MODEL

    def answer(self, cuts: Cuts, budget: Budget, run: Run) -> RankModel | None:
        from mintree.encodings.ilp import ShapeIlp

        if not self.settings["split"]:
            return self._solve(build(self.encoding(), cuts, budget, run), run)
        for shape in templates(budget.size, budget.size, budget.depth_limit):
            run.count("templates")
            if tree := self._solve(build(ShapeIlp, cuts, budget, run, shape), run):
                return tree
        return None

    def _solve(self, program: "TreeIlp", run: Run) -> RankModel | None:
        with run.timing("solve_seconds"):
            is_solved = find_solution(program.problem, str(self.settings["backend"]), run.limits.threads)
        return program.decode() if is_solved else None
