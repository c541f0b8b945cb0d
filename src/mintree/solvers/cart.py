"""The solver `cart`: scikit-learn's greedy tree, a baseline that is not exact."""

from mintree.problem.goal import Goal
from mintree.solving.greedy import SCIKIT_LEARN, grow_for, warm_up
from mintree.solving.run import Run
from mintree.solving.solver import Solver


class CartSolver(Solver):
    """scikit-learn's greedy tree; not exact."""

    handles = (
        "size",
        "errors",
        "max_size",
        "max_depth",
        "weights",
        "min_leaf",
        "min_leaf_share",
        "squared",
        "brier",
    )
    libraries = (SCIKIT_LEARN,)
    exact = False
    isolated = True

    def is_anytime(self, goal: Goal) -> bool:
        return False

    def load(self) -> None:
        super().load()
        warm_up()

    def search(self, run: Run) -> None:
        if run.goal.is_perfect:
            run.prove(run.table.class_count - 1)  # each class needs a leaf
        run.offer(grow_for(run.problem)(len(run.table)))
