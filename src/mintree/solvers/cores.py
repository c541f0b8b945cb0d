"""The default solver. docs/cores.md explains its method."""

from dataclasses import replace

from mintree.problem.goal import ANY_OBJECTIVE
from mintree.search.native import kernel
from mintree.solving import cores_errors, cores_perfect
from mintree.solving.run import Run
from mintree.solving.solver import Solver


class CoresSolver(Solver):
    """Core-guided search, with local search for a good tree in the meantime."""

    handles = (ANY_OBJECTIVE, "max_size", "max_depth", "max_errors", "certify")
    options = (
        *(replace(option, for_perfect=True) for option in cores_perfect.OPTIONS),
        *(replace(option, for_perfect=False) for option in cores_errors.OPTIONS),
    )

    def load(self) -> None:
        super().load()
        kernel("cores")
        kernel("errors")

    def search(self, run: Run) -> None:
        (cores_perfect if run.goal.is_perfect else cores_errors).search(run, self.settings)
