"""The default solver. docs/cores.md explains its method."""

from dataclasses import replace

from mintree.problem.goal import ANY_OBJECTIVE
from mintree.search.native import kernel
from mintree.solving.cores import errors, perfect
from mintree.solving.run import Run
from mintree.solving.solver import Solver


class CoresSolver(Solver):
    """Core-guided search, with local search for a good tree in the meantime."""

    handles = (ANY_OBJECTIVE, "max_size", "max_depth", "max_errors", "certify", "weights", "min_leaf")
    options = (
        *(replace(option, for_perfect=True) for option in perfect.OPTIONS),
        *(replace(option, for_perfect=False) for option in errors.OPTIONS),
    )

    def load(self) -> None:
        super().load()
        kernel("cores")
        kernel("boxes")
        kernel("bins")
        kernel("bitsets")
        kernel("local")

    def search(self, run: Run) -> None:
        (perfect if run.goal.is_perfect and run.goal.least_leaf == 1 else errors).search(run, self.settings)
