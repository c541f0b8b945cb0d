"""The default solver, which picks the search for a goal: perfect trees, trees with errors, or ensembles."""

from dataclasses import replace

from mintree.problem.goal import ANY_OBJECTIVE
from mintree.search.native import kernel
from mintree.solvers.cores import ensembles, errors, perfect, squares
from mintree.solving import within_rules
from mintree.solving.run import Run
from mintree.solving.solver import Solver


class CoresSolver(Solver):
    """Core-guided search, with local search for a good tree in the meantime."""

    handles = (
        ANY_OBJECTIVE,
        "max_size",
        "max_depth",
        "max_errors",
        "certify",
        "weights",
        "min_leaf",
        "min_leaf_share",
        "trees",
        *within_rules.CLAIMS,
        *squares.LOSSES,
    )
    options = (
        *(
            replace(
                option,
                for_perfect=True,
                for_ensembles=None if option.name in ensembles.SHARED_SWITCHES else False,
            )
            for option in perfect.OPTIONS
        ),
        *(replace(option, for_perfect=False) for option in errors.OPTIONS),
        *(replace(option, for_ensembles=True) for option in ensembles.OPTIONS),
    )

    def load(self) -> None:
        super().load()
        kernel("cores")
        kernel("boxes")
        kernel("ensembles")
        kernel("bins")
        kernel("bitsets")
        kernel("local")
        kernel("squares")

    def search(self, run: Run) -> None:
        within_rules.search_within_rules(run, self._search)

    def _search(self, run: Run) -> None:
        if not run.goal.has_default_loss:
            squares.search(run, self.settings)
            return
        single = perfect if run.goal.is_perfect and not run.goal.limits_leaves else errors
        (ensembles if run.goal.trees > 1 else single).search(run, self.settings)
