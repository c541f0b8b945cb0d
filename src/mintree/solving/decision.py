"""The base of the solvers that answer only whether a tree fits a budget."""

from abc import abstractmethod
from functools import cache, partial
from typing import ClassVar

from mintree.problem.options import Option
from mintree.solving.greedy import SCIKIT_LEARN, greedy_tree, is_quick, stoppable_tree, warm_up
from mintree.solving.run import Run
from mintree.solving.single_first import offer_single_trees
from mintree.solving.solver import Library, Solver
from mintree.solving.strategies import STRATEGY, DecideModel, Minimise, optimise


def offer_greedy_tree(run: Run) -> None:
    """The first upper bound."""
    run.offer(greedy_tree(run.table, run.goal) if is_quick(run.table) else stoppable_tree(run))


class DecisionSolver(Solver):
    """The base class of solvers that answer only whether a tree fits a budget. A subclass writes `decider`.

    It starts from a greedy tree, and asks the budgets that settle the objective. See docs/own-solver.md.

    Parameters
    ----------
    strategy : {"ascending", "descending", "binary"}, default="ascending"
        The order in which budgets are tried.
    """

    options: ClassVar[tuple[Option, ...]] = (STRATEGY,)
    libraries: ClassVar[tuple[Library, ...]] = (SCIKIT_LEARN,)

    def load(self) -> None:
        super().load()
        warm_up()

    @abstractmethod
    def decider(self, run: Run) -> DecideModel:
        """Set up the search on `run.table`.

        Parameters
        ----------
        run : Run
            Has the table, the goal and the clock.

        Returns
        -------
        callable
            Takes a `Budget`. It returns a `RankTree` within it, or None if it has proven that there is none.
            At a limit it raises TimeoutError or MemoryError.
        """

    def minimiser(self, run: Run) -> Minimise | None:
        """A faster way to the fewest errors within a budget than asking `decider` about each number."""
        return None

    def search(self, run: Run) -> None:
        offer_greedy_tree(run)
        if run.goal.trees > 1:
            offer_single_trees(run, self.search)
        decider = cache(partial(self.decider, run))  # not set up if the greedy tree settles the goal
        strategy = str(self.settings.get("strategy", "ascending"))
        optimise(run, lambda budget: decider()(budget), strategy, self.minimiser(run))
